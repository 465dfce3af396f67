package ledger

import (
	"github.com/sidecrawl/sidecrawl/frontier"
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
	lastHop = frontier.ResetHop - 1
	// maxChain is the most steps in a row that cost no hop: redirects, imports, nested sitemaps.
	maxChain = 10
)

// step turns a link on a document at hop into an offer, or says why it is not followed.
func (r *rules) step(from *journal.Visit, hop uint8, link *parser.Link) (offer, scope.Refusal) {
	o := offer{URL: link.URL, Hop: min(hop, lastHop-1) + 1}
	reach := o.Hop // the hop at which following it gains a page
	// An instant refresh is a redirect for as long as the chain may grow, and then the link that it also is.
	isRedirect := link.Kind == parser.Redirect || link.IsInstant && !link.Nofollow && from.Chain < maxChain
	switch kind := link.Kind; {
	case r.isUnreached(hop):
		return o, seedRemoved()
	case !link.URL.IsWeb():
		return o, scope.Refusal{Rule: "scheme", Detail: "not http or https"}
	case isRedirect:
		o.provenance = provenanceOf(from)
		o.Chain++
		o.Fallback = 0
		o.Hop, reach = hop, 0
	case (kind == parser.Embed || kind == parser.Variant) && !r.Scope.Assets:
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
	case kind == parser.Sitemap && !r.Discovery.Sitemaps, kind == parser.Feed && !r.Discovery.Feeds:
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
	o.Outside = r.outsideAfter(from.URL, link.Kind)
	switch {
	case o.Chain > maxChain:
		return o, scope.Refusal{Rule: "chain", Detail: "more than 10 redirects or imports in a row"}
	case int(reach) <= r.Scope.MaxHops:
		return o, scope.Refusal{}
	case link.Kind == parser.Frame && r.Scope.Assets: // replay needs it all the same
		o.Hop = AssetHop
		return o, scope.Refusal{}
	}
	return o, scope.Refusal{Rule: "max_hops"}
}
