//go:build unix

package fetcher

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestClosedConnectionCostsNoRequest(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	c, u := New(Options{AllowPrivate: true}), parser.URL(server.URL+"/")
	defer c.Close()
	get(t, c, u, "")
	idle, ok := c.idle.byHost.Peek(u.Host())
	if !ok || !isQuiet(idle.socket) {
		t.Fatal("the connection was not kept")
	}
	server.CloseClientConnections()
	for deadline := time.Now().Add(10 * time.Second); isQuiet(idle.socket) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	get(t, c, u, "")
}
