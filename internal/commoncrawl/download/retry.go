package download

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/version"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// ErrForbidden reports a 403, which Common Crawl sends to clients that it has blocked.
var ErrForbidden = errors.New("the server answered 403 Forbidden; it may be limiting or blocking this address, and retrying would prolong that. Wait some hours, or use a mirror; what has been downloaded is kept")

// How many failures in a row are waited out, and how long that takes at the default pause.
const (
	busyRetries   = 200 // three hours, for a server that says it is busy
	outageRetries = 35  // half an hour, for one that has ever answered
	// 15 seconds, for one that never has: that is a mistyped name or a machine without a
	// network, and there is no download to lose.
	strangerRetries = 4
)

const longestRetryAfter = time.Hour

type request struct {
	method, url string
	byteRange   string
	triesOnce   bool // the caller can do without the answer
}

// failure is an attempt that may succeed later.
type failure struct {
	error
	retries int
}

func (f failure) Unwrap() error { return f.error }

// IsOutage reports whether the client gave up on a server that may yet come back.
func IsOutage(err error) bool {
	_, mayPass := errors.AsType[failure](err)
	return mayPass
}

// do makes a request until it succeeds, fails for good, or patience runs out.
func (c *Client) do(ctx context.Context, r request) (*http.Response, error) {
	var last failure
	for tries := 0; ; tries++ {
		resp, err := c.attempt(ctx, r, c.pause(tries))
		if err == nil {
			return resp, nil
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		failed, mayPass := errors.AsType[failure](err)
		if !mayPass {
			return nil, err
		}
		last = failure{failed.error, max(last.retries, failed.retries)}
		if tries >= last.retries || r.triesOnce {
			return nil, last
		}
		if err := c.wait(ctx, tries, last.error); err != nil {
			return nil, err
		}
	}
}

// attempt makes a request once. A server in trouble is left alone by everyone, for pause or as long as it asks.
func (c *Client) attempt(ctx context.Context, r request, pause time.Duration) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "sidecrawl/"+version.Number)
	if r.byteRange != "" {
		req.Header.Set("Range", "bytes="+r.byteRange)
	}
	server := c.server(req.URL)
	state, err := server.update(func(*serverState) {})
	if err != nil {
		return nil, err
	}
	paced := *c.HTTP
	paced.Transport = pacedTransport{c}
	resp, err := paced.Do(req)
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted && !state.HasAnswered {
		return nil, err
	}
	if err != nil {
		c.HTTP.CloseIdleConnections() // they went the same way
		if !state.HasAnswered {
			return nil, failure{err, strangerRetries}
		}
		return nil, failure{err, outageRetries}
	}

	status := resp.StatusCode
	if status/100 == 2 || status == http.StatusRequestedRangeNotSatisfiable {
		return resp, nil
	}
	_ = resp.Body.Close()
	err = fmt.Errorf("%s: the server answered %d %s", req.URL.Redacted(), status, http.StatusText(status))
	switch {
	case status == http.StatusForbidden:
		return nil, fmt.Errorf("%s: %w", req.URL.Redacted(), ErrForbidden)
	case status == http.StatusNotFound || status == http.StatusGone:
		return nil, fmt.Errorf("%s: %w", req.URL.Redacted(), fs.ErrNotExist)
	case status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests:
		server.hold(max(pause, wire.RetryAfter(resp.Header, wire.Date(resp.Header, time.Now()), longestRetryAfter)))
		return nil, failure{err, busyRetries}
	case status >= 500 || status == http.StatusRequestTimeout:
		server.hold(pause)
		return nil, failure{err, outageRetries}
	}
	return nil, err
}

func (c *Client) pause(tries int) time.Duration {
	return c.Pause * time.Duration(min(1<<min(tries, 6), 60))
}

func (c *Client) wait(ctx context.Context, tries int, cause error) error {
	pause := c.pause(tries)
	pause += rand.N(pause/4 + 1)
	c.tellRetry(cause, pause)
	return sleep(ctx, pause)
}

func (c *Client) tellRetry(cause error, pause time.Duration) {
	if c.OnRetry != nil {
		c.OnRetry(cause)
		return
	}
	c.Notify("%v; trying again in %s", cause, pause.Round(100*time.Millisecond))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
