package sharded

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Deliver records the batch at seq in a shard's log. Each visit gets an entry of its
// own, for rows to point to.
func (r *Router) Deliver(id journal.ShardID, seq uint64, b *journal.Batch, isMuted bool, now time.Time) error {
	for _, v := range b.Visits {
		if err := r.ledger.Record(&journal.Entry{Time: now, Delivery: &journal.Delivery{Shard: id, IsMuted: isMuted, Visit: v}}); err != nil {
			return err
		}
	}
	rest := journal.Delivery{Shard: id, Seq: seq, IsMuted: isMuted, Offers: b.Offers, RobotsRedirects: b.RobotsRedirects}
	return r.ledger.Record(&journal.Entry{Time: now, Delivery: &rest})
}

func (r *Router) applyDelivery(d *journal.Delivery, offset int64) {
	r.isMuted = d.IsMuted
	defer func() { r.isMuted = false }()
	r.ReadUpTo(d.Shard, d.Seq)
	for _, o := range d.Offers {
		r.ledger.Offer(o, offset)
	}
	for _, redirect := range d.RobotsRedirects {
		r.Redirected[redirect.URL.Host()] = true
		r.ledger.TakeRedirect(redirect)
	}
	v := d.Visit
	if v == nil {
		return
	}
	if r.ShardOf(v.URL.Host()) == d.Shard {
		r.adopt(v, offset)
	} else if r.ledger.TakeAnswer(v, offset) {
		delete(r.redirectsSent, v.For)
	}
}

func (r *Router) adopt(v *journal.Visit, offset int64) {
	r.Adopted++
	r.ledger.Adopt(v, offset)
	r.ledger.RetryIfAsked(v)
	if _, isLost := r.Lost[v.Worker]; isLost && v.Purpose != journal.Robots {
		page, _ := r.ledger.View.Page(v.URL)
		r.requeueIfLost(&page)
	}
}

// HasAdopted is part of [ledger.Router].
func (r *Router) HasAdopted() bool { return r.Adopted > 0 }

// requeue makes the pages that lost workers fetched due again.
func (r *Router) requeue(workers []string, asked time.Time) {
	for _, worker := range workers {
		r.Lost[worker] = asked
	}
	for page := range r.ledger.View.Pages("") {
		r.requeueIfLost(&page)
	}
}

func (r *Router) requeueIfLost(page *pages.Page) {
	if page.Tried.Before(r.Lost[page.Worker]) {
		r.ledger.MakeDue(page)
	}
}
