package ledger

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Seeds yields every seed that the crawl has been given, in order.
func (l *Ledger) Seeds() iter.Seq[journal.Seed] {
	return func(yield func(journal.Seed) bool) {
		for _, offset := range l.totals.SeedEntries {
			if seeds := l.Entry(offset).Seeds; seeds != nil {
				for _, seed := range seeds.List {
					if !yield(seed) {
						return
					}
				}
			}
		}
	}
}

// IsSeed reports whether u already stands at hop 0.
func (l *Ledger) IsSeed(u parser.URL) bool {
	label := l.frontier.Label(l.Key(u))
	return label.State != frontier.Unknown && label.Hop == 0
}

func (l *Ledger) applySeeds(seeds *journal.Seeds, offset int64, now time.Time) {
	t := &l.totals
	if seeds.Completes != "" {
		t.Sources = append(t.Sources, seeds.Completes)
	}
	if seeds.Release != "" {
		t.Release = seeds.Release
	}
	if len(seeds.List) == 0 {
		return
	}
	s := l.scope()
	t.Seeds += int64(len(seeds.List))
	t.SeedEntries = append(t.SeedEntries, offset)
	for _, seed := range seeds.List {
		s.AddSeed(seed.URL)
	}
	l.offerSeeds(seeds.List, offset, false)
	if s.NeedsSeeds() && t.hasPages() { // links that were out of scope may now be in
		l.reconsider(offset, now)
	}
}

func (l *Ledger) offerSeeds(seeds []journal.Seed, source int64, isRetry bool) {
	for _, seed := range seeds {
		o := offer{URL: seed.URL, source: source, IsRetry: isRetry, Rank: cmp.Or(seed.PageRank, listedRank), note: note{IsExample: seed.IsExample}}
		if seed.Bare {
			o.Fallback = 1
		}
		l.offerAll(o)
	}
}

// fallBack offers the next form of a bare seed whose host could not be reached.
func (l *Ledger) fallBack(v *journal.Visit, source int64) {
	for u, form := v.URL, v.Fallback; ; {
		var ok bool
		u, form, ok = nextForm(u, form)
		if !ok {
			return
		}
		o := offer{URL: u, source: source, IsRetry: true, Rank: rankOf(scoreOf(l.frontier.Label(l.Key(v.URL))).priority), note: note{Fallback: form}}
		if key := l.Key(u); key == l.Key(v.URL) || l.frontier.Label(key).State != frontier.Failed {
			if !l.post(&o, v.URL) { // www. makes another site of a public suffix
				l.offerAll(o)
			}
			return
		}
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
