package crawllog

import (
	"context"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/ordered"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// nameSources reads the sources in the journal's order, for how and where their pages were found.
func nameSources(ctx context.Context, file *journal.File, bySource, byEntry *leads) error {
	newReader := func() *sourceReader { return &sourceReader{entries: file.Cursor()} }
	for batch, err := range ordered.Map(bySource.batches(ctx), batchesAhead, newReader) {
		if err != nil {
			return err
		}
		for i := range batch {
			byEntry.add(uint64(batch[i].entry), 0, &batch[i])
		}
	}
	return nil
}

type sourceReader struct {
	entries *journal.Cursor
	last    source
}

// Do fills in a batch, and is part of [ordered.Worker].
func (r *sourceReader) Do(batch []lead) ([]lead, error) {
	for i := range batch {
		l := &batch[i]
		if l.source != r.last.offset {
			e, err := r.entries.At(l.source)
			if err != nil {
				return nil, err
			}
			r.last.read(&e, l.source)
		}
		l.via, l.url = r.last.wayTo(l)
	}
	return batch, nil
}

// source is an entry in which URLs were found.
type source struct {
	offset int64
	isSeed bool
	page   parser.URL
	links  []parser.Link
	offers []journal.Offer // from another worker
	hashes []uint64        // of the URLs of either
}

func (s *source) read(e *journal.Entry, offset int64) {
	*s = source{offset: offset, isSeed: e.Seeds != nil, hashes: s.hashes[:0]}
	if v := e.AnyVisit(); v != nil {
		s.page = v.URL
		s.links = v.Links
	} else if e.Delivery != nil {
		s.offers = e.Delivery.Offers
	}
	for i := range s.links {
		s.hashes = append(s.hashes, xxh3.HashString(string(s.links[i].URL)))
	}
	for i := range s.offers {
		s.hashes = append(s.hashes, xxh3.HashString(string(s.offers[i].URL)))
	}
}

// wayTo returns the kind of link that was followed to a page, if the source has one in the page's spelling.
func (s *source) wayTo(page *lead) (via string, foundOn parser.URL) {
	if s.isSeed {
		return "seed", ""
	}
	for i, hash := range s.hashes {
		switch {
		case hash != page.urlHash:
		case s.offers != nil:
			return "", s.offers[i].Via
		case leadsToHop(&s.links[i], page.hop):
			return s.links[i].Kind.String(), s.page
		}
	}
	return "", s.page
}

// leadsToHop tells the link that was followed from others to the same URL.
func leadsToHop(link *parser.Link, hop uint8) bool {
	switch link.Kind {
	case parser.Form, parser.Meta, parser.Mention:
		return false
	case parser.Embed, parser.Variant:
		return hop == ledger.AssetHop
	}
	return !link.Nofollow
}

// wayWithoutLink says how a URL was found whose source has no link to it.
func wayWithoutLink(v *journal.Visit) string {
	switch {
	case v.Fallback > 0:
		return "fallback"
	case v.Purpose == journal.Sitemap: // robots.txt announces it on behalf of the home page
		return parser.Sitemap.String()
	}
	return "link"
}
