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

// hear applies the cluster's new notices, and tells this worker's own. Each is told only
// after all before it have been heard, so it is in the stream once, whatever fails.
func (m *Member) hear(ctx context.Context) error {
	for {
		var untold *journal.Entry
		err := m.do(ctx, func() error {
			m.heard, untold = m.ledger.Cluster().Heard, m.ledger.Untold()
			return m.ledger.Err()
		})
		if err != nil {
			return err
		}
		if untold != nil {
			if err := m.tell(ctx, untold); err != nil {
				return err
			}
		}
		for notice, err := range m.notices.between(ctx, everyone, m.heard, endless) {
			if err == nil {
				err = m.do(ctx, func() error { return m.obey(notice) })
			}
			m.heard = notice.Seq
			if err != nil {
				return err
			}
		}
		if untold == nil {
			return nil
		}
	}
}

// tell publishes a notice, unless there is one that this worker has not heard.
func (m *Member) tell(ctx context.Context, notice *journal.Entry) error {
	if _, err := m.notices.putAfter(ctx, everyone, notice, m.heard); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil
}

func (m *Member) obey(notice message[journal.Entry]) error {
	e := notice.Body
	if e.Notice == nil {
		return errors.New("a notice in NATS is damaged: it has no author")
	}
	if c := e.Control; c != nil && notice.Seq > m.joinedAt && e.Notice.Worker != m.worker {
		m.notify("Operator, at %s: %q", e.Notice.Worker, c.Brief())
		if c.Action == ledger.Stop {
			m.loop.Stop()
		}
	}
	return m.ledger.Hear(e, notice.Seq, time.Now())
}

// Ended returns why the crawl is over, or "" if it is not. It belongs to the ledger's goroutine.
func (m *Member) Ended() string {
	c := m.ledger.Cluster()
	if c == nil || c.Ending == nil || len(c.Untold) > 0 {
		return ""
	}
	if c.Heard > m.joinedAt {
		return c.Ending.Reason
	}
	// An ending from before this run stands, unless the run has something new to try.
	pages, _, _ := m.ledger.Spending(time.Now())
	if c.Heard < m.joinedAt || m.isRefresh || c.Ending.Settings != m.settings.digest() || c.Ending.Reason == api.Parked || pages == 0 {
		return ""
	}
	return c.Ending.Reason
}
