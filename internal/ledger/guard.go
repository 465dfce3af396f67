package ledger

import (
	"iter"
	"net/http"
	"net/netip"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	trapRule = "trap"
	// doubtedBand, with a [pattern.Standing] added, is where a URL in doubt waits.
	doubtedBand = DemotedBand - 1 - uint8(pattern.Closed)
)

func guardedLink(u parser.URL, label frontier.Label, found provenance) pattern.Link {
	isSuspect := order.ScoreOf(label).IsSuspect
	return pattern.Link{URL: u, IsSuspect: isSuspect, IsOnBarren: isSuspect && found.IsOnBarren}
}

// judge puts a URL to the guard against traps, unless it is one that is spared.
func (r *rules) judge(u parser.URL, label frontier.Label, found provenance, isAtTurn bool) trap.Match {
	link := guardedLink(u, label, found)
	isAskedFor := label.Boosted || label.Hop == 0 && !link.IsSuspect
	isAsset := label.Hop == AssetHop
	isRevisit := label.State == frontier.Due
	if isAskedFor || isAsset || isRevisit {
		return trap.Match{}
	}
	return r.guard.Judge(trap.Candidate{Link: link, Hop: label.Hop, IsAtTurn: isAtTurn, IsSitemap: found.Purpose == journal.Sitemap})
}

// suspicion is what a page passes on to the links within its site.
type suspicion struct {
	visit     *journal.Visit
	isBarren  bool
	coversAll bool // of its links, whatever their text
}

// suspicionOf lets a redirect hand on what is held against itself.
func suspicionOf(v *journal.Visit, label frontier.Label) suspicion {
	if _, isRedirect := v.Redirect(); isRedirect {
		own := guardedLink(v.URL, label, provenanceOf(v))
		return suspicion{v, own.IsOnBarren, own.IsSuspect}
	}
	isBarren := trap.IsBarren(v)
	isFeed := v.Purpose == journal.Feed // which lists a wiki's changes as readily as a blog's posts
	return suspicion{v, isBarren, isFeed || isBarren && v.Routine == nil}
}

func (s suspicion) covers(link int) bool { return s.coversAll || s.visit.IsRoutine(link) }

// observe shows the guard a document's first answer, and queues again what that reopens.
func (d *Discovery) observe(v *journal.Visit, label frontier.Label) {
	page := trap.Observation{Link: guardedLink(v.URL, label, provenanceOf(v)), Visit: v, NewLinks: d.newLinks(v, label)}
	for _, kept := range d.guard.Observe(page) {
		old := d.labelOf(kept.URL)
		d.offerAll(offer{provenance: unpackProvenance(kept.Provenance), URL: kept.URL, Hop: old.Hop, IsRetry: true, IsSuspect: true})
	}
	if match, isSpent := d.guard.CheckBudget(v.URL); isSpent {
		d.recordTrap(frontier.Item{URL: v.URL}, match)
	}
}

// newLinks yields the pages in scope that a document leads to, and the crawl does not know.
func (d *Discovery) newLinks(v *journal.Visit, label frontier.Label) iter.Seq[pattern.Link] {
	return func(yield func(pattern.Link) bool) {
		doubt := suspicionOf(v, label)
		for i := range v.Links {
			o, refusal := d.rules.step(v, label.Hop, &v.Links[i])
			if refusal.Rule != "" || o.Hop == AssetHop || d.labelOf(o.URL).State != frontier.Unknown {
				continue
			}
			if d.rules.checkScope(o.URL, o.Hop, o.Purpose, netip.Addr{}).Rule != "" {
				continue
			}
			if !yield(pattern.Link{URL: o.URL, IsSuspect: doubt.covers(i), IsOnBarren: doubt.isBarren && doubt.covers(i)}) {
				return
			}
		}
	}
}

func (d *Discovery) recordTrap(item frontier.Item, match trap.Match) {
	if match.Verdict == trap.Stop && d.guard.Record(item, match, d.totals.Last) {
		d.totals.Traps++
	}
}

// release takes a URL out of the counts of what the guard keeps out.
func (d *Discovery) release(key uint64) {
	if d.guard.Release(key) {
		d.totals.Traps--
	}
	d.totals.Skipped[trapRule]--
	if d.totals.Skipped[trapRule] == 0 {
		delete(d.totals.Skipped, trapRule)
	}
}

// IsNewHost is part of [trap.Crawl].
func (d *Discovery) IsNewHost(host string) bool {
	return d.queue.Waiting(host) == 0 && d.hosts.Get(host).LastEnd.IsZero()
}

// HasPage is part of [trap.Crawl].
func (d *Discovery) HasPage(u parser.URL, hops uint8) bool {
	page, _ := d.pages.Get(u)
	return page.Answered != 0 && d.visitAt(page.Answered).Status == http.StatusOK && d.labelOf(u).Hop <= hops
}

// Doubt returns what its site's answers hold against u, or nil.
func (w *View) Doubt(u parser.URL) *trap.Doubt { return w.guard.DoubtOn(u) }
