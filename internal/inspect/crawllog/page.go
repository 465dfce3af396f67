package crawllog

import (
	"cmp"
	"net/http"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// pageReader makes pages of leads, all but their sites' opt-outs. It changes nothing in the log.
type pageReader struct {
	*Log
	entries *journal.Cursor
}

// Do gives nil for a page that the filter drops, or that another worker visited. It is part of [ordered.Worker].
func (r *pageReader) Do(batch []lead) (pages []*Page, err error) {
	pages = make([]*Page, len(batch))
	for i := range batch {
		if pages[i], err = r.page(&batch[i]); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

func (r *pageReader) page(l *lead) (*Page, error) {
	e, err := r.entries.At(l.entry)
	if err != nil || e.Visit == nil {
		return nil, err
	}
	p := &Page{Row: rowOf(e.Visit), Visit: e.Visit, Entry: l.entry}
	if p.Time.IsZero() { // no request was made
		p.Time = e.Time.UTC()
	}
	r.place(p, l)
	if err := r.markNear(p, l.near); err != nil || !r.options.passes(p) {
		return nil, err
	}
	p.Blocked = r.blocks.Covers(p.URL, p.Visit.Addr)
	if l.last == 0 {
		return p, nil
	}
	last, err := r.Visit(l.last)
	if err == nil && last.Status == http.StatusNotModified {
		p.Confirmed = last
	}
	return p, err
}

// place says where a page lies from the seeds.
func (r *pageReader) place(p *Page, l *lead) {
	hop := p.Visit.Hop
	if l.source != 0 {
		hop = l.hop
	}
	if hop != ledger.AssetHop {
		p.Hop = new(int64(hop))
	}
	if !r.options.WithoutSources {
		p.Via = cmp.Or(l.via, wayWithoutLink(p.Visit))
		p.FoundOn = l.url
	}
}

func (r *pageReader) markNear(p *Page, entry int64) error {
	if entry == 0 || p.Duplicate == Exact {
		return nil
	}
	original, err := r.Visit(entry)
	if err != nil {
		return err
	}
	if p.Visit.Text == original.Text || !shingle.Sketch(p.Visit.Sketch).Refutes(original.Sketch) {
		p.Duplicate = Near
		p.DuplicateOf = original.URL
	}
	return nil
}
