package visit

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

const (
	controlTimeout = 3 * time.Second
	// clockSlack is how far a server's time may be from ours, and still show that our clock is right.
	clockSlack = 24 * time.Hour
)

// Evidence is what a turn has shown of our own side of the network.
type Evidence struct {
	ResolvedAt   time.Time // when a lookup began that succeeded, of the host or a control
	LostControls []string  // if the host and all of these failed to resolve
	IsAnswered   bool
	IsConnected  bool // the answer came on a new connection
	IsOnTime     bool // its certificate or its date agrees with our clock
	IsOutOfDate  bool // the certificate does not
}

func causeOf(err error) fetcher.Cause {
	if failure, ok := errors.AsType[*fetcher.Error](err); ok {
		return failure.Cause
	}
	return ""
}

func isUnresolved(err error) bool {
	cause := causeOf(err)
	return cause == fetcher.NoSuchHost || cause == fetcher.DNS || cause == fetcher.Timeout
}

// NeedsResolver reports whether a host is a name that only a name server knows.
func NeedsResolver(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err != nil && host != "localhost"
}

// resolve leaves a name that this machine cannot resolve to the proxy, if there is one.
func (w *Workers) resolve(t *Task) {
	var err error
	t.Addrs, err = w.options.Client.Resolve(t.Ctx, t.Turn.Host)
	switch {
	case err == nil && NeedsResolver(t.Turn.Host):
		t.ResolvedAt = t.Job.Visit.Start
	case isUnresolved(err) && w.options.Config.Network.Proxy != "":
		return
	case isUnresolved(err) && w.tryControls(t) && causeOf(err) == fetcher.NoSuchHost:
		t.Addrs, err = w.options.Client.Resolve(t.Ctx, t.Turn.Host) // the resolver may only just have come back
	}
	if err != nil {
		t.noteFailure(err)
	}
}

// tryControls reports whether the resolver knows any of the names that it knew a moment ago.
func (w *Workers) tryControls(t *Task) bool {
	for _, control := range t.Controls {
		if control == t.Turn.Host {
			continue
		}
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Ctx, controlTimeout)
		_, err := w.options.Client.Resolve(ctx, control)
		cancel()
		if err == nil {
			t.ResolvedAt, t.LostControls = start, nil
			return true
		}
		t.LostControls = append(t.LostControls, control)
	}
	return false
}

// examine gathers the evidence of a request, and returns its error or a more telling one.
func (w *Workers) examine(t *Task, x *fetcher.Exchange, err error) error {
	hasProxy := w.options.Config.Network.Proxy != ""
	if hasProxy && !t.Turn.Addr.IsValid() && failedBeyondProxy(x, err) && w.tryControls(t) {
		// A proxy does not say why it failed, but our own resolver works and does not know the name either.
		if _, unresolved := w.options.Client.Resolve(t.Ctx, t.Turn.Host); causeOf(unresolved) == fetcher.NoSuchHost {
			return unresolved
		}
	}
	if err == nil {
		t.IsAnswered = true
		t.IsConnected = !x.Reused
		t.IsOnTime = t.IsConnected && (t.Job.Visit.URL.IsSecure() || time.Since(wire.Date(x.Header, time.Time{})).Abs() < clockSlack)
	} else if x.Request == nil && !hasProxy {
		t.Addrs, _ = w.options.Client.Resolve(t.Ctx, t.Turn.Host) // without them, there is no other to try
	}
	return err
}

func failedBeyondProxy(x *fetcher.Exchange, err error) bool {
	cause := causeOf(err)
	return cause == fetcher.Refused || cause == fetcher.Network || x.Status >= http.StatusInternalServerError
}

func (t *Task) noteFailure(err error) {
	v := &t.Job.Visit
	v.Cause = string(fetcher.Network)
	v.Detail = err.Error()
	if failure, ok := errors.AsType[*fetcher.Error](err); ok {
		v.Cause = string(failure.Cause)
		t.IsOutOfDate = failure.IsOutOfDate()
	}
}
