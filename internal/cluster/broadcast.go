package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const everyone = "all"

// receive applies the cluster's new broadcasts, and publishes this worker's own. Each is published only
// after all before it have been received, so it is in the stream once, whatever fails.
func (m *Member) receive(ctx context.Context) error {
	for {
		var unconfirmed *journal.Entry
		err := m.do(ctx, func() error {
			m.received, unconfirmed = m.router.Received, m.router.OldestUnconfirmed()
			return m.ledger.Log.Err()
		})
		if err != nil {
			return err
		}
		if unconfirmed != nil {
			if err := m.publish(ctx, unconfirmed); err != nil {
				return err
			}
		}
		for broadcast, err := range m.broadcasts.between(ctx, everyone, m.received, endless) {
			if err == nil {
				err = m.do(ctx, func() error { return m.obey(broadcast) })
			}
			m.received = broadcast.Seq
			if err != nil {
				return err
			}
		}
		if unconfirmed == nil {
			return nil
		}
	}
}

// publish sends a broadcast, unless there is one that this worker has not received.
func (m *Member) publish(ctx context.Context, broadcast *journal.Entry) error {
	if _, err := m.broadcasts.putAfter(ctx, everyone, broadcast, m.received); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil
}

func (m *Member) obey(broadcast message[journal.Entry]) error {
	e := broadcast.Body
	if e.Broadcast == nil {
		return errors.New("a broadcast in NATS is damaged: it has no author")
	}
	if c := e.Control; c != nil && broadcast.Seq > m.joinedAt && e.Broadcast.Worker != m.worker {
		m.notify("Operator, at %s: %q", e.Broadcast.Worker, c.Brief())
		if c.Action == ledger.Stop {
			m.loop.Stop()
		}
	}
	return m.router.Receive(e, broadcast.Seq, time.Now())
}

// Ended returns why the crawl is over, or "" if it is not. It belongs to the ledger's goroutine.
func (m *Member) Ended() string {
	c := m.router
	if c == nil || c.Ending == nil || len(c.Unconfirmed) > 0 {
		return ""
	}
	if c.Received > m.joinedAt {
		return c.Ending.Reason
	}
	// An ending from before this run stands, unless the run has something new to try.
	pages := m.ledger.Budget.Spending(time.Now()).Pages
	if c.Received < m.joinedAt || m.isRefresh || c.Ending.Settings != m.settings.digest() || c.Ending.Reason == api.Parked || pages == 0 {
		return ""
	}
	return c.Ending.Reason
}
