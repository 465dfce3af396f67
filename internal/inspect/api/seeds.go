package api

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// maxRedirects is one more than the crawl follows.
const maxRedirects = 11

// SeedFate is what became of a seed.
type SeedFate struct {
	URL    parser.URL `json:"url"`
	Rank   int64      `json:"rank,omitempty"`
	Fate   string     `json:"fate"`          // Fetched only if it led to a page that was answered with success
	End    parser.URL `json:"end,omitempty"` // where it led, if elsewhere
	Detail string     `json:"detail,omitempty"`
}

// IsPageless reports whether the seed gave no page, and not merely because its turn has yet to come.
func (f SeedFate) IsPageless() bool { return f.Fate != Fetched && f.Detail != "" }

func (f SeedFate) String() string {
	text := string(f.URL)
	if f.End != "" {
		text += " leads to " + string(f.End)
	}
	if f.Fate == Queued {
		return text + ": " + f.Detail + " (owed)"
	}
	return text + ": " + f.Detail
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
	f, at := SeedFate{URL: seed.URL, Rank: seed.Rank}, l.SeedForm(seed)
	for range maxRedirects {
		f.End = at
		if at == seed.URL {
			f.End = ""
		}
		page, _ := l.Page(at)
		if page.Answered == 0 {
			f.Fate, f.Detail = fateOfUnanswered(l, at, &page)
			return f
		}
		switch v := visitOf(l.Entry(page.Answered)); {
		case v.Redirect.IsWeb():
			at = v.Redirect
			continue
		case v.Status/100 == 2 && (page.Outcome == "" || page.Outcome == failure.Truncated):
			f.Fate, f.Detail = Fetched, v.Title
		default:
			f.Fate, f.Detail = Failed, v.Outcome()
		}
		return f
	}
	f.Fate, f.Detail = Failed, "its redirects do not end"
	return f
}

func fateOfUnanswered(l *ledger.View, u parser.URL, page *pages.Page) (fate, detail string) {
	if refusal := l.SeedRefusal(u); refusal.Rule != "" {
		return KeptOut, DescribeRefusal(refusal)
	}
	if spell := l.Spell(u); spell != nil && !spell.IsHopeless() && page.Outcome == "" {
		return Queued, describeDelay(l, u, spell)
	}
	if len(page.Visits) == 0 {
		return Queued, ""
	}
	last := l.Visit(page.LastVisit())
	switch class := failure.Classify(last); {
	case class.Owner == failure.Ours, page.Outcome == "" && last.Status != 0:
		return Queued, ""
	case last.Rule == failure.Unreachable:
		return Failed, last.Detail
	case class.Owner == failure.Nobody, last.Rule == failure.Disallowed:
		fate = KeptOut
	default:
		fate = Failed
	}
	return fate, visitOf(l.Entry(page.LastVisit())).Outcome()
}
