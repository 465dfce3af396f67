package crawllog

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// keyBits is the size of the sieve that spares the sort most finds of URLs not yet tried.
	keyBits = 1 << 26
	// lookupBatch is how many URLs are looked up together. The inventory has a host's together.
	lookupBatch = 50_000
)

// intake takes in a crawl's inventory, and sorts its pages and their finds by key.
type intake struct {
	filter *Filter
	sites  *sites
	byKey  *leads
	// unasked are the pages that wait to be looked up in other crawls, in the inventory's order.
	unasked *leads
	keys    []uint64 // a bit for each page's key, shared by some
	finds   uint32
	pages   int64
}

func (in *intake) add(part *ledger.Inventory) {
	for _, p := range part.Pages {
		if !in.filter.mayPass(p.URL) {
			continue
		}
		in.pages++
		in.keys[p.Key%keyBits/64] |= 1 << (p.Key % 64)
		l := lead{urlHash: xxh3.HashString(string(p.URL)), entry: p.Entry, last: p.Later, near: p.NearDuplicateOf}
		if in.filter.NewAgainst == nil {
			in.byKey.add(p.Key, 0, &l)
			continue
		}
		l.key = p.Key
		l.url = p.URL
		in.unasked.add(uint64(in.pages), 0, &l)
	}
	for _, find := range part.Finds {
		if in.keys[find.Key%keyBits/64]&(1<<(find.Key%64)) != 0 {
			in.finds++
			in.byKey.add(find.Key, math.MaxUint32-in.finds, &lead{source: int64(find.Source), hop: find.Hop})
		}
	}
	for _, origin := range part.Origins {
		in.sites.add(origin)
	}
}

// keepNew looks the waiting pages up, and lets those go on that no source holds. That may
// take minutes, so it comes after the inventory, during which no crawl can start.
func (in *intake) keepNew(ctx context.Context, log io.Writer) error {
	bar := progress.Count(log, "Looking up URLs", in.pages)
	defer bar.Close()
	var batch []lead
	ask := func() error {
		urls := make([]parser.URL, len(batch))
		for i := range batch {
			urls[i] = batch[i].url
		}
		holders, err := in.filter.NewAgainst.Holders(ctx, urls)
		for i, holder := range holders {
			if holder != "" {
				in.pages--
				continue
			}
			batch[i].url = ""
			in.byKey.add(batch[i].key, 0, &batch[i])
		}
		bar.Add(int64(len(batch)))
		batch = batch[:0]
		return err
	}
	for _, l := range in.unasked.sorted() {
		batch = append(batch, l)
		if len(batch) < lookupBatch {
			continue
		}
		if err := ask(); err != nil {
			return err
		}
	}
	return errors.Join(ask(), in.unasked.Err())
}

// withSources yields each page with its latest find, which sorts next to it. That has the least hop
// from the present seeds, where an earlier one may have come from a seed since removed.
func (in *intake) withSources() iter.Seq[lead] {
	return func(yield func(lead) bool) {
		var page lead
		var pageKey uint64
		for key, l := range in.byKey.sorted() {
			switch {
			case l.entry != 0:
				if page.entry != 0 && !yield(page) {
					return
				}
				page, pageKey = l, key
			case key == pageKey && page.source == 0:
				page.source = l.source
				page.hop = l.hop
			}
		}
		if page.entry != 0 {
			yield(page)
		}
	}
}
