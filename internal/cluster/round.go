package cluster

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// round is one exchange with the cluster. It reports whether the next should come soon,
// because shards are on the move.
func (m *Member) round(ctx context.Context, isLeaving bool) (isEager bool, err error) {
	// The log's end is read before the broadcasts, so that no batch read below is newer than they.
	log, err := m.log.state(ctx)
	if err == nil {
		err = cmp.Or(m.receive(ctx), m.leases.refresh(ctx))
	}
	if err != nil {
		return false, err
	}
	logEnd := log.LastSeq
	isSettled, err := m.rebalance(ctx, isLeaving)
	if err != nil {
		return false, err
	}
	if err := each(ctx, m.owned, func(ctx context.Context, _ journal.ShardID, s *ownership) error { return m.readInbox(ctx, s, logEnd) }); err != nil {
		return false, err
	}
	var h harvest
	if err := m.do(ctx, func() error { h = m.gather(); return nil }); err != nil {
		return false, err
	}
	if err := m.send(ctx, &h); err != nil {
		return false, err
	}

	r := report{Report: h.report, ReadTo: logEnd}
	for _, s := range m.owned {
		r.ReadTo = min(r.ReadTo, s.readTo)
	}
	if isSettled && !isLeaving && h.verdict != "" && len(h.Batches)+len(h.Visits) == 0 {
		r.Idle = &idleness{Reason: h.verdict, Log: logEnd, Broadcast: m.received}
	}
	r.IsAlive = !isLeaving
	r.Outage = m.outage
	if err := m.exchangeReports(ctx, &r, logEnd); err != nil {
		return false, err
	}
	return !isSettled, m.drawPages(ctx, &h)
}

// harvest is what a round takes from the loop, all at one moment.
type harvest struct {
	sharded.Outgoing
	report  sharded.Report
	verdict string
	rules   uint64            // 0 while links that they let in are still to be offered
	drained []journal.ShardID // closed, with nothing in flight
	pages   pageUse
}

func (m *Member) gather() harvest {
	r := m.router
	h := harvest{verdict: m.loop.Verdict(), Outgoing: r.TakeOutgoing()}
	if r.OldestUnconfirmed() != nil {
		h.verdict = ""
	}
	if !m.ledger.IsReoffering() {
		h.rules = m.rulesDigest()
	}
	busy := m.Pacer.busyShards()
	for id, s := range m.owned {
		if s.phase >= open {
			r.ReadUpTo(id, s.readTo)
		}
		if s.phase == closed && !busy[id] {
			h.drained = append(h.drained, id)
			r.DropShard(id)
		}
	}
	h.report, h.pages = r.Report(time.Now()), m.trimPages(h.verdict != "")
	return h
}

func (m *Member) rulesDigest() uint64 { return m.settings.digest() ^ m.router.RulesDigest() | 1 }

// send publishes a harvest: batches first, then visits.
func (m *Member) send(ctx context.Context, h *harvest) error {
	if len(h.Visits) > 0 {
		if err := h.Sync(); err != nil {
			return err
		}
	}
	if err := each(ctx, h.Batches, m.sendBatch); err != nil {
		return err
	}
	if err := m.do(ctx, func() error { m.router.Sent(); return nil }); err != nil {
		return err
	}
	err := each(ctx, m.owned, func(ctx context.Context, id journal.ShardID, s *ownership) error {
		if s.phase == catchingUp {
			return nil
		}
		if h.rules != 0 {
			s.mark.Sent, s.mark.Rules = s.readTo, h.rules
		}
		if s.phase == open { // now, while all that the shard's tail counts lies within what has been read
			if err := m.tendSnapshot(ctx, s); err != nil {
				return err
			}
		}
		if err := m.writeVisits(ctx, s, h.Visits[id]); err != nil || !slices.Contains(h.drained, id) {
			return err
		}
		return m.release(ctx, s)
	})
	maps.DeleteFunc(m.owned, func(id journal.ShardID, _ *ownership) bool { return slices.Contains(h.drained, id) })
	return err
}

// each does something for every shard in a map, several at a time. A failure ends the
// term, so it need not cut the others short.
func each[V any](ctx context.Context, shards map[journal.ShardID]V, do func(context.Context, journal.ShardID, V) error) error {
	var group errgroup.Group
	group.SetLimit(32)
	for id, value := range shards {
		group.Go(func() error { return do(ctx, id, value) })
	}
	return group.Wait()
}
