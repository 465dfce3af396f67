package sharded

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Report is what one worker has done itself, and what it knows of its shards.
type Report struct {
	Worker string    `cbor:"1,keyasint"`
	Region string    `cbor:"2,keyasint,omitempty"`
	Time   time.Time `cbor:"3,keyasint"`
	// Totals has only what [ledger.Totals.Add] adds up, and the time that the cluster has run.
	Totals  ledger.Totals `cbor:"4,keyasint"`
	Shards  []ShardReport `cbor:"5,keyasint"`
	IsAlive bool          `cbor:"6,keyasint,omitempty"`

	Tallies map[journal.ShardID]failure.Tally `cbor:"40,keyasint,omitempty"`
	Outage  string                            `cbor:"41,keyasint,omitempty"` // on its own side, for which it has handed its shards on
}

// ShardReport is a shard's counts as of a place in the cluster's log.
type ShardReport struct {
	_                  struct{} `cbor:",toarray"`
	ID                 journal.ShardID
	Seq                uint64
	Known, Queued, Due int64
	IsHeld             bool
}

// Report returns this worker's report, which shares nothing with the ledger.
func (r *Router) Report(now time.Time) Report {
	own := r.ledger.Totals()
	report := Report{Worker: r.Worker, Region: r.ledger.Config().Cluster.Region, Time: now, IsAlive: own.Running, Tallies: map[journal.ShardID]failure.Tally{}}
	report.Totals.Elapsed = own.ElapsedAt(now) + r.Lead
	report.Totals.Pass.Number = own.Pass.Number
	report.Totals.Add(own)
	for id := range r.Shards {
		if s := &r.Shards[id]; s.Seq > 0 {
			report.Tallies[journal.ShardID(id)] = maps.Clone(s.Tally)
			report.Shards = append(report.Shards, ShardReport{
				ID: journal.ShardID(id), Seq: s.Seq, IsHeld: s.isHeld,
				Known: s.Counts.Known, Queued: s.Counts.AllQueued(), Due: s.Counts.Due,
			})
		}
	}
	return report
}

func (r *Report) worker() ledger.Worker {
	w := ledger.Worker{Name: r.Worker, Region: r.Region, Reported: r.Time, IsAlive: r.IsAlive, Outage: r.Outage, Pages: r.Totals.Pages, Archived: r.Totals.Archived}
	for _, s := range r.Shards {
		if s.IsHeld {
			w.Shards++
		}
	}
	return w
}

// SetPeers replaces the other workers' reports.
func (r *Router) SetPeers(peers []Report, now time.Time) {
	r.Peers = peers
	for i := range peers {
		r.Lead = max(r.Lead, peers[i].Totals.Elapsed-r.ledger.Totals().ElapsedAt(now))
	}
}

// PeersSpending is part of [ledger.Router].
func (r *Router) PeersSpending() budget.Spending {
	spent := budget.Spending{Elapsed: r.Lead}
	for i := range r.Peers {
		spent.Pages += r.Peers[i].Totals.Pages
		spent.Bytes += r.Peers[i].Totals.Bytes
	}
	return spent
}

// AddPeers adds the other workers' last reports. Each shard is counted by the worker that
// has read it furthest.
func (r *Router) AddPeers(w *ledger.Whole, now time.Time) {
	w.Elapsed += r.Lead
	for i := range r.Peers {
		w.Add(&r.Peers[i].Totals)
	}
	latest := map[journal.ShardID]ShardReport{}
	tallies := map[journal.ShardID]failure.Tally{}
	for _, report := range slices.Concat([]Report{r.Report(now)}, r.Peers) {
		w.Workers = append(w.Workers, report.worker())
		for _, s := range report.Shards {
			if s.Seq > latest[s.ID].Seq {
				latest[s.ID] = s
				tallies[s.ID] = report.Tallies[s.ID]
			}
		}
	}
	w.Known, w.Queued, w.Due = 0, 0, 0
	for _, s := range latest {
		w.Outcomes.Add(tallies[s.ID])
		w.Known += s.Known
		w.Queued += s.Queued
		w.Due += s.Due
	}
}

// FindPeer is part of [ledger.Router].
func (r *Router) FindPeer(typed string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(typed))
	if name == r.Worker {
		return "", fmt.Errorf("%s is this folder's own worker", name)
	}
	if !slices.ContainsFunc(r.Peers, func(peer Report) bool { return peer.Worker == name }) {
		return "", fmt.Errorf("this folder has heard of no worker %q; status lists those that it has", typed)
	}
	return name, nil
}
