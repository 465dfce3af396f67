package novelty

import (
	"cmp"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// provenance is a URL's least hop, and how it was found there.
type provenance struct {
	hop     uint8
	listing journal.Purpose // Sitemap or Feed, if it was found in one
}

func (p provenance) isAsset() bool { return p.hop == ledger.AssetHop }

func (p provenance) way() Way {
	switch {
	case p.hop == 0:
		return Seed
	case p.listing == journal.Sitemap:
		return Sitemap
	case p.listing == journal.Feed:
		return Feed
	}
	return Link
}

// provenances finds those of a crawl's documents. A visit tells only the hop at which it
// was requested, so they come from the inventory, which has the entry that each URL was found in.
type provenances struct {
	finds     map[uint64]find           // by the crawl's key
	keys      map[parser.URL]uint64     // of the few URLs whose key is not their hash
	listings  map[int64]journal.Purpose // by entry
	redirects map[int64]uint64          // the key of the URL that redirected, by entry
}

type find struct {
	entry int64 // 0 if none is known
	hop   uint8
}

func newProvenances() *provenances {
	return &provenances{map[uint64]find{}, map[parser.URL]uint64{}, map[int64]journal.Purpose{}, map[int64]uint64{}}
}

func (p *provenances) add(part *ledger.Inventory) {
	for _, page := range part.Pages {
		p.finds[page.Key] = find{}
		if page.Key != xxh3.HashString(string(page.URL)) {
			p.keys[page.URL] = page.Key
		}
	}
	for _, found := range part.Finds {
		if best, isPage := p.finds[found.Key]; isPage && (best.entry == 0 || found.Hop < best.hop) {
			p.finds[found.Key] = find{int64(found.Source), found.Hop}
		}
	}
}

func (p *provenances) key(u parser.URL) uint64 {
	return cmp.Or(p.keys[u], xxh3.HashString(string(u)))
}

// note takes in the visit of an entry, in which others may have been found.
func (p *provenances) note(v *journal.Visit, entry int64) {
	switch {
	case v.Purpose == journal.Robots || !v.SetsLinks():
	case v.Status/100 == 3:
		p.redirects[entry] = p.key(v.URL)
	case v.Purpose == journal.Sitemap || v.Purpose == journal.Feed:
		p.listings[entry] = v.Purpose
	case strings.HasSuffix(v.MediaType, "/rss+xml") || strings.HasSuffix(v.MediaType, "/atom+xml"): // a seed, or linked like a page
		p.listings[entry] = journal.Feed
	case strings.HasSuffix(v.MediaType, "/xml") || strings.HasSuffix(v.MediaType, "gzip"):
		p.listings[entry] = journal.Sitemap
	}
}

// of returns the provenance of a URL that was requested at a hop.
func (p *provenances) of(u parser.URL, hop uint8) provenance {
	const mostRedirects = 20 // more than a crawl follows
	found := p.finds[p.key(u)]
	if found.entry != 0 {
		hop = min(hop, found.hop)
	}
	for range mostRedirects {
		from, isRedirect := p.redirects[found.entry]
		if !isRedirect {
			break
		}
		found = p.finds[from]
	}
	return provenance{hop, p.listings[found.entry]}
}
