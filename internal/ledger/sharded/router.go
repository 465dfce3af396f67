// Package sharded makes a ledger one of a cluster's. It is the [ledger.Router] that keeps
// the state of each shard, the outbox and the broadcasts; package cluster carries them.
//
// The ledger holds every shard that it has ever had, each up to some place in the
// cluster's log, and plans requests for those that are open. An entry changes one shard
// only; what it means for another goes there through the outbox, even if that one is open
// here too. So any shard can move by itself.
package sharded

import (
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// State is what a worker stores of its cluster.
type State struct {
	journal.Membership `cbor:"1,keyasint"`

	Shards  []Shard `cbor:"2,keyasint"`
	Outbox  Batches `cbor:"3,keyasint"`
	Sending Batches `cbor:"4,keyasint"` // taken from the outbox; the log may not have it yet
	Adopted int64   `cbor:"5,keyasint"` // visits by other workers
	// Redirected has the hosts that other shards' robots.txt redirect to. They may be in no queue.
	Redirected map[string]bool `cbor:"14,keyasint"`

	Received    uint64               `cbor:"6,keyasint"`  // the last broadcast
	Unconfirmed []int64              `cbor:"7,keyasint"`  // the entries of its own broadcasts, until they come back
	PeerCommand int64                `cbor:"8,keyasint"`  // the entry of the last command from another worker
	Ending      *journal.Ending      `cbor:"9,keyasint"`  // if that is the last broadcast
	IsInPass    bool                 `cbor:"10,keyasint"` // a refresh has begun since the last end
	Lost        map[string]time.Time `cbor:"11,keyasint"` // workers whose folders are gone, and since when

	SuffixList string `cbor:"15,keyasint"` // by which its hosts were given their shards

	Peers []Report      `cbor:"12,keyasint"` // as last seen
	Lead  time.Duration `cbor:"13,keyasint"` // how much longer the cluster has run than this worker
}

// Router is a worker's [ledger.Router]. It belongs to the ledger's goroutine.
type Router struct {
	State
	ledger ledger.Port
	shards *shard.Map
	sites  scope.Sites

	isMuted       bool     // the entry being applied sends nothing
	unsent        int      // links in the outbox
	offered       []uint64 // digests of recent offers
	redirectsSent map[string]bool
}

// New is the [ledger.Plug] with which every folder is opened.
func New(l ledger.Port) ledger.Router {
	r := &Router{ledger: l, shards: shard.NewMap(l.Config().Cluster), redirectsSent: map[string]bool{}}
	if stored := l.Totals().Router; !codec.IsNull(stored) {
		var err error
		r.State, err = codec.New[State]().Decode(stored)
		l.Log.Fail(err)
	}
	l.Frontier().Observe(func(host string, from, to frontier.Label) { r.row(host).Counts.Move(from, to) })
	return r
}

// Of returns a ledger's router, or nil if it has not joined a cluster.
func Of(l *ledger.Ledger) *Router {
	r, _ := l.Router().(*Router)
	return r
}

// Encode is part of [ledger.Router].
func (r *Router) Encode() codec.Raw {
	encoded, err := codec.New[State]().Encode(&r.State)
	r.ledger.Log.Fail(err)
	return encoded
}

// Apply is part of [ledger.Router].
func (r *Router) Apply(e *journal.Entry, offset int64) {
	if e.Broadcast != nil {
		r.applyBroadcast(e, offset)
	}
	switch {
	case e.Joined != nil:
		r.State = State{
			Membership: *e.Joined, Shards: make([]Shard, r.shards.Len()), SuffixList: parser.SuffixList,
			Redirected: map[string]bool{}, Lost: map[string]time.Time{},
		}
	case e.Start != nil && r.SuffixList != parser.SuffixList: // some hosts may have changed shards, and their links must follow
		r.SuffixList = parser.SuffixList
		r.ledger.Reoffer(offset, e.Time)
	case e.Visit != nil:
		r.row(e.Visit.URL.Host()).IsVisited = true
	case e.Seeds != nil && e.Seeds.Restarts:
		for i := range r.Shards {
			clear(r.Shards[i].Counts.Queued[:])
		}
	case e.Delivery != nil:
		r.applyDelivery(e.Delivery, offset)
	case e.Control != nil && e.Control.Action == ledger.Requeue:
		r.requeue(e.Control.Targets, e.Made())
	}
}

// RulesDigest is equal for two workers with one config if they follow the same links.
func (r *Router) RulesDigest() uint64 {
	t := r.ledger.Totals()
	allowed := slices.Compact(slices.Sorted(slices.Values(t.Steering.Allowed)))
	return xxh3.HashString(fmt.Sprint(t.Seeds, t.Steering.Blocked, allowed)) + uint64(t.SeedSet)
}
