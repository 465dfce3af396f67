package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// question is something that a ledger can answer with an A. Both travel as JSON.
type question[A any] interface {
	path() string
	answer(l *ledger.View, live *Live, now time.Time) A
}

const controlPath = "/control"

// Serve answers on the folder's socket until ctx ends. The caller holds the folder's lock.
func Serve(ctx context.Context, dir folder.Dir, engine Engine) error {
	_ = os.Remove(dir.State("socket")) // one that a kill left
	var listener net.Listener
	err := atSocket(dir, func(path string) (err error) {
		listener, err = new(net.ListenConfig).Listen(context.WithoutCancel(ctx), "unix", path)
		return err
	})
	if err != nil {
		return err
	}
	defer os.Remove(dir.State("socket"))

	mux := http.NewServeMux()
	answer[overviewQuestion](mux, engine)
	answer[findingsQuestion](mux, engine)
	answer[HostQuery](mux, engine)
	answer[whyQuestion](mux, engine)
	answer[steeringQuestion](mux, engine)
	answer[settingQuestion](mux, engine)
	answer[failuresQuestion](mux, engine)
	answer[hostQuestion](mux, engine)
	answer[hostURLsQuestion](mux, engine)
	answer[recentQuestion](mux, engine)
	answer[blocksQuestion](mux, engine)
	answer[inventoryQuestion](mux, engine)
	handle(mux, controlPath, func(ctx context.Context, c journal.Control) (Outcome, error) {
		urls, err := engine.Control(ctx, c)
		return Outcome{Action: c.Action, URLs: urls, Running: true}, err
	})
	return ServeHTTP(ctx, listener, mux)
}

// ServeHTTP serves until ctx ends, and then gives answers under way a moment to leave:
// one of them may be to the command that ended the crawl.
func ServeHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // what is left is cut off
	}
	<-failed
	return nil
}

func answer[Q question[A], A any](mux *http.ServeMux, engine Engine) {
	var zero Q
	handle(mux, zero.path(), func(ctx context.Context, q Q) (a A, err error) {
		err = engine.View(ctx, func(l *ledger.View, live *Live) { a = q.answer(l, live, time.Now()) })
		return a, err
	})
}

func handle[In, Out any](mux *http.ServeMux, path string, do func(context.Context, In) (Out, error)) {
	mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if out, err := do(r.Context(), in); err != nil {
			http.Error(w, err.Error(), StatusCode(err))
		} else {
			_ = json.NewEncoder(w).Encode(out) // a client that left needs no answer
		}
	})
}

// errNoSocket says that a call reached no crawl, and so had no effect.
var errNoSocket = errors.New("no crawl answers on the socket")

// call sends one request to the crawl that runs in dir.
func call(ctx context.Context, dir folder.Dir, path string, request []byte) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://crawl"+path, bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (conn net.Conn, err error) {
		err = atSocket(dir, func(path string) (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
			return err
		})
		if err != nil {
			return nil, errNoSocket
		}
		return conn, nil
	}}
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return nil, cutOff(path, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, cutOff(path, err)
	}
	if resp.StatusCode != http.StatusOK {
		return nil, &Error{resp.StatusCode, strings.TrimSpace(string(body))}
	}
	return body, nil
}

// cutOff explains a call that broke off, as one does when the crawl ends. A question can be
// asked again, but a command may have been carried out.
func cutOff(path string, err error) error {
	if path == controlPath || errors.Is(err, errNoSocket) {
		return err
	}
	return errors.Join(ErrEnded, err)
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
