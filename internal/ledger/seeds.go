package ledger

import (
	"cmp"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func (l *Ledger) applySeeds(seeds *journal.Seeds, offset int64, now time.Time) {
	t := &l.totals
	if seeds.Completes != "" {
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
	}
}

// fallBack offers the next form of a bare seed whose host could not be reached.
func (d *Discovery) fallBack(v *journal.Visit, source int64) {
	rank := d.queue.order.Describe(order.ScoreOf(d.labelOf(v.URL)).Priority).Rank
	for u, form, ok := nextForm(v.URL, v.Fallback); ok; u, form, ok = nextForm(u, form) {
		hasFailedBefore := d.rules.key(u) != d.rules.key(v.URL) && d.labelOf(u).State == frontier.Failed
		if hasFailedBefore {
			continue
		}
		o := offer{provenance: provenance{Fallback: form}, URL: u, IsRetry: true, Rank: rank, source: source}
		if !d.route(&o, v.URL) { // www. makes another site of a public suffix
			d.offerAll(o)
		}
		return
	}
}

// nextForm goes through a bare seed's forms: https, http, and both again with www.,
// which older releases strip from their names.
func nextForm(u parser.URL, form uint8) (parser.URL, uint8, bool) {
	rest := u.Authority() + u.Target()
	switch {
	case form == 1 || form == 3:
		return parser.URL("http://" + rest), form + 1, true
	case form == 2 && !strings.HasPrefix(rest, "www."):
		www, err := parser.ParseURL("https://www." + rest) // fails for an IP address
		return www, form + 1, err == nil
	}
	return "", 0, false
}

// SeedForms returns the URLs under which a seed may have been tried, in order.
func SeedForms(seed journal.Seed) []parser.URL {
	forms := []parser.URL{seed.URL}
	for u, form, ok := nextForm(seed.URL, 1); ok && seed.Bare; u, form, ok = nextForm(u, form) {
		forms = append(forms, u)
	}
	return forms
}
