package ledger

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Explanation is how a URL came to be where it stands.
type Explanation struct {
	// Label has the state Unknown if the URL was never queued. Its hop is then the
	// one that the URL would have had.
	Label frontier.Label
	// Seed is nil, and Chain empty, if nothing leads to the URL.
	Seed  *journal.Seed
	Chain []Step // from the seed to the URL
	// Refusal kept the URL out or, if it is waiting or was fetched, will.
	Refusal scope.Refusal
}

// Step is one URL on the way from a seed.
type Step struct {
	URL  parser.URL
	Hop  uint8
	Via  string // "seed", "fallback" for another form of a bare seed, or the kind of link
	Text string // of the link
}

// Explain says why u was fetched, is waiting or was kept out. The frontier does not
// remember what it never queued, so for such a URL the caller supplies pages that link
// to it. The rules asked are the ones that the crawl itself asks. Labels come from the
// trace, because looking one up would make a stopped crawl load its whole seen set.
func (w *View) Explain(u parser.URL, referrers []parser.URL, now time.Time) Explanation {
	e := w.trace(u)
	page, _ := w.Page(u)
	switch e.Label.State {
	case frontier.Unknown:
		return w.explainAbsence(u, referrers)
	case frontier.Queued, frontier.Due:
		e.Refusal = w.rules.refuse(u, e.Label, provenance{Purpose: e.purpose()}, w.hosts.Get(u.Host()).Addr)
		if origin := w.robots.Origin(u.Origin()); e.Refusal.Rule == "" && origin.Entry != 0 && w.robots.IsCurrent(origin, now) {
			e.Refusal = w.robots.Refusal(u)
		}
	case frontier.Done:
		e.Refusal = w.rules.checkScope(u, e.Label.Hop, page.Purpose, w.hosts.Get(u.Host()).Addr)
	case frontier.Excluded:
		e.Refusal = w.rules.refuse(u, e.Label, provenance{Purpose: e.purpose()}, w.hosts.Get(u.Host()).Addr)
	}
	if isOut := e.Label.State == frontier.Excluded || e.Label.State == frontier.Failed; isOut && e.Refusal.Rule == "" && len(page.Visits) > 0 {
		last := w.Visit(page.LastVisit())
		e.Refusal = scope.Refusal{Rule: last.Rule, Detail: last.Detail}
	}
	return e
}

// purpose tells a sitemap or a feed by the last step that was not a redirect.
func (e *Explanation) purpose() journal.Purpose {
	for _, step := range slices.Backward(e.Chain) {
		switch step.Via {
		case parser.Redirect.String():
			continue
		case parser.Sitemap.String():
			return journal.Sitemap
		case parser.Feed.String():
			return journal.Feed
		}
		break
	}
	return journal.Page
}

// trace follows the sources of a URL's label back to a seed. A source changes only
// when a hop falls, so the chain is a shortest one.
func (w *View) trace(u parser.URL) (e Explanation) {
	w.queue.Trace(w.Key(u), func(label frontier.Label, source uint64) (uint64, bool) {
		if len(e.Chain) == 0 {
			e.Label = label
		}
		step := Step{URL: u, Hop: label.Hop, Via: "seed"}
		entry := w.Entry(int64(source))
		switch v := entry.AnyVisit(); {
		case entry.Seeds != nil:
			e.Seed = w.findSeed(entry.Seeds.List, u)
		case v != nil:
			step.Via = "fallback"
			if best, ok := w.bestLink(v, v.Hop, u); ok {
				step.Via = best.link.Kind.String()
				step.Text = best.link.Text
			}
			u = v.URL
		case entry.Delivery != nil:
			step.Via = "link"
			u = w.sentFrom(entry.Delivery.Offers, u)
		}
		e.Chain = append(e.Chain, step)
		return w.Key(u), entry.Seeds == nil
	})
	if e.Seed == nil && len(e.Chain) > 0 && w.rules.Cluster != nil { // the folder that has u knows the rest
		e.Chain = append(e.Chain, Step{URL: u, Hop: max(e.Chain[len(e.Chain)-1].Hop, 1) - 1, Via: "another worker"})
	}
	slices.Reverse(e.Chain)
	return e
}

// sentFrom returns the page behind the best of the offers of u.
func (w *View) sentFrom(offers []journal.Offer, u parser.URL) (via parser.URL) {
	key, least := w.Key(u), AssetHop+1
	for _, o := range offers {
		if int(o.Hop) < least && w.Key(o.URL) == key {
			via, least = o.Via, int(o.Hop)
		}
	}
	return via
}

func (w *View) findSeed(seeds []journal.Seed, u parser.URL) *journal.Seed {
	key := w.Key(u)
	if i := slices.IndexFunc(seeds, func(seed journal.Seed) bool { return w.Key(seed.URL) == key }); i >= 0 {
		return &seeds[i]
	}
	return nil
}

// chance is a link, with what the rules make of it.
type chance struct {
	from    *journal.Visit
	link    parser.Link
	offer   offer
	refusal scope.Refusal
}

// beats prefers the link that came nearer to being followed, and then the shorter way.
func (c *chance) beats(other *chance) bool {
	cost := func(c *chance) int {
		switch c.refusal.Rule {
		case "":
			return int(c.offer.Hop)
		case "max_hops":
			return 1<<8 + int(c.offer.Hop)
		}
		return 2<<8 + int(c.offer.Hop)
	}
	return other.from == nil || cost(c) < cost(other)
}

// bestLink picks among the links to u on a document at hop.
func (w *View) bestLink(from *journal.Visit, hop uint8, u parser.URL) (best chance, ok bool) {
	key := w.Key(u)
	for _, link := range w.linksOf(from) {
		if c := (chance{from: from, link: link}); link.URL.IsWeb() && w.Key(link.URL) == key {
			c.offer, c.refusal = w.rules.step(from, hop, &link)
			if c.beats(&best) {
				best = c
			}
		}
	}
	return best, best.from != nil
}

// explainAbsence offers u again, in thought, from its best referrer or as a seed.
func (w *View) explainAbsence(u parser.URL, referrers []parser.URL) (e Explanation) {
	for _, offset := range w.totals.SeedEntries {
		if seeds := w.Entry(offset).Seeds; seeds != nil {
			e.Seed = w.findSeed(seeds.List, u)
			if e.Seed != nil {
				e.Chain = []Step{{URL: u, Via: "seed"}}
				e.Refusal = w.SeedRefusal(u)
				return e
			}
		}
	}
	var best chance
	for _, referrer := range referrers {
		if page, ok := w.Page(referrer); ok {
			v := w.Visit(page.LinksEntry())
			if c, ok := w.bestLink(v, v.Hop, u); ok && c.beats(&best) {
				best = c
			}
		}
	}
	if best.from == nil {
		e.Refusal = w.rules.refuse(u, frontier.Label{Hop: uint8(min(1, w.rules.Scope.MaxHops))}, provenance{}, netip.Addr{})
		return e
	}
	e = w.trace(best.from.URL) // whose hop may have fallen since its visit
	best, _ = w.bestLink(best.from, e.Label.Hop, u)
	e.Label = frontier.Label{Hop: best.offer.Hop}
	e.Chain = append(e.Chain, Step{URL: u, Hop: best.offer.Hop, Via: best.link.Kind.String(), Text: best.link.Text})
	e.Refusal = best.refusal
	if e.Refusal.Rule == "" {
		e.Refusal = w.rules.refuse(u, e.Label, best.offer.provenance, netip.Addr{})
	}
	return e
}
