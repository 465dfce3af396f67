package crawl_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestASecretHeaderReachesItsHostAndNothingElse(t *testing.T) {
	const secret = "hunter2hunter2"
	t.Setenv("TEST_TOKEN", secret+"\n")
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/")
		c.Config.Network.Headers = config.Headers{"accept-language": "de", "Accept": "text/html"}
		c.Config.Network.SecretHeaders = map[string]config.Headers{"A.example": {"Authorization": "Bearer ${TEST_TOKEN}", "X-Plain": secret}}
		var mu sync.Mutex
		got := map[string]string{}
		site := crawltest.Site{
			"/":    crawltest.Page("/out", "http://a.example/clear", "https://www.a.example/sub"),
			"/out": crawltest.Redirect("https://b.example/landing"),
		}
		for _, host := range []string{"a.example", "www.a.example", "b.example"} {
			c.Web.Handle(host, func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				if r.URL.Path != "/robots.txt" {
					got[r.URL.Path] = fmt.Sprint(r.Header["Accept"], r.Header["Accept-Language"], r.Header["Authorization"])
				}
				site.ServeHTTP(w, r)
			})
		}
		status := c.Run()
		with, without := "[text/html] [de] [Bearer "+secret+"]", "[text/html] [de] []"
		if diff := cmp.Diff(map[string]string{"/": with, "/out": with, "/clear": without, "/sub": without, "/landing": without}, got); diff != "" {
			t.Error(diff)
		}

		stored := fmt.Append(nil, status)
		files := os.DirFS(c.Config.Output)
		testkit.Must(0, fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
			content, _ := fs.ReadFile(files, path) // a folder has none
			if strings.HasSuffix(path, ".gz") {
				content = testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(content)))))
			}
			stored = append(stored, content...)
			return err
		}))
		if bytes.Contains(stored, []byte(secret)) || !bytes.Contains(stored, []byte("\r\nAccept-Language: de\r\n")) {
			t.Error("the folder must hold the plain header, and not the secret")
		}
	})
}

func TestHeadersThatWouldLeakOrBreakAreRefused(t *testing.T) {
	for want, network := range map[string]config.Network{
		"secret_headers": {Headers: config.Headers{"X-Api-Key": "hunter2"}},
		"identity.agent": {Headers: config.Headers{"user-agent": "hunter2"}},
		"manages":        {Headers: config.Headers{"Host": "hunter2"}},
		"no header can":  {Headers: config.Headers{"Cookie: hunter2": ""}},
		"line break":     {SecretHeaders: map[string]config.Headers{"a.example": {"Cookie": "hunter2\r\nX: y"}}},
		"in full":        {SecretHeaders: map[string]config.Headers{"*.example": {"Cookie": "hunter2"}}},
		"unset":          {SecretHeaders: map[string]config.Headers{"a.example": {"Cookie": "hunter2=${NO_SUCH_VARIABLE}"}}},
	} {
		c := crawltest.New(t, "https://a.example/").Config
		c.Network.Headers = network.Headers
		c.Network.SecretHeaders = network.SecretHeaders
		if _, err := crawl.Prepare(c); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
