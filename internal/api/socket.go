package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Handler answers questions about the crawl behind engine.
func Handler(engine Engine) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/status", func(w http.ResponseWriter, r *http.Request) {
		var status Status
		if err := engine.View(r.Context(), func(l *ledger.Ledger, live *Live) { status = StatusOf(l, live, time.Now()) }); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(status) // a client that left needs no answer
	})
	return mux
}

// Serve answers on the folder's socket until ctx ends. The caller holds the folder's lock.
func Serve(ctx context.Context, dir folder.Dir, engine Engine) error {
	_ = os.Remove(dir.State("socket")) // one that a kill left
	var listener net.Listener
	err := atSocket(dir, func(path string) (err error) {
		listener, err = new(net.ListenConfig).Listen(ctx, "unix", path)
		return err
	})
	if err != nil {
		return err
	}
	defer os.Remove(dir.State("socket"))
	server := &http.Server{Handler: Handler(engine), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// atSocket calls use with a path to the folder's socket. Such paths are limited to
// about 100 bytes, so a long one goes through a link in the temporary folder.
func atSocket(dir folder.Dir, use func(path string) error) error {
	if path := dir.State("socket"); len(path) < 100 {
		return use(path)
	}
	state, err := filepath.Abs(dir.State())
	if err != nil {
		return err
	}
	short, err := os.MkdirTemp("", "sc")
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	if err := os.Symlink(state, filepath.Join(short, "s")); err != nil {
		return err
	}
	return use(filepath.Join(short, "s", "socket"))
}

// Get asks the crawl in dir, running or not, and decodes its answer.
func Get[T any](ctx context.Context, dir folder.Dir, path string) (answer T, err error) {
	if err := dir.Check(); err != nil {
		return answer, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://crawl"+path, nil)
	if err != nil {
		return answer, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = atSocket(dir, func(path string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
			return err
		})
		return conn, err
	}}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		local := httptest.NewRecorder()
		Handler(resting{dir}).ServeHTTP(local, req)
		resp = local.Result()
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(resp.Body)
		return answer, fmt.Errorf("%s", strings.TrimSpace(string(message)))
	}
	err = json.NewDecoder(resp.Body).Decode(&answer)
	return answer, err
}
