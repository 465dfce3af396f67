package ledger

import (
	"net/netip"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/scope"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// AssetHop labels what is fetched only so that a page can be replayed. It lies
	// beyond every hop limit, so such a document's own anchors lead nowhere, and it
	// falls like any other label if a link to the same URL turns up.
	AssetHop = 255
	// lastHop stands for itself and all further hops.
	lastHop = AssetHop - 1
	// maxChain is the most steps in a row that cost no hop: redirects, imports, nested sitemaps.
	maxChain = 10
)

// offer proposes a URL at some distance from the seeds.
type offer struct {
	note
	url      parser.URL
	hop      uint8
	source   int64 // the entry in which it was found
	mode     offerMode
	pageRank float64 // of a seed, in its release
}

type offerMode uint8

const (
	fresh  offerMode = iota // the link has just been found
	nearer                  // its page turned out to be nearer the seeds
	again                   // the rules have changed: what failed may be tried again
)

// note is what a queued URL remembers of how it was found.
type note struct {
	purpose         journal.Purpose // never Asset, which the hop tells
	chain, fallback uint8
}

func (n note) pack() uint32 { return uint32(n.purpose) | uint32(n.fallback)<<3 | uint32(n.chain)<<6 }

func unpackNote(p uint32) note {
	return note{purpose: journal.Purpose(p & 7), fallback: uint8(p >> 3 & 7), chain: uint8(p >> 6)}
}

func noteOf(v *journal.Visit) note {
	n := note{v.Purpose, v.Chain, v.Fallback}
	if n.purpose == journal.Asset {
		n.purpose = journal.Page
	}
	return n
}

// follow offers the links of the visit in the entry at source.
func (l *Ledger) follow(v *journal.Visit, source int64, mode offerMode) {
	l.spread(l.offerLinks(nil, v, source, mode))
}

// offerAll makes an offer and all that follow from it.
func (l *Ledger) offerAll(o offer) { l.spread(l.offer(nil, o)) }

// spread offers again the stored links of pages whose hop has fallen, breadth first.
// This is what makes a hop the shortest distance, in whatever order pages come.
func (l *Ledger) spread(fallen []parser.URL) {
	for ; len(fallen) > 0; fallen = fallen[1:] {
		if page, ok := l.Page(fallen[0]); ok {
			fallen = l.offerLinks(fallen, l.Visit(page.linksEntry()), page.linksEntry(), nearer)
		}
	}
}

// offerLinks offers a visit's links from its present hop, and appends to fallen the
// visited pages whose hop fell.
func (l *Ledger) offerLinks(fallen []parser.URL, v *journal.Visit, source int64, mode offerMode) []parser.URL {
	hop := l.frontier.Label(l.Key(v.URL)).Hop
	links := v.Links
	if v.URL.Target() == "/" && l.rules.Discovery.Sitemaps { // robots.txt announces its sitemaps on behalf of the home page
		links = append(l.sitemapsOf(v.URL.Origin()), links...)
	}
	for i := range links {
		if o, refusal := l.step(v, hop, &links[i]); refusal.Rule == "" {
			o.source, o.mode = source, mode
			fallen = l.offer(fallen, o)
		}
	}
	return fallen
}

// step turns a link on a document at hop into an offer, or says why it is not followed.
func (l *Ledger) step(from *journal.Visit, hop uint8, link *parser.Link) (offer, scope.Refusal) {
	o := offer{url: link.URL, hop: min(hop, lastHop-1) + 1}
	reach, discovery := o.hop, &l.rules.Discovery // reach is the hop at which following it gains a page
	switch kind := link.Kind; {
	case !link.URL.IsWeb():
		return o, scope.Refusal{Rule: "scheme", Detail: "not http or https"}
	case kind == parser.Redirect:
		o.note, o.hop, reach = noteOf(from), hop, 0
		o.chain, o.fallback = o.chain+1, 0
	case (kind == parser.Embed || kind == parser.Variant) && !l.rules.Scope.Assets:
		return o, scope.Refusal{Rule: "assets", Detail: "an embed"}
	case kind == parser.Embed, kind == parser.Variant:
		if o.hop, reach = AssetHop, 0; hop == AssetHop {
			o.chain = from.Chain + 1
		}
	case kind == parser.Form, kind == parser.Meta, kind == parser.Mention:
		return o, scope.Refusal{Rule: "link-type", Detail: "not navigation"}
	case link.Nofollow:
		return o, scope.Refusal{Rule: "nofollow"}
	case hop == AssetHop:
		return o, scope.Refusal{Rule: "link-type", Detail: "found in an asset"}
	case kind == parser.Sitemap && !discovery.Sitemaps, kind == parser.Feed && !discovery.Feeds:
		return o, scope.Refusal{Rule: "discovery", Detail: "sitemaps or feeds are off"}
	case kind == parser.Sitemap, kind == parser.Feed:
		if o.purpose, o.hop = journal.Sitemap, hop; kind == parser.Feed {
			o.purpose = journal.Feed
		}
		if from.Purpose == journal.Sitemap || from.Purpose == journal.Feed {
			o.chain = from.Chain + 1
		}
	}
	switch {
	case o.chain > maxChain:
		return o, scope.Refusal{Rule: "chain", Detail: "more than 10 redirects or imports in a row"}
	case int(reach) <= l.rules.Scope.MaxHops:
		return o, scope.Refusal{}
	case link.Kind == parser.Frame && l.rules.Scope.Assets: // replay needs it all the same
		o.hop = AssetHop
		return o, scope.Refusal{}
	}
	return o, scope.Refusal{Rule: "max_hops"}
}

// offer keeps the least hop for a known URL and queues one that is new and in scope.
func (l *Ledger) offer(fallen []parser.URL, o offer) []parser.URL {
	item := frontier.Item{URL: o.url, Key: l.Key(o.url), Note: o.pack()}
	label := l.frontier.Label(item.Key)
	isOut := label.State == frontier.Unknown || label.State == frontier.Excluded || label.State == frontier.Failed && o.mode == again
	switch {
	case isOut:
		if label.State != frontier.Unknown && label.Hop <= o.hop {
			o.hop, o.source = label.Hop, 0
		}
		if l.refuse(o.url, o.hop, o.purpose, netip.Addr{}).Rule == "" {
			l.push(item, frontier.Label{State: frontier.Queued, Hop: o.hop, Boosted: label.Boosted}, o.source)
		}
	case o.hop >= label.Hop:
	case label.State == frontier.Queued:
		label.Hop = o.hop
		l.push(item, label, o.source)
	default:
		label.Hop = o.hop
		l.frontier.Relabel(item, label, uint64(o.source))
		return append(fallen, o.url)
	}
	return fallen
}

// refuse applies the operator's rules, both when a URL is offered and when its turn comes.
func (l *Ledger) refuse(u parser.URL, hop uint8, purpose journal.Purpose, addr netip.Addr) scope.Refusal {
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
