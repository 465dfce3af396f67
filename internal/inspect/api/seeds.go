package api

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxRedirects is one more than the crawl follows.
const maxRedirects = 11

// SeedFate is what became of a seed.
type SeedFate struct {
	journal.Seed
	Fate   string     // Fetched only if it led to a page that was answered with success
	End    parser.URL // where it led, if elsewhere
	Detail string
}

// SeedFates yields the fate of each seed, following its other forms and its redirects.
func SeedFates(l *ledger.View) iter.Seq[SeedFate] {
	return func(yield func(SeedFate) bool) {
		for seed := range l.Seeds() {
			if !yield(fateOf(l, seed)) {
				return
			}
		}
	}
}

func fateOf(l *ledger.View, seed journal.Seed) SeedFate {
	f, at := SeedFate{Seed: seed}, seed.URL
	for _, form := range ledger.SeedForms(seed) {
		if page, _ := l.Page(form); page.Answered != 0 {
			at = page.URL
			break
		}
	}
	for range maxRedirects {
		f.End = at
		if at == seed.URL {
			f.End = ""
		}
		page, _ := l.Page(at)
		if len(page.Visits) == 0 {
			if refusal := l.SeedRefusal(at); refusal.Rule != "" {
				f.Fate, f.Detail = KeptOut, DescribeRefusal(refusal)
			} else {
				f.Fate = Queued
			}
			return f
		}
		switch v := visitOf(l.Entry(page.Visits[len(page.Visits)-1])); {
		case v.Redirect.IsWeb():
			at = v.Redirect
			continue
		case v.Status/100 == 2, v.Status == 304:
			f.Fate, f.Detail = Fetched, v.Title
		case v.Rule != "" && v.Rule != unreachable:
			f.Fate, f.Detail = KeptOut, v.Outcome()
		default:
			f.Fate, f.Detail = Failed, v.Outcome()
		}
		return f
	}
	f.Fate, f.Detail = Failed, "its redirects do not end"
	return f
}

// unreachable is the rule for a host whose robots.txt could not be read, mostly because it is dead.
const unreachable = "robots-unreachable"
