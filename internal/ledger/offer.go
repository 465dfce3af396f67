package ledger

import (
	"net/netip"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// offer proposes a URL at some distance from the seeds.
type offer struct {
	note
	URL       parser.URL
	Hop       uint8
	IsRetry   bool // even if the URL has failed
	IsVote    bool // the link is being counted for the first time
	IsSuspect bool // it is on a barren page of the same site
	Rank      float64
	From      uint64 // the hash of the linking site, if that is another

	source int64 // the entry in which it was found
}

// note is what a queued URL remembers of how it was found.
type note struct {
	Purpose   journal.Purpose // never Asset, which the hop tells
	Chain     uint8
	Fallback  uint8
	Cue       focus.Cue
	IsExample bool
}

func (n note) pack() uint32 {
	packed := uint32(n.Purpose) | uint32(n.Fallback)<<3 | uint32(n.Chain)<<6 | uint32(n.Cue)<<10
	if n.IsExample {
		packed |= 1 << 17
	}
	return packed
}

func unpackNote(p uint32) note {
	return note{Purpose: journal.Purpose(p & 7), Fallback: uint8(p >> 3 & 7), Chain: uint8(p >> 6 & 15), Cue: focus.Cue(p >> 10 & 127), IsExample: p>>17 != 0}
}

func noteOf(v *journal.Visit) note {
	n := note{v.Purpose, v.Chain, v.Fallback, focus.Cue(v.Cue), v.IsExample}
	if n.Purpose == journal.Asset {
		n.Purpose = journal.Page
	}
	return n
}

// offerAll makes an offer and all that follow from it.
func (l *Ledger) offerAll(o offer) { l.spread(l.offer(nil, &o)) }

// offer keeps the least hop for a known URL and queues one that is new and in scope. It
// appends the URL to fallen if it has been visited and its hop fell.
func (l *Ledger) offer(fallen []parser.URL, o *offer) []parser.URL {
	item := frontier.Item{URL: o.URL, Key: l.Key(o.URL), Note: o.pack()}
	label := l.frontier.Label(item.Key)
	switch {
	case label.State == frontier.Unknown, label.State == frontier.Excluded, label.State == frontier.Failed && o.IsRetry:
		if !l.admit(item, label, o) {
			return fallen
		}
	case label.State == frontier.Queued:
		l.promote(item, label, o)
	case o.Hop < label.Hop:
		label.Hop, fallen = o.Hop, append(fallen, o.URL)
		l.frontier.Relabel(item, label, uint64(o.source))
		fallthrough
	default:
		if o.IsVote {
			l.totals.VotesCaptured++
		}
	}
	if o.From != 0 {
		l.support(o.URL, o.From)
	}
	return fallen
}

// admit queues a URL unless a rule keeps it out. One out of scope is forgotten, as most
// of the web is; one in a trap is remembered, so that it is reported once.
func (l *Ledger) admit(item frontier.Item, old frontier.Label, o *offer) bool {
	label := frontier.Label{State: frontier.Queued, Hop: o.Hop, Boosted: o.IsExample}
	source := o.source
	if old.State != frontier.Unknown && old.Hop <= o.Hop {
		label.Hop, source = old.Hop, 0
	}
	if l.checkScope(o.URL, label.Hop, o.Purpose, netip.Addr{}).Rule != "" {
		return false
	}
	s := l.rescore(old, item.Key, o)
	label.Score = s.pack()
	if snare := l.judge(o.URL, label); snare.verdict == trap.Stop {
		label.State = frontier.Excluded
		if old.State != frontier.Excluded {
			l.report(o.URL, snare)
			increment(&l.totals.Skipped, trapRule)
		}
		if label != old {
			l.frontier.Relabel(item, label, uint64(source))
		}
		return false
	}

	host := o.URL.Host()
	if label.Hop == 0 && o.Purpose == journal.Page {
		l.seedSites.Add(xxh3.HashString(l.siteOf(host)))
		l.release(l.siteOf(host))
	} else if s.isSuspect && l.isNewHost(host) {
		l.sites.Edit(l.siteOf(host)).Sprouts++
	}
	l.totals.VotesWaiting += int64(s.inDegree)
	l.push(item, label, source)
	return true
}

// promote updates a queued URL. It is queued again only if it would then go sooner.
func (l *Ledger) promote(item frontier.Item, old frontier.Label, o *offer) {
	label := old
	source := int64(0)
	s := l.rescore(old, item.Key, o)
	label.Score = s.pack()
	if o.Hop < old.Hop {
		label.Hop, source = o.Hop, o.source
	}
	l.totals.VotesWaiting += int64(s.inDegree) - int64(scoreOf(old).inDegree)
	switch {
	case label == old:
	case label.Hop < old.Hop || l.band(item, label) < l.band(item, old) || s.isSuspect != scoreOf(old).isSuspect:
		l.push(item, label, source)
	default:
		l.frontier.Relabel(item, label, 0)
	}
}

// refuse applies every rule but robots.txt to a URL. It changes nothing.
func (l *Ledger) refuse(u parser.URL, label frontier.Label, purpose journal.Purpose, addr netip.Addr) scope.Refusal {
	if refusal := l.checkScope(u, label.Hop, purpose, addr); refusal.Rule != "" {
		return refusal
	}
	if label.State == frontier.Queued && label.Hop != AssetHop && l.isOverBudget(u) {
		return l.refusalOf(u, snare{trap.Stop, budgetRule, trap.WholeSite})
	}
	return l.refusalOf(u, l.judge(u, label))
}

// checkScope applies the operator's rules, both when a URL is offered and when its turn comes.
func (l *Ledger) checkScope(u parser.URL, hop uint8, purpose journal.Purpose, addr netip.Addr) scope.Refusal {
	role := scope.Linked
	switch {
	case hop == AssetHop && !l.rules.Scope.Assets:
		return scope.Refusal{Rule: "assets", Detail: "an embed"}
	case hop == AssetHop:
		role = scope.Embedded
	case int(hop) > l.rules.Scope.MaxHops:
		return scope.Refusal{Rule: "max_hops"}
	case purpose == journal.Sitemap, purpose == journal.Feed:
		role = scope.Listing
	case hop == 0:
		role = scope.Seed
	}
	return l.scope().Check(u, role, addr)
}

func (l *Ledger) push(item frontier.Item, label frontier.Label, source int64) {
	item.Band = l.band(item, label)
	if l.frontier.Push(item, label, uint64(source)) {
		l.wake(item.URL.Host())
	}
}
