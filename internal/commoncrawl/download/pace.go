package download

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Common Crawl's own tools keep 0.55 s and 1 s. The first has a margin here, for the network's jitter.
const (
	dataPace  = 600 * time.Millisecond
	indexPace = time.Second
	indexHost = "index.commoncrawl.org"
)

// noticedWait is the wait for a turn that a user would take for a hang.
const noticedWait = 10 * time.Second

// server is a file in the cache through which all commands, in any process, take turns
// at one host. Common Crawl counts requests by address, not by process.
type server struct {
	client *Client
	host   string
	pace   time.Duration
}

type serverState struct {
	NotBefore   time.Time `json:"not_before"`
	HasAnswered bool      `json:"has_answered"`
}

func (c *Client) server(u *url.URL) server {
	if u.Hostname() == indexHost {
		return server{c, u.Host, max(c.Pace, indexPace)}
	}
	return server{c, u.Host, c.Pace}
}

// update changes the state under a lock, and returns the result.
func (s server) update(change func(*serverState)) (state serverState, err error) {
	if err := s.client.makeCache(); err != nil {
		return state, err
	}
	path := filepath.Join(s.client.CacheDir, url.QueryEscape(s.host)+".server")
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return state, cacheError(err)
	}
	defer lock.Close()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return state, cacheError(err)
	}
	_ = json.NewDecoder(file).Decode(&state) // a new or damaged file starts afresh
	if time.Until(state.NotBefore) > longestRetryAfter {
		state.NotBefore = time.Time{} // the clock has been set back
	}
	change(&state)
	return state, errors.Join(json.NewEncoder(io.NewOffsetWriter(file, 0)).Encode(state), file.Close())
}

// awaitTurn returns when a request may be sent, and keeps the next one a pace away.
func (s server) awaitTurn(ctx context.Context) error {
	for {
		var wait time.Duration
		_, err := s.update(func(state *serverState) {
			wait = time.Until(state.NotBefore)
			if wait <= 0 {
				state.NotBefore = time.Now().Add(s.pace)
			}
		})
		if err != nil || wait <= 0 {
			return err
		}
		if wait >= noticedWait {
			s.client.tellRetry(fmt.Errorf("%s is busy", s.host), wait)
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// hold keeps every request back for a while. A failure to note that shows at the next turn.
func (s server) hold(d time.Duration) {
	_, _ = s.update(func(state *serverState) {
		if until := time.Now().Add(d); until.After(state.NotBefore) {
			state.NotBefore = until
		}
	})
}

// pacedTransport lies below redirects and retries, so that each of them takes a turn.
type pacedTransport struct{ client *Client }

func (t pacedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	s := t.client.server(req.URL)
	if err := s.awaitTurn(req.Context()); err != nil {
		return nil, err
	}
	// The time that connecting took is no part of the gap that the server sees.
	sent := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { s.hold(s.pace) }}
	req = req.WithContext(httptrace.WithClientTrace(req.Context(), sent))
	resp, err := cmp.Or(t.client.HTTP.Transport, http.DefaultTransport).RoundTrip(req)
	if err == nil {
		_, _ = s.update(func(state *serverState) { state.HasAnswered = true }) // else it only gets less patience
	}
	return resp, err
}
