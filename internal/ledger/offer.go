package ledger

import (
	"net/netip"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Discovery turns links into queued URLs.
type Discovery struct {
	*parts
	visitAt journal.VisitAt
	sites   scope.Sites
}

// offer proposes a URL at some distance from the seeds.
type offer struct {
	provenance
	URL       parser.URL
	Hop       uint8
	IsRetry   bool // even if the URL has failed
	IsNew     bool // the link is being counted for the first time
	IsSuspect bool // as [pattern.Link] means it
	Rank      float64
	Referrer  uint64 // the hash of the linking site, if that is another

	source int64 // the entry in which it was found
}

// offerAll makes an offer and all that follow from it.
func (d *Discovery) offerAll(o offer) { d.spread(d.offer(nil, &o)) }

// offer keeps the least hop for a known URL and queues one that is new and in scope. It
// appends the URL to closer if it has been visited and its hop fell.
func (d *Discovery) offer(closer []parser.URL, o *offer) []parser.URL {
	item := d.rules.item(o.URL, o.provenance)
	label := d.queue.Label(item.Key)
	if d.rules.noteOutside(o) && label.State != frontier.Queued {
		closer = append(closer, o.URL)
	}
	switch {
	case d.staysKnown(item.Key, label, o):
	case label.State == frontier.Unknown, label.State == frontier.Excluded, label.State == frontier.Failed && o.IsRetry:
		if !d.admit(item, label, o) {
			return closer
		}
	case label.State == frontier.Queued:
		d.promote(item, label, o)
	default:
		if d.rules.isCloser(o.Hop, label.Hop) {
			label.Hop = o.Hop
			d.queue.Relabel(item, label, uint64(o.source))
			closer = append(closer, o.URL)
		}
		if o.IsNew && !o.IsListed {
			d.totals.InLinksCaptured++
		}
	}
	if o.Referrer != 0 {
		d.queue.wake(d.guard.NoteReferrer(o.URL, o.Referrer)...)
	}
	return closer
}

// admit queues a URL unless a rule keeps it out. One out of scope is forgotten, as most
// of the web is; one in a trap is remembered, so that it is reported once.
func (d *Discovery) admit(item frontier.Item, old frontier.Label, o *offer) bool {
	label := frontier.Label{State: frontier.Queued, Hop: o.Hop, Boosted: o.IsExample || old.Boosted}
	source := o.source
	if old.State != frontier.Unknown && !d.rules.isCloser(o.Hop, old.Hop) {
		label.Hop, source = old.Hop, 0
	}
	if d.rules.checkScope(o.URL, label.Hop, o.Purpose, netip.Addr{}).Rule != "" {
		return false
	}
	score := d.rescore(old, item.Key, o)
	label.Score = score.Pack()
	isKept := old.State == frontier.Excluded && d.guard.Keeps(item.Key)
	hasBetterClaim := o.IsRetry || label.Hop < old.Hop || score.IsSuspect != order.ScoreOf(old).IsSuspect
	if isKept && !hasBetterClaim {
		return false
	}
	if match := d.rules.judge(o.URL, label, o.provenance, false); match.Verdict == trap.Stop {
		label.State = frontier.Excluded
		if old.State != frontier.Excluded {
			d.recordTrap(item, match)
			increment(&d.totals.Skipped, trapRule)
		}
		if label != old {
			d.queue.Relabel(item, label, uint64(source))
		}
		return false
	}

	if isKept {
		d.release(item.Key)
	} else if old.State == frontier.Excluded {
		d.uncountSkip(o.URL)
	}
	if label.Hop == 0 && o.Purpose == journal.Page {
		d.queue.wake(d.guard.NoteSeed(o.URL)...)
	} else if score.IsSuspect && o.IsOnBarren && d.IsNewHost(o.URL.Host()) {
		d.guard.NoteNewHost(o.URL.Host())
	}
	d.totals.InLinksWaiting += inLinksOf(label)
	d.queue.push(item, label, source)
	return true
}

// promote updates a queued URL. It is queued again only if it would then go sooner.
func (d *Discovery) promote(item frontier.Item, old frontier.Label, o *offer) {
	score := d.rescore(old, item.Key, o)
	label := old
	label.Score = score.Pack()
	var source int64
	if d.rules.isCloser(o.Hop, old.Hop) {
		label.Hop, source = o.Hop, o.source
	}
	if label == old {
		return
	}
	d.totals.InLinksWaiting += inLinksOf(label) - inLinksOf(old)
	isSooner := label.Hop != old.Hop || d.queue.band(item.Key, label) < d.queue.band(item.Key, old)
	isCleared := score.IsSuspect != order.ScoreOf(old).IsSuspect
	if isSooner || isCleared {
		d.queue.push(item, label, source)
	} else {
		d.queue.Relabel(item, label, 0)
	}
}

// rescore adds what an offer says of a URL to its score.
func (d *Discovery) rescore(label frontier.Label, key uint64, o *offer) order.Score {
	s := order.ScoreOf(label)
	s.IsSuspect = o.IsSuspect && (s.IsSuspect || label.State == frontier.Unknown)
	switch {
	case o.IsListed:
	case o.IsNew:
		s.InLinks++
	case o.Hop > 0 && o.Hop != AssetHop: // a link that is offered again may not have been counted
		s.InLinks = max(s.InLinks, 1)
	}
	s.Priority = d.queue.order.Rescore(s, order.Link{
		URL: o.URL, Key: key, Features: o.Features, Rank: o.Rank,
		IsSeed: o.Hop == 0, IsExample: o.IsExample, IsNew: o.IsNew, IsExternal: o.Referrer != 0, Salt: uint64(o.source),
	})
	return s
}

// route hands an offer to the router if its URL is remote from the page that led to it,
// and reports whether it is.
func (d *Discovery) route(o *offer, via parser.URL) bool {
	if !d.router.IsRemote(via.Host(), o.URL.Host()) {
		return false
	}
	d.rules.noteOutside(o)
	if d.rules.checkScope(o.URL, o.Hop, o.Purpose, netip.Addr{}).Rule == "" {
		d.router.SendOffer(journal.Offer{
			URL: o.URL, Via: via, Hop: o.Hop, Provenance: o.pack(),
			IsRetry: o.IsRetry, IsNew: o.IsNew, Rank: float32(o.Rank), Referrer: uint8(o.Referrer), SeedSet: d.totals.SeedSet,
		})
	}
	return true
}

// makeDue queues a page for another visit, unless it is waiting already.
func (d *Discovery) makeDue(page *pages.Page, band uint8) {
	item := d.rules.item(page.URL, provenance{Purpose: page.Purpose, Chain: page.Chain})
	item.Band = firstBand + min(band, order.Bands)
	label := d.queue.Label(item.Key)
	if label.State != frontier.Done && label.State != frontier.Failed {
		return
	}
	label.State = frontier.Due
	if d.queue.Push(item, label, 0) {
		d.queue.wake(page.URL.Host())
	}
}
