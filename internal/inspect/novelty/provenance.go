package novelty

import (
	"errors"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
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
// was requested, so they come from the frontier, which has the entry that each URL was found in.
type provenances struct {
	ledger *ledger.Ledger // nil if it cannot be had, as caveat then says
	caveat string

	listings  map[int64]journal.Purpose // by entry
	redirects map[int64]uint64          // the id of the URL that redirected, by entry
	byID      map[uint64]provenance
}

func openProvenances(dir folder.Dir) (*provenances, error) {
	p := &provenances{listings: map[int64]journal.Purpose{}, redirects: map[int64]uint64{}, byID: map[uint64]provenance{}}
	if dir.IsImported() {
		p.caveat = "The folder was made by graph build, which does not know hops or how pages were found."
		return p, nil
	}
	var err error
	p.ledger, err = ledger.OpenReadOnly(dir, sharded.New)
	if errors.Is(err, store.ErrLocked) {
		p.caveat = "The crawl is running, so hops are those at which pages were requested, and how they were found is left out."
		return p, nil
	}
	return p, err
}

// note takes in the visit of an entry, and returns the id of its URL.
func (p *provenances) note(v *journal.Visit, entry int64) (id uint64) {
	if p.ledger == nil || v.Purpose == journal.Robots || v.Status == 0 {
		return 0
	}
	id = p.ledger.View.Key(v.URL)
	p.byID[id] = provenance{hop: v.Hop}
	switch {
	case v.Status/100 == 3 && v.SetsLinks():
		p.redirects[entry] = id
	case v.Purpose == journal.Sitemap || v.Purpose == journal.Feed:
		p.listings[entry] = v.Purpose
	case strings.HasSuffix(v.MediaType, "/rss+xml") || strings.HasSuffix(v.MediaType, "/atom+xml"): // a seed, or linked like a page
		p.listings[entry] = journal.Feed
	case strings.HasSuffix(v.MediaType, "/xml") || strings.HasSuffix(v.MediaType, "gzip"):
		p.listings[entry] = journal.Sitemap
	}
	return id
}

// finish looks up the visits noted, and closes the ledger, so that a crawl can start during the lookups.
func (p *provenances) finish() error {
	if p.ledger == nil {
		return nil
	}
	for step := range p.ledger.View.Discoveries() {
		if _, ok := p.byID[step.Key]; !ok {
			continue
		}
		found := provenance{step.Label.Hop, p.listings[int64(step.Source)]}
		if from, ok := p.redirects[int64(step.Source)]; ok {
			found.listing = p.byID[from].listing
		}
		p.byID[step.Key] = found
	}
	return errors.Join(p.ledger.Log.Err(), p.ledger.Close())
}

// of returns the provenance of a URL that was requested at a hop.
func (p *provenances) of(id uint64, hop uint8) provenance {
	found, ok := p.byID[id]
	if !ok || found.hop > hop { // its seed may have been taken away since
		found.hop = hop
	}
	return found
}
