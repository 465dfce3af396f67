package revisit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// order returns what a revisit is worth. The orders by importance weigh it by age, or
// one budget after another would go to the same pages.
func order(l *ledger.View, q Query) func(*pages.Page) float64 {
	age := func(page *pages.Page) time.Duration { return max(q.Now.Sub(page.Tried), time.Millisecond) }
	byWeight := func(weight func(key uint64) float64) func(*pages.Page) float64 {
		return func(page *pages.Page) float64 { return weight(l.Key(page.URL)) * age(page).Seconds() }
	}
	switch c := l.Config(); c.Refresh.Order {
	case "random":
		return func(page *pages.Page) float64 {
			return float64(xxh3.HashString(fmt.Sprint(c.Discovery.RandomSeed, q.Pass, page.URL)))
		}
	case "age":
		return func(page *pages.Page) float64 { return age(page).Seconds() }
	case "pagerank":
		return byWeight(pageRank(l))
	case "feedback":
		return byWeight(feedback(l, q.Feedback))
	}
	mix := change.Fit(sampleHistories(l))
	return func(page *pages.Page) float64 {
		switch {
		case page.IsHinted:
			return math.MaxFloat64
		case page.Answered == 0 || page.IsDisallowed: // there is no copy to keep fresh
			return 0
		}
		return mix.Gain(&page.History, age(page))
	}
}

// sampleHistories draws an even sample of the histories of answered pages.
func sampleHistories(l *ledger.View) (sample []change.History) {
	const size = 5000
	random, seen := rand.New(rand.NewPCG(0, 0)), 0
	for page := range l.Pages("") {
		if page.Answered == 0 {
			continue
		}
		seen++
		if seen <= size {
			sample = append(sample, page.History)
		} else if i := random.IntN(seen); i < size {
			sample[i] = page.History
		}
	}
	return sample
}

// feedback gives a page that the file does not list a hundredth of the least weight in it.
func feedback(l *ledger.View, listed []textfile.Weighted[journal.Seed]) func(uint64) float64 {
	weights, least := map[uint64]float64{}, 1.0
	for _, row := range listed {
		for _, u := range ledger.SeedForms(row.Value) {
			weights[l.Key(u)] += row.Weight
		}
		if row.Weight > 0 {
			least = min(least, row.Weight)
		}
	}
	return func(key uint64) float64 { return max(weights[key], least/100) }
}
