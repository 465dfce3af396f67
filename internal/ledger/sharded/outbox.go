package sharded

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// mostUnsent bounds the memory that waits for the cluster's log, in links.
	mostUnsent = 2_000_000
	// recentOffers is how many offers a worker remembers having sent. Most links between
	// sites are the same few, on page after page.
	recentOffers = 1 << 19
)

// Batches is what is to be sent to each shard.
type Batches map[journal.ShardID]*journal.Batch

func (b *Batches) to(id journal.ShardID) *journal.Batch {
	if *b == nil {
		*b = Batches{}
	}
	if (*b)[id] == nil {
		(*b)[id] = new(journal.Batch)
	}
	return (*b)[id]
}

// batchFor returns the outbox's batch for a host, to which something the size of so many links is being added.
func (r *Router) batchFor(host string, links int) *journal.Batch {
	r.unsent += links
	return r.Outbox.to(r.ShardOf(host))
}

// SendOffer is part of [ledger.Router].
func (r *Router) SendOffer(o journal.Offer) {
	if !r.isMuted && !r.repeats(&o) {
		b := r.batchFor(o.URL.Host(), 1)
		b.Offers = append(b.Offers, o)
	}
}

// repeats reports whether an offer would tell its shard nothing that a recent one has not.
func (r *Router) repeats(o *journal.Offer) bool {
	if o.IsRetry || r.ledger.CountsLinks() {
		return false
	}
	if r.offered == nil {
		r.offered = make([]uint64, recentOffers)
	}
	digest := o.Digest()
	slot := &r.offered[digest%recentOffers]
	isRepeat := *slot == digest
	*slot = digest
	return isRepeat
}

// SendRedirect is part of [ledger.Router]. It is not an entry's doing, and each new
// owner asks again, so no redirect is lost.
func (r *Router) SendRedirect(redirect journal.RobotsRedirect) {
	if !r.redirectsSent[redirect.For] {
		r.redirectsSent[redirect.For] = true
		b := r.batchFor(redirect.URL.Host(), 1)
		b.RobotsRedirects = append(b.RobotsRedirects, redirect)
	}
}

// SendAnswer is part of [ledger.Router].
func (r *Router) SendAnswer(v *journal.Visit) {
	if !r.isMuted {
		b := r.batchFor(parser.URL(v.For).Host(), 1+len(v.Robots)/100)
		b.Visits = append(b.Visits, v.Abridged(r.Worker))
	}
}

// Stored keeps a visit for the cluster's log, and broadcasts its words if the topic wants them.
func (r *Router) Stored(v *journal.Visit, now time.Time) error {
	if s := r.row(v.URL.Host()); s.isHeld && failure.Classify(v).Owner != failure.Ours {
		s.unlogged = append(s.unlogged, v)
		r.unsent += 20 + len(v.Links)
	}
	if v.Terms == nil || !r.ledger.WantsTerms(v) {
		return nil
	}
	counts := journal.Visit{URL: v.URL, Links: v.Links, Features: v.Features, IsExample: v.IsExample, Relevance: v.Relevance, Terms: v.Terms}
	return r.ledger.Broadcast(&journal.Entry{Time: now, TermCounts: &counts})
}

// IsBackedUp reports whether so much waits for the cluster's log that fetching should pause.
func (r *Router) IsBackedUp() bool { return r.unsent > mostUnsent }

// Outgoing is what the cluster's log lacks. Nothing in it may be changed.
type Outgoing struct {
	Batches Batches
	Visits  map[journal.ShardID][]*journal.Visit
	// Sync makes those visits durable here. Any goroutine may call it.
	Sync func() error
}

// TakeOutgoing empties the outbox. Its batches come again, after a restart too, until [Router.Sent].
func (r *Router) TakeOutgoing() Outgoing {
	for id, b := range r.Outbox {
		all := r.Sending.to(id)
		all.Offers = append(all.Offers, b.Offers...)
		all.RobotsRedirects = append(all.RobotsRedirects, b.RobotsRedirects...)
		all.Visits = append(all.Visits, b.Visits...)
	}
	out := Outgoing{Batches: r.Sending, Visits: map[journal.ShardID][]*journal.Visit{}, Sync: r.ledger.Log.Syncer()}
	for i := range r.Shards {
		if s := &r.Shards[i]; len(s.unlogged) > 0 {
			out.Visits[journal.ShardID(i)], s.unlogged = s.unlogged, nil
		}
	}
	r.Outbox, r.unsent = nil, 0
	return out
}

// Sent notes that the log has the batches from the last [Router.TakeOutgoing].
func (r *Router) Sent() { r.Sending = nil }
