package ledger

import (
	"cmp"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Port is a ledger as its [Router] sees it: with the calls by which news from elsewhere
// comes in. Those that change the state are for [Router.Apply] alone.
type Port struct{ *Ledger }

// Frontier returns the ledger's frontier, for the router to count and to look over.
func (p Port) Frontier() *frontier.Frontier { return p.queue.Frontier }

// Wake notes that a host may have new work.
func (p Port) Wake(host string) { p.queue.wake(host) }

// CountsLinks is [order.Order.CountsLinks] for the crawl's order.
func (p Port) CountsLinks() bool { return p.queue.order.CountsLinks() }

// Offer makes an offer that came in the entry at source. One from before the seeds were
// restarted is passed over: if it still holds, it has been made again.
func (p Port) Offer(sent journal.Offer, source int64) {
	if sent.SeedSet < p.totals.SeedSet {
		return
	}
	o := offer{
		provenance: unpackProvenance(sent.Provenance), URL: sent.URL, Hop: sent.Hop,
		IsRetry: sent.IsRetry, IsNew: sent.IsNew, Rank: float64(sent.Rank), source: source,
	}
	if sent.IsNew {
		o.Referrer = 1<<8 | uint64(sent.Referrer) // only its low byte is used, but it must not be zero
	}
	p.discovery.offerAll(o)
}

// TakeRedirect takes over the search for a remote origin's robots.txt.
func (p Port) TakeRedirect(r journal.RobotsRedirect) {
	p.queue.wake(p.robots.Redirect(r.For, r.URL).Wake...)
}

// TakeAnswer goes on with a search that was handed over, and reports whether it was waiting for v.
func (p Port) TakeAnswer(v *journal.Visit, offset int64) bool {
	if p.robots.Origin(v.For).Next != v.URL {
		return false
	}
	p.actOnSearch(p.robots.Advance(v, offset, v.End()), v)
	return true
}

// Adopt applies a visit that another worker made. It counts in that worker's totals, not in these.
func (p Port) Adopt(v *journal.Visit, offset int64) {
	defer p.totals.restoreCredit(p.totals)
	if v.Purpose == journal.Robots {
		// It will be read again, so that each folder holds the rules that its requests obeyed.
		p.applyVisit(v, offset, time.Time{})
		return
	}

	if v.IsProbe { // whose page is in no queue
		p.applyVisit(v, offset, v.End())
		return
	}

	// The offer that led to the visit may never have come here, or a visit from here never have gone there.
	item := p.rules.item(v.URL, provenance{})
	old := p.queue.Label(item.Key)
	label := old
	hop := v.Hop
	if v.SeedSet < p.totals.SeedSet {
		hop = frontier.ResetHop
	}
	if !p.rules.isUnreached(hop) && p.rules.isCloser(hop, old.Hop) {
		label.Hop = hop
	}
	switch old.State {
	case frontier.Unknown:
		label.State, label.Hop = frontier.Queued, hop
	case frontier.Failed, frontier.Excluded:
		label.State = frontier.Queued
	case frontier.Done:
		label.State = frontier.Due
	}
	if label != old {
		p.queue.Relabel(item, label, 0)
	}
	p.applyVisit(v, offset, cmp.Or(v.End(), p.totals.Last)) // an earlier release's skip has no time of its own
}

// restoreCredit undoes what has been counted, since own, of the things that [Totals.Add] adds up.
func (t *Totals) restoreCredit(own Totals) {
	t.Pages = own.Pages
	t.Hosts = own.Hosts
	t.Scored = own.Scored
	t.OnTopic = own.OnTopic
	t.Pass = own.Pass
}

// MakeDue queues a page for another visit.
func (p Port) MakeDue(page *pages.Page) { p.discovery.makeDue(page, 0) }

// WantsTerms is [focus.Learner.WantsTerms].
func (p Port) WantsTerms(v *journal.Visit) bool { return p.learner.WantsTerms(v) }

// LearnTerms takes the words of a page that another worker fetched.
func (p Port) LearnTerms(v *journal.Visit) { p.discovery.reread(p.learner.LearnTerms(v)) }

// Reoffer has every seed and stored link before end offered again.
func (p Port) Reoffer(end int64, now time.Time) { p.reoffer(end, now) }
