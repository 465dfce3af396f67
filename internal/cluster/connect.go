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
)

const (
	retryPause = 100 * time.Millisecond
	// complainAfter is how long NATS may fail before the operator is published, and told again.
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
	if b.js, err = jetstream.New(conn); err != nil {
		conn.Close()
	}
	return b, err
}

func (b *broker) close() { b.js.Conn().Close() }

// replicas is three wherever NATS has the servers for it.
func (b *broker) replicas() int {
	if b.js.Conn().ConnectedClusterName() == "" {
		return 1
	}
	return 3
}

// openStream finds one of the crawl's streams, or creates it with these limits.
func openStream[T any](ctx context.Context, b *broker, kind string, limits jetstream.StreamConfig) (stream[T], error) {
	prefix := "sidecrawl." + b.name + "." + kind + "."
	limits.Name = strings.Join([]string{"sidecrawl", b.name, kind}, "_")
	limits.Subjects = []string{prefix + ">"}
	limits.Replicas = b.replicas()
	var handle jetstream.Stream
	err := b.ask(ctx, func(ctx context.Context) (err error) {
		handle, err = b.js.Stream(ctx, limits.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			handle, err = b.js.CreateStream(ctx, limits)
		}
		if errors.Is(err, nats.ErrNoResponders) {
			return fmt.Errorf("%w; is JetStream enabled?", err)
		}
		return err
	})
	return newStream[T](b, handle, prefix), err
}

// retry makes a call until it succeeds or ctx ends. Whatever fails at NATS, be it an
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
	var failure error
	for began := time.Now(); ctx.Err() == nil; timeout = min(2*timeout, b.timeout) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		err := call(attempt)
		cancel()
		if err == nil {
			return nil
		} else if failure == nil || ctx.Err() == nil {
			failure = err
		}
		last := b.complained.Load()
		if time.Since(began) > complainAfter && time.Since(time.Unix(last, 0)) > complainAfter && b.complained.CompareAndSwap(last, time.Now().Unix()) {
			b.complain(failure)
		}
		pause(ctx, retryPause)
	}
	return errors.Join(context.Cause(ctx), failure)
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
