package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
)

// Quality is how good a crawl is so far. The shares run from 0 to 1.
type Quality struct {
	Fates
	// Coverage is the share of the URLs known that are answered or have failed for good.
	// What is owed, guarded or given up is missing.
	Coverage float64 `json:"coverage"`
	// Importance is that share again, with each URL weighed by the links to it.
	Importance float64 `json:"importance_captured"`
	// Freshness is the expected share of pages that are still as they were last seen.
	Freshness float64 `json:"freshness"`
	// Harvest is the share of pages that the crawl itself scores as on its topic. It is nil if there is none.
	Harvest        *float64            `json:"harvest_rate,omitempty"`
	Keywords       []string            `json:"drawn_keywords,omitempty"` // from the example pages
	NearDuplicates int64               `json:"near_duplicates"`
	WithdrawnMarks int64               `json:"withdrawn_marks"` // of pages that were near-duplicates until more of their site was seen
	Traps          int64               `json:"traps"`
	Mirrors        int64               `json:"mirrors"`
	Refresh        *refresh.PassReport `json:"refresh,omitempty"` // the latest pass
}

// Quality is worked out from totals, so it is cheap at any size.
func (w *View) Quality(now time.Time) Quality {
	t := w.Whole(now)
	share := func(part, whole int64) float64 { return min(max(float64(part)/float64(max(whole, 1)), 0), 1) }
	fates := fatesOf(&t)
	q := Quality{
		Fates: fates, Coverage: share(fates.coverage()), Importance: share(t.InLinksCaptured, t.InLinksCaptured+t.InLinksWaiting),
		Freshness: t.Freshness.Share(now), NearDuplicates: t.NearDuplicates, WithdrawnMarks: t.WithdrawnMarks,
		Traps: t.Traps, Mirrors: t.Mirrors,
	}
	if t.InLinksCaptured+t.InLinksWaiting == 0 {
		q.Importance = q.Coverage
	}
	if w.learner.IsFocused() {
		q.Harvest = new(share(t.OnTopic, t.Scored))
		for _, keyword := range w.learner.Extracted() {
			q.Keywords = append(q.Keywords, keyword.Word)
		}
	}
	if t.Pass.Number > 0 {
		q.Refresh = new(t.Pass)
	}
	return q
}
