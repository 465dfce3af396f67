package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func (l *Ledger) applySeeds(seeds *journal.Seeds, offset int64, now time.Time) {
	t := &l.totals
	if seeds.Restarts {
		l.restartSeeds(offset)
	}
	t.Sources = slices.DeleteFunc(t.Sources, func(digest string) bool { return slices.Contains(seeds.Drops, digest) })
	if seeds.Completes != "" && !slices.Contains(t.Sources, seeds.Completes) {
		t.Sources = append(t.Sources, seeds.Completes)
	}
	t.Release = cmp.Or(seeds.Release, t.Release)
	if len(seeds.List) == 0 {
		return
	}
	s := l.rules.scope() // before these seeds are listed, or it would read them back
	t.Seeds += int64(len(seeds.List))
	t.SeedEntries = append(t.SeedEntries, offset)
	for _, seed := range seeds.List {
		s.AddSeed(seed.URL)
	}
	l.discovery.offerSeeds(seeds.List, offset, false)
	if s.NeedsSeeds() && l.hasPages() { // links that were out of scope may now be in
		l.reoffer(offset, now)
	}
}

func (d *Discovery) offerSeeds(seeds []journal.Seed, source int64, isRetry bool) {
	for _, seed := range seeds {
		o := offer{URL: seed.URL, IsRetry: isRetry, Rank: cmp.Or(seed.PageRank, order.UnrankedSeed), source: source}
		o.IsExample = seed.IsExample
		if seed.Bare {
			o.Fallback = 1
		}
		d.offerAll(o)
		if seed.Bare && d.totals.SeedSet > 0 {
			d.reachForms(seed)
		}
	}
}
