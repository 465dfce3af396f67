package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

const (
	retryPause = 100 * time.Millisecond
	// reportAfter is how long a call may fail before status says so.
	reportAfter = 2 * time.Second
	// complainAfter is how long NATS may fail before the operator is told, and told again.
	complainAfter = 15 * time.Second
)

// broker is the connection to NATS. Any goroutine may use it.
type broker struct {
	js         jetstream.JetStream
	name       string // the crawl's
	timeout    time.Duration
	since      time.Time // when it connected
	complain   func(error)
	complained atomic.Int64 // when, in Unix seconds
	failing    atomic.Pointer[api.Outage]
	// parts holds the bodies that are too long for one message.
	parts stream[[]byte]
}

// connect never quotes the servers' URLs, which may hold a password.
func connect(c *config.Cluster, complain func(error)) (*broker, error) {
	timeout := min(max(c.Lease.Duration/6, time.Second), 10*time.Second)
	options := []nats.Option{
		nats.Name("sidecrawl " + c.Name), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.ReconnectWait(time.Second),
		nats.ReconnectBufSize(-1), // what waited in a buffer would arrive after it had been sent again
		nats.PingInterval(timeout), nats.Timeout(5 * time.Second),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { complain(err) }),
	}
	if c.Credentials != "" {
		options = append(options, nats.UserCredentials(c.Credentials))
	}
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	conn, err := nats.Connect(c.NATS, options...)
	if err != nil {
		return nil, fmt.Errorf("connecting to cluster.nats: %w", err)
	}
	b := &broker{name: c.Name, timeout: timeout, since: time.Now(), complain: complain}
	if c.Domain == "" {
		b.js, err = jetstream.New(conn)
	} else {
		b.js, err = jetstream.NewWithDomain(conn, c.Domain)
	}
	if err != nil {
		conn.Close()
	}
	return b, err
}

func (b *broker) close() { b.js.Conn().Close() }

// finalError is a refusal that no retry would change.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// retry makes a call until it succeeds, fails with a [finalError], or ctx ends. Whatever else fails at NATS, be it an
// election or a full disk, may pass, and the crawl waits meanwhile.
func (b *broker) retry(ctx context.Context, call func(context.Context) error) error {
	return b.retryWithin(ctx, b.timeout, call)
}

// ask is retry for a call that is safe to repeat. While a worker starts, its first tries give up
// sooner: a stream that has just been made drops some calls, and the others would not wait for it.
func (b *broker) ask(ctx context.Context, call func(context.Context) error) error {
	if time.Since(b.since) > b.timeout {
		return b.retry(ctx, call)
	}
	return b.retryWithin(ctx, b.timeout/10, call)
}

func (b *broker) retryWithin(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	var (
		failure error
		outage  *api.Outage
	)
	defer func() { b.failing.CompareAndSwap(outage, nil) }()
	for began := time.Now(); ctx.Err() == nil; timeout = min(2*timeout, b.timeout) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := call(attempt)
		cancel()
		if _, isFinal := errors.AsType[finalError](err); err == nil || isFinal {
			return err
		}
		if failure == nil || ctx.Err() == nil {
			failure = err
		}
		if time.Since(began) > reportAfter {
			outage = &api.Outage{Cause: "nats", Since: began, Detail: explain(failure)}
			b.failing.Store(outage)
		}
		last := b.complained.Load()
		if time.Since(began) > complainAfter && time.Since(time.Unix(last, 0)) > complainAfter && b.complained.CompareAndSwap(last, time.Now().Unix()) {
			b.complain(failure)
		}
		pause(ctx, retryPause)
	}
	return errors.Join(context.Cause(ctx), failure)
}

// explain adds the remedy to the errors by which JetStream says that it has no room, which have no one code.
func explain(err error) string {
	text := err.Error()
	for _, sign := range []string{"insufficient resources", "insufficient storage", "resource limits exceeded", "maximum bytes exceeded", "no space left"} {
		if strings.Contains(text, sign) {
			return "its store is full, so raise JetStream's max_file_store or free its disk: " + text
		}
	}
	return text
}

// Outage returns what keeps failing at NATS, or nil. Any goroutine may call it.
func (m *Member) Outage() *api.Outage { return m.broker.failing.Load() }

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
