package sharded

import (
	"maps"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Shard is how much a ledger has of one shard.
type Shard struct {
	Seq       uint64          `cbor:"1,keyasint,omitempty"` // it reflects the cluster's log up to here
	Counts    frontier.Counts `cbor:"2,keyasint"`
	IsVisited bool            `cbor:"3,keyasint,omitempty"` // by this worker
	Tally     failure.Tally   `cbor:"40,keyasint,omitempty"`

	// Ownership ends with the process, so none of it is stored.
	isHeld, isOpen bool
	since          time.Time        // no earlier owner contacted its hosts after this
	unlogged       []*journal.Visit // for the cluster's log
}

// ShardOf returns a host's shard.
func (r *Router) ShardOf(host string) journal.ShardID { return r.shards.Of(r.sites.Of(host)) }

func (r *Router) row(host string) *Shard { return &r.Shards[r.ShardOf(host)] }

// Serves is part of [ledger.Router].
func (r *Router) Serves(host string) bool { return r.row(host).isOpen }

// IsRemote is part of [ledger.Router].
func (r *Router) IsRemote(from, to string) bool { return r.ShardOf(from) != r.ShardOf(to) }

// NotBefore is part of [ledger.Router].
func (r *Router) NotBefore(host string) time.Time { return r.row(host).since }

// Counts covers the shards that are held.
func (r *Router) Counts() (counts frontier.Counts) {
	for i := range r.Shards {
		if s := &r.Shards[i]; s.isHeld {
			counts.Known += s.Counts.Known
			counts.Due += s.Counts.Due
			for hop, queued := range &s.Counts.Queued {
				counts.Queued[hop] += queued
			}
		}
	}
	return counts
}

// Tally is part of [ledger.Router].
func (r *Router) Tally(host string) *failure.Tally { return &r.row(host).Tally }

// OpenShards starts serving shards that have been read up to date. Each comes with the
// time until which another worker may have served it.
func (r *Router) OpenShards(since map[journal.ShardID]time.Time) {
	for id, t := range since {
		s := &r.Shards[id]
		s.isHeld, s.isOpen = true, true
		s.since = t
	}
	clear(r.redirectsSent)
	queues := r.ledger.Frontier()
	for host := range queues.AllHosts() {
		if _, ok := since[r.ShardOf(host)]; ok {
			queues.Head(host, frontier.Queued) // which drops what earlier owners have fetched
			queues.Head(host, frontier.Due)
			r.ledger.Wake(host)
		}
	}
	maps.DeleteFunc(r.Redirected, func(host string, _ bool) bool { return len(r.ledger.View.Host(host).RobotsRedirects) == 0 })
	for host := range r.Redirected {
		r.ledger.Wake(host)
	}
}

// CloseShards plans no more requests for some shards. Those in flight are still logged.
func (r *Router) CloseShards(ids []journal.ShardID) {
	for _, id := range ids {
		r.Shards[id].isOpen = false
	}
	r.ledger.Planner.WakeAll()
}

// DropShard ends the ownership of a closed shard. Visits not yet logged are left for the next owner to repeat.
func (r *Router) DropShard(id journal.ShardID) {
	s := &r.Shards[id]
	s.isHeld, s.unlogged = false, nil
}

// ReadUpTo notes that all of a shard's log up to seq has been received or was written here.
func (r *Router) ReadUpTo(id journal.ShardID, seq uint64) {
	s := &r.Shards[id]
	s.Seq = max(s.Seq, seq)
}
