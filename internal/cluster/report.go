package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// mostLag is how many messages, for each shard, any worker may be behind before all stop
// fetching. At the most that a shard is sent, it is about a minute.
const mostLag = 256

// report is what a worker says of itself after each round. It outlives the worker.
type report struct {
	sharded.Report `cbor:"1,keyasint"`

	ReadTo uint64    `cbor:"2,keyasint"` // in the log, for all its shards
	Idle   *idleness `cbor:"3,keyasint,omitempty"`
}

// idleness says that a worker has applied all up to these places, and has nothing left to do or send.
type idleness struct {
	Reason    string `cbor:"1,keyasint"`
	Log       uint64 `cbor:"2,keyasint"`
	Broadcast uint64 `cbor:"3,keyasint"`
}

// exchangeReports publishes this worker's report, and acts on everyone's.
func (m *Member) exchangeReports(ctx context.Context, own *report, logEnd uint64) error {
	if _, err := m.reports.put(ctx, m.worker, own); err != nil {
		return err
	}
	if err := m.reports.refresh(ctx); err != nil {
		return err
	}
	peers, slowest := m.peers(), own.ReadTo
	for _, peer := range peers {
		if peer.IsAlive {
			slowest = min(slowest, m.reports.latest[peer.Worker].Body.ReadTo)
		}
	}
	err := m.do(ctx, func() error {
		m.router.SetPeers(peers, time.Now())
		m.Pacer.isAhead = logEnd-slowest > uint64(mostLag*m.shards.Len())
		return nil
	})
	if err != nil || own.Idle == nil {
		return err
	}
	reason := m.verdict(own.Idle)
	if reason == "" {
		return nil
	}
	now := time.Now()
	return m.publish(ctx, &journal.Entry{Time: now, Broadcast: &journal.Broadcast{Worker: m.worker, Time: now}, Ending: &journal.Ending{Reason: reason, Settings: m.settings.digest()}})
}

// peers returns the other workers' reports, by name.
func (m *Member) peers() (peers []sharded.Report) {
	for _, name := range slices.Sorted(maps.Keys(m.reports.latest)) {
		if r := m.reports.latest[name].Body.Report; name != m.worker {
			l := m.leases.latest[name]
			r.IsAlive = r.IsAlive && l.Seq != 0 && (l.Body.Standing == working || l.Body.Standing == cutOff)
			peers = append(peers, r)
		}
	}
	return peers
}

// verdict returns why the crawl is over, if every shard's owner is idle at the same places.
// A claim is a message in the log too, so no shard can have moved in between.
func (m *Member) verdict(at *idleness) string {
	reason := api.Finished
	covered := map[journal.ShardID]bool{}
	for _, r := range m.reports.latest {
		idle := r.Body.Idle
		if idle == nil || idle.Log != at.Log || idle.Broadcast != at.Broadcast {
			continue
		}
		for _, s := range r.Body.Shards {
			if s.IsHeld {
				covered[s.ID] = true
			}
		}
		if idle.Reason != api.Finished && (reason == api.Finished || reason == api.Parked) { // a budget outranks both
			reason = idle.Reason
		}
	}
	if len(covered) < m.shards.Len() {
		return ""
	}
	return reason
}
