package ledger

import (
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// provenance is what a queued URL remembers of how it was found.
type provenance struct {
	Purpose    journal.Purpose // never Asset, which the hop tells
	Chain      uint8
	Fallback   uint8
	Features   focus.Features
	IsExample  bool
	IsOnBarren bool  // it was found on a page of its site that had nothing new
	IsListed   bool  // by a sitemap or feed, which is no link
	Outside    uint8 // the links that lead to it from within the scope, should it lie outside; 0 if too many
}

func provenanceOf(v *journal.Visit) provenance {
	p := provenance{Purpose: v.Purpose, Chain: v.Chain, Fallback: v.Fallback, Features: focus.Features(v.Features), IsExample: v.IsExample}
	p.IsOnBarren = v.IsOnBarren
	if p.Purpose == journal.Asset {
		p.Purpose = journal.Page
	}
	return p
}

// visit returns what is known beforehand of a visit to u at a hop.
func (p provenance) visit(u parser.URL, hop uint8) journal.Visit {
	v := journal.Visit{URL: u, Purpose: p.Purpose, Hop: hop, Chain: p.Chain, Fallback: p.Fallback, Features: uint8(p.Features), IsExample: p.IsExample}
	v.IsOnBarren = p.IsOnBarren
	if hop == AssetHop {
		v.Purpose = journal.Asset
	}
	return v
}

func (p provenance) pack() uint32 {
	packed := uint32(p.Purpose) | uint32(p.Fallback)<<3 | uint32(p.Chain)<<6 | uint32(p.Features)<<10 | uint32(p.Outside)<<28
	if p.IsExample {
		packed |= 1 << 17
	}
	if p.IsListed {
		packed |= 1 << 26
	}
	if p.IsOnBarren {
		packed |= 1 << 27
	}
	return packed
}

func unpackProvenance(packed uint32) provenance {
	return provenance{
		Purpose:    journal.Purpose(packed & 7),
		Fallback:   uint8(packed >> 3 & 7),
		Chain:      uint8(packed >> 6 & 15),
		Features:   focus.Features(packed >> 10 & 127),
		Outside:    uint8(packed >> 28 & 7),
		IsExample:  packed>>17&1 != 0,
		IsOnBarren: packed>>27&1 != 0,
		IsListed:   packed>>26&1 != 0,
	}
}
