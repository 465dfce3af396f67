package ledger

import (
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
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
	// linksAhead is how many links' labels are fetched from memory together.
	linksAhead = 32
)

// occasion is why a page's links are being offered.
type occasion uint8

const (
	firstAnswer occasion = iota
	repeat               // it was revisited, or turned out to be nearer the seeds
	newRules             // what failed may be tried again
)

// follow offers the links of the visit in the entry at source.
func (l *Ledger) follow(v *journal.Visit, source int64, why occasion) {
	l.spread(l.offerLinks(nil, v, source, why))
}

// spread offers again the stored links of pages whose hop has fallen, breadth first.
// This is what makes a hop the shortest distance, in whatever order pages come.
func (l *Ledger) spread(fallen []parser.URL) {
	for ; len(fallen) > 0; fallen = fallen[1:] {
		if page, ok := l.Page(fallen[0]); ok {
			fallen = l.offerLinks(fallen, l.Visit(page.linksEntry()), page.linksEntry(), repeat)
		}
	}
}

// offerLinks offers a visit's links from its present hop, and appends to fallen the
// visited pages whose hop fell.
func (l *Ledger) offerLinks(fallen []parser.URL, v *journal.Visit, source int64, why occasion) []parser.URL {
	label := l.frontier.Label(l.Key(v.URL))
	host := v.URL.Host()
	links := v.Links
	if v.URL.Target() == "/" && l.rules.Discovery.Sitemaps { // robots.txt announces its sitemaps on behalf of the home page
		links = append(l.sitemapsOf(v.URL.Origin()), links...)
	}
	site, own := l.siteOf(host), scoreOf(label)
	_, isRedirect := v.Redirect()
	isBarren := v.IsBarren || isRedirect && own.isSuspect
	rank := l.rankPerLink(v, own)
	for i := range links {
		if i%linksAhead == 0 {
			l.prefetch(links[i:min(i+linksAhead, len(links))])
		}
		link := &links[i]
		o, refusal := l.step(v, label.Hop, link)
		if refusal.Rule != "" {
			continue
		}
		o.source = source
		o.IsRetry = why == newRules
		o.IsVote = why == firstAnswer && o.Hop != AssetHop
		o.Rank = rank
		o.Cue = cue(v, i-(len(links)-len(v.Links)), link)
		if to := link.URL.Host(); to == host || l.siteOf(to) == site {
			o.IsSuspect = isBarren
		} else {
			if o.IsVote {
				o.From = xxh3.HashString(site)
			}
			if l.post(&o, v.URL) {
				continue
			}
		}
		fallen = l.offer(fallen, &o)
	}
	return fallen
}

func (l *Ledger) prefetch(links []parser.Link) {
	var keys [linksAhead]uint64
	for i := range links {
		keys[i] = xxh3.HashString(string(links[i].URL)) // which is the key of nearly every URL
	}
	l.frontier.Prefetch(keys[:len(links)])
}

// rankPerLink is what each of a page's links inherits under the pagerank order.
func (l *Ledger) rankPerLink(v *journal.Visit, own score) float64 {
	if l.rules.Discovery.Order != "pagerank" {
		return 0
	}
	if _, ok := v.Redirect(); ok {
		return rankOf(own.priority)
	}
	shares := 0
	for _, link := range v.Links {
		if link.Kind == parser.Anchor || link.Kind == parser.Listed {
			shares++
		}
	}
	return damping * rankOf(own.priority) / float64(max(shares, 1))
}

// step turns a link on a document at hop into an offer, or says why it is not followed.
func (l *Ledger) step(from *journal.Visit, hop uint8, link *parser.Link) (offer, scope.Refusal) {
	o := offer{URL: link.URL, Hop: min(hop, lastHop-1) + 1}
	reach, discovery := o.Hop, &l.rules.Discovery // reach is the hop at which following it gains a page
	switch kind := link.Kind; {
	case !link.URL.IsWeb():
		return o, scope.Refusal{Rule: "scheme", Detail: "not http or https"}
	case kind == parser.Redirect:
		o.note = noteOf(from)
		o.Hop = hop
		reach = 0
		o.Chain, o.Fallback = o.Chain+1, 0
	case (kind == parser.Embed || kind == parser.Variant) && !l.rules.Scope.Assets:
		return o, scope.Refusal{Rule: "assets", Detail: "an embed"}
	case kind == parser.Embed, kind == parser.Variant:
		o.Hop, reach = AssetHop, 0
		if hop == AssetHop {
			o.Chain = from.Chain + 1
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
		o.Purpose, o.Hop = journal.Sitemap, hop
		if kind == parser.Feed {
			o.Purpose = journal.Feed
		}
		if from.Purpose == journal.Sitemap || from.Purpose == journal.Feed {
			o.Chain = from.Chain + 1
		}
	}
	switch {
	case o.Chain > maxChain:
		return o, scope.Refusal{Rule: "chain", Detail: "more than 10 redirects or imports in a row"}
	case int(reach) <= l.rules.Scope.MaxHops:
		return o, scope.Refusal{}
	case link.Kind == parser.Frame && l.rules.Scope.Assets: // replay needs it all the same
		o.Hop = AssetHop
		return o, scope.Refusal{}
	}
	return o, scope.Refusal{Rule: "max_hops"}
}
