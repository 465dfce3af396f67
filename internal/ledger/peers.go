package ledger

import (
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Report is what one worker has done itself, and what it knows of its shards.
type Report struct {
	Worker string    `cbor:"1,keyasint"`
	Region string    `cbor:"2,keyasint,omitempty"`
	Time   time.Time `cbor:"3,keyasint"`
	// Totals has only what [Ledger.Whole] adds up, and the time that the cluster has run.
	Totals  Totals        `cbor:"4,keyasint"`
	Shards  []ShardReport `cbor:"5,keyasint"`
	IsAlive bool          `cbor:"6,keyasint,omitempty"`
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
func (l *Ledger) Report(now time.Time) Report {
	c := l.totals.Cluster
	r := Report{Worker: c.Worker, Region: l.rules.Cluster.Region, Time: now, IsAlive: l.totals.Running}
	r.Totals.Elapsed = l.totals.ElapsedAt(now) + c.Lead
	r.Totals.Pass = PassReport{Number: l.totals.Pass.Number}
	r.Totals.add(&l.totals)
	for id := range c.Shards {
		if s := &c.Shards[id]; s.Seq > 0 {
			r.Shards = append(r.Shards, ShardReport{ID: journal.ShardID(id), Seq: s.Seq, Known: s.Counts.Known, Queued: s.Counts.AllQueued(), Due: s.Counts.Due, IsHeld: s.isHeld})
		}
	}
	return r
}

// SetPeers replaces the other workers' reports.
func (l *Ledger) SetPeers(peers []Report, now time.Time) {
	c := l.totals.Cluster
	c.Peers = peers
	for i := range peers {
		c.Lead = max(c.Lead, peers[i].Totals.Elapsed-l.totals.ElapsedAt(now))
	}
}

// Spending returns what the budgets are held against.
func (l *Ledger) Spending(now time.Time) (pages, bytes int64, elapsed time.Duration) {
	pages = l.totals.Pages
	bytes = l.totals.Bytes
	elapsed = l.totals.ElapsedAt(now)
	if c := l.totals.Cluster; c != nil {
		elapsed += c.Lead
		for i := range c.Peers {
			pages += c.Peers[i].Totals.Pages
			bytes += c.Peers[i].Totals.Bytes
		}
	}
	return pages, bytes, elapsed
}

// Whole is the totals and counts of a whole crawl.
type Whole struct {
	*Totals
	Known, Queued, Due int64
	Workers            []Report // this one first; nil outside a cluster
}

// Whole adds, in a cluster, the other workers' last reports to this one's. Each shard is
// counted by the worker that has read it furthest.
func (l *Ledger) Whole(now time.Time) Whole {
	c := l.totals.Cluster
	if c == nil {
		counts := l.frontier.Counts()
		return Whole{Totals: &l.totals, Known: counts.Known, Queued: counts.AllQueued(), Due: counts.Due}
	}
	w := Whole{Totals: new(l.totals), Workers: slices.Concat([]Report{l.Report(now)}, c.Peers)}
	w.Statuses, w.Failures, w.Skipped = sum(nil, w.Statuses), sum(nil, w.Failures), sum(nil, w.Skipped)
	w.Elapsed += c.Lead
	latest := map[journal.ShardID]ShardReport{}
	for i := range w.Workers {
		if i > 0 {
			w.add(&w.Workers[i].Totals)
		}
		for _, s := range w.Workers[i].Shards {
			if s.Seq > latest[s.ID].Seq {
				latest[s.ID] = s
			}
		}
	}
	for _, s := range latest {
		w.Known += s.Known
		w.Queued += s.Queued
		w.Due += s.Due
	}
	return w
}

func (t *Totals) add(o *Totals) {
	t.Pages += o.Pages
	t.Hosts += o.Hosts
	t.Requests += o.Requests
	t.Bytes += o.Bytes
	t.Archived += o.Archived
	t.Links += o.Links
	t.Duplicates += o.Duplicates
	t.NearDuplicates += o.NearDuplicates
	t.Scored += o.Scored
	t.OnTopic += o.OnTopic
	t.Statuses, t.Failures, t.Skipped = sum(t.Statuses, o.Statuses), sum(t.Failures, o.Failures), sum(t.Skipped, o.Skipped)
	if t.LastError == "" {
		t.LastError = o.LastError
	}
	if p, q := &t.Pass, &o.Pass; p.Number == q.Number {
		p.New += q.New
		p.Changed += q.Changed
		p.Unchanged += q.Unchanged
		p.Gone += q.Gone
		p.Disallowed += q.Disallowed
		p.Failed += q.Failed
	}
}

func sum[K comparable](counts, more map[K]int64) map[K]int64 {
	if counts == nil {
		counts = map[K]int64{}
	}
	for key, count := range more {
		counts[key] += count
	}
	return counts
}
