package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Cluster is what a worker's ledger keeps of its cluster.
//
// The ledger holds every shard that it has ever had, each up to some place in the
// cluster's log, and plans requests for those that are open. An entry changes one shard
// only; what it means for another goes there by mail, even if that one is open here too.
// So any shard can move by itself.
type Cluster struct {
	journal.Membership `cbor:"1,keyasint"`

	Shards  []Shard                             `cbor:"2,keyasint"`
	Mail    map[journal.ShardID]*journal.Parcel `cbor:"3,keyasint"`
	Sending map[journal.ShardID]*journal.Parcel `cbor:"4,keyasint"` // mail that the log may not have yet
	Adopted int64                               `cbor:"5,keyasint"` // visits by other workers
	// Errands has the hosts that other shards have sent on one. They may be in no queue.
	Errands map[string]bool `cbor:"14,keyasint"`

	Heard     uint64               `cbor:"6,keyasint"`  // the last notice
	Untold    []int64              `cbor:"7,keyasint"`  // the entries of its own notices, until they are heard
	Overheard int64                `cbor:"8,keyasint"`  // the entry of the last command from another worker
	Ending    *journal.Ending      `cbor:"9,keyasint"`  // if that is the last notice
	IsInPass  bool                 `cbor:"10,keyasint"` // a refresh has begun since the last end
	Lost      map[string]time.Time `cbor:"11,keyasint"` // workers whose folders are gone, and since when

	Peers []Report      `cbor:"12,keyasint"` // as last seen
	Lead  time.Duration `cbor:"13,keyasint"` // how much longer the cluster has run than this worker
}

// Shard is how much a ledger has of one shard.
type Shard struct {
	Seq       uint64          `cbor:"1,keyasint,omitempty"` // it reflects the cluster's log up to here
	Counts    frontier.Counts `cbor:"2,keyasint"`
	IsVisited bool            `cbor:"3,keyasint,omitempty"` // by this worker

	// A tenure ends with the process, so none of it is stored.
	isHeld, isOpen bool
	since          time.Time        // no earlier owner contacted its hosts after this
	unlogged       []*journal.Visit // for the cluster's log
}

// Cluster returns the ledger's part in a cluster, for reading, or nil.
func (l *Ledger) Cluster() *Cluster { return l.totals.Cluster }

func (l *Ledger) applyMembership(m *journal.Membership) {
	l.totals.Cluster = &Cluster{Membership: *m, Shards: make([]Shard, l.rules.shards.Len()), Errands: map[string]bool{}, Lost: map[string]time.Time{}}
}

// ShardOf returns a host's shard. The ledger must be in a cluster.
func (l *Ledger) ShardOf(host string) journal.ShardID { return l.rules.shards.Of(l.siteOf(host)) }

// shardRow returns the row of a host's shard, or nil outside a cluster.
func (l *Ledger) shardRow(host string) *Shard {
	if l.totals.Cluster == nil {
		return nil
	}
	return &l.totals.Cluster.Shards[l.ShardOf(host)]
}

// serves reports whether this process may make requests to a host.
func (l *Ledger) serves(host string) bool {
	s := l.shardRow(host)
	return s == nil || s.isOpen
}

func (l *Ledger) areApart(host, other string) bool {
	return l.totals.Cluster != nil && l.ShardOf(host) != l.ShardOf(other)
}

// OpenShards starts serving shards that have been read up to date. Each comes with the
// time until which another worker may have served it.
func (l *Ledger) OpenShards(since map[journal.ShardID]time.Time) {
	for id, t := range since {
		s := &l.totals.Cluster.Shards[id]
		s.isHeld = true
		s.isOpen = true
		s.since = t
	}
	clear(l.errandsSent)
	for host := range l.frontier.Hosts() {
		if _, ok := since[l.ShardOf(host)]; ok {
			l.frontier.Peek(host, frontier.Queued) // which drops what earlier owners have fetched
			l.frontier.Peek(host, frontier.Due)
			l.wake(host)
		}
	}
	for host := range l.totals.Cluster.Errands {
		l.wake(host)
	}
}

// CloseShards plans no more requests for some shards. Those in flight are still logged.
func (l *Ledger) CloseShards(ids []journal.ShardID) {
	for _, id := range ids {
		l.totals.Cluster.Shards[id].isOpen = false
	}
	l.WakeAll()
}

// DropShard ends the tenure of a closed shard. Visits not yet logged are left for the next owner to repeat.
func (l *Ledger) DropShard(id journal.ShardID) {
	s := &l.totals.Cluster.Shards[id]
	s.isHeld, s.unlogged = false, nil
}

// ReadUpTo notes that all of a shard's log up to seq has been received or was written here.
func (l *Ledger) ReadUpTo(id journal.ShardID, seq uint64) {
	s := &l.totals.Cluster.Shards[id]
	s.Seq = max(s.Seq, seq)
}

// RulesDigest is equal for two workers with one config if they follow the same links.
func (l *Ledger) RulesDigest() uint64 {
	s := &l.totals.Steering
	return xxh3.HashString(fmt.Sprint(l.totals.Seeds, s.Blocked, slices.Compact(slices.Sorted(slices.Values(s.Allowed)))))
}

// findLost returns the name of a worker whose folder may have been lost.
func (l *Ledger) findLost(typed string) (string, error) {
	c := l.totals.Cluster
	name := strings.ToLower(strings.TrimSpace(typed))
	if c == nil {
		return "", errors.New("requeue is for the workers of a cluster")
	}
	switch i := slices.IndexFunc(c.Peers, func(r Report) bool { return r.Worker == name }); {
	case name == c.Worker:
		return "", fmt.Errorf("%s is this folder's own worker", name)
	case i < 0:
		return "", fmt.Errorf("this folder has heard of no worker %q; status lists those that it has", typed)
	}
	return name, nil
}

// requeue makes the pages that lost workers fetched due again.
func (l *Ledger) requeue(workers []string, asked time.Time) {
	c := l.totals.Cluster
	for _, worker := range workers {
		c.Lost[worker] = asked
	}
	for page := range l.Pages("") {
		l.requeueIfLost(&page)
	}
}

func (l *Ledger) requeueIfLost(page *Page) {
	if page.Tried.Before(l.totals.Cluster.Lost[page.Worker]) {
		l.makeDue(page, 0)
	}
}

// shardedFrontier keeps the frontier's counts for each shard as well.
type shardedFrontier struct {
	*frontier.Frontier
	ledger *Ledger
}

func (f shardedFrontier) Push(item frontier.Item, label frontier.Label, source uint64) bool {
	f.count(item, label)
	return f.Frontier.Push(item, label, source)
}

func (f shardedFrontier) Relabel(item frontier.Item, label frontier.Label, source uint64) {
	f.count(item, label)
	f.Frontier.Relabel(item, label, source)
}

func (f shardedFrontier) count(item frontier.Item, label frontier.Label) {
	if f.ledger.totals.Cluster != nil {
		f.ledger.shardRow(item.URL.Host()).Counts.Move(f.Label(item.Key), label)
	}
}

// Counts covers, in a cluster, the shards that are held.
func (f shardedFrontier) Counts() (counts frontier.Counts) {
	c := f.ledger.totals.Cluster
	if c == nil {
		return f.Frontier.Counts()
	}
	for i := range c.Shards {
		if s := &c.Shards[i]; s.isHeld {
			counts.Known += s.Counts.Known
			counts.Due += s.Counts.Due
			for hop, queued := range &s.Counts.Queued {
				counts.Queued[hop] += queued
			}
		}
	}
	return counts
}
