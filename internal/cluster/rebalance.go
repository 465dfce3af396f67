package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// rebalance takes each shard a step towards the worker that it is dealt to, and reports
// whether this one now serves exactly its own.
func (m *Member) rebalance(ctx context.Context, isLeaving bool) (isSettled bool, err error) {
	owners := m.deal(isLeaving)
	wanted := map[journal.ShardID]bool{}
	surplus := []journal.ShardID{}
	for i, owner := range owners {
		switch id, s := journal.ShardID(i), m.owned[journal.ShardID(i)]; {
		case s == nil && owner == m.worker:
			wanted[id] = true
		case s == nil || owner == m.worker || s.phase == closed:
		case s.phase == catchingUp:
			s.job.abandon()
			delete(m.owned, id)
			if !isLeaving { // else the end of the lease frees it
				if err := m.release(ctx, s); err != nil {
					return false, err
				}
			}
		default:
			s.phase, surplus = closed, append(surplus, id)
		}
	}
	if len(surplus) > 0 {
		if err := m.do(ctx, func() error { m.router.CloseShards(surplus); return nil }); err != nil {
			return false, err
		}
	}
	if err := m.open(ctx); err != nil {
		return false, err
	}
	if err := m.claimAll(ctx, wanted); err != nil {
		return false, err
	}
	isMoving := func(s *ownership) bool { return s.phase != open }
	return len(wanted) == 0 && !slices.ContainsFunc(slices.Collect(maps.Values(m.owned)), isMoving), nil
}

// deal returns each shard's rightful owner, by the leases as last read.
func (m *Member) deal(isLeaving bool) []string {
	var workers, spares []shard.Worker
	enlist := func(w shard.Worker, isCutOff bool) {
		if isCutOff {
			spares = append(spares, w)
		} else {
			workers = append(workers, w)
		}
	}
	if !isLeaving {
		enlist(shard.Worker{Name: m.worker, Region: m.config.Region}, m.outage != "")
	}
	var addrs [][]uint32
	for name, l := range m.leases.latest {
		// One that is still joining counts already, or workers that start together would pass shards round.
		if name != m.worker && (l.Body.Standing <= working || l.Body.Standing == cutOff) {
			enlist(shard.Worker{Name: name, Region: l.Body.Region}, l.Body.Standing == cutOff)
			addrs = append(addrs, l.Body.Addrs)
		}
	}
	if len(workers) == 0 {
		workers = spares
	}
	m.workers = len(workers)
	m.Pacer.addrs.setOthers(addrs)
	return m.shards.Deal(workers)
}

// claimAll claims those of the shards that are free, and starts catching up with them.
func (m *Member) claimAll(ctx context.Context, wanted map[journal.ShardID]bool) error {
	var (
		mu      sync.Mutex
		claimed []*ownership
	)
	err := each(ctx, wanted, func(ctx context.Context, id journal.ShardID, _ bool) error {
		s, err := m.claim(ctx, id)
		if s != nil {
			mu.Lock()
			defer mu.Unlock()
			claimed = append(claimed, s)
		}
		return err
	})
	if err != nil || len(claimed) == 0 {
		return err
	}
	if err := m.receive(ctx); err != nil { // their inboxes may be newer than the broadcasts received so far
		return err
	}
	for _, s := range claimed {
		m.owned[s.id], s.job = s, m.startJob(ctx, func(ctx context.Context) error { return m.catchUp(ctx, s) })
	}
	return nil
}

// open hands the shards that have caught up to the loop.
func (m *Member) open(ctx context.Context) error {
	since := map[journal.ShardID]time.Time{}
	for id, s := range m.owned {
		if s.phase == catchingUp && s.job.isOver() {
			if s.job.err != nil {
				return s.job.err
			}
			s.phase = open
			s.job = nil
			since[id] = s.since
		}
	}
	if len(since) == 0 {
		return nil
	}
	return m.do(ctx, func() error {
		m.router.OpenShards(since)
		return m.loop.Opened(slices.Collect(maps.Keys(since)))
	})
}
