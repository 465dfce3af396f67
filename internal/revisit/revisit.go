// Package revisit chooses and orders the pages of a refresh pass.
package revisit

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/change"
	"github.com/sidecrawl/sidecrawl/internal/extsort"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/textfile"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	bands     = 16
	batchSize = 5000
)

// Query says which pages are wanted.
type Query struct {
	Now      time.Time
	All      bool // and not only those that are due
	Most     int  // 0 is no limit
	Pass     int  // varies the random order
	Feedback []textfile.Weighted[journal.Seed]
	Scratch  string                  // a folder to sort in
	Only     func(*ledger.Page) bool // nil lets all through
}

// Batch is pages of one priority band.
type Batch struct {
	Band uint8
	URLs []parser.URL // valid until the next batch
}

// Choose yields the wanted pages, best first by the crawl's refresh order.
func Choose(l *ledger.Ledger, q Query) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		sorter, worth, count := extsort.New(q.Scratch, 64<<20), order(l, q), 0
		defer sorter.Close()
		for page := range l.Pages("") {
			if (q.All || !l.NextVisit(&page).After(q.Now)) && l.CanRevisit(&page) && (q.Only == nil || q.Only(&page)) {
				// The bits of floats that are not negative sort as the floats do.
				sorter.Add(append(binary.BigEndian.AppendUint64(nil, ^math.Float64bits(worth(&page))), page.URL...))
				count++
			}
		}
		if q.Most > 0 {
			count = min(count, q.Most)
		}
		var batch Batch
		place := 0
		for record := range sorter.All() {
			if place == count {
				break
			}
			band := uint8(place * bands / count)
			if len(batch.URLs) > 0 && (band != batch.Band || len(batch.URLs) == batchSize) {
				if !yield(batch, nil) {
					return
				}
				batch.URLs = batch.URLs[:0]
			}
			batch.Band, batch.URLs, place = band, append(batch.URLs, parser.URL(record[8:])), place+1
		}
		if err := sorter.Err(); err != nil || len(batch.URLs) > 0 {
			yield(batch, err)
		}
	}
}

// order returns what a revisit is worth. The orders by importance weigh it by age, or
// one budget after another would go to the same pages.
func order(l *ledger.Ledger, q Query) func(*ledger.Page) float64 {
	age := func(page *ledger.Page) time.Duration { return max(q.Now.Sub(page.Tried), time.Millisecond) }
	byWeight := func(weight func(key uint64) float64) func(*ledger.Page) float64 {
		return func(page *ledger.Page) float64 { return weight(l.Key(page.URL)) * age(page).Seconds() }
	}
	switch c := l.Config(); c.Refresh.Order {
	case "random":
		return func(page *ledger.Page) float64 {
			return float64(xxh3.HashString(fmt.Sprint(c.Discovery.RandomSeed, q.Pass, page.URL)))
		}
	case "age":
		return func(page *ledger.Page) float64 { return age(page).Seconds() }
	case "pagerank":
		return byWeight(pageRank(l))
	case "feedback":
		return byWeight(feedback(l, q.Feedback))
	}
	return func(page *ledger.Page) float64 {
		switch {
		case page.IsHinted:
			return math.MaxFloat64
		case page.Answered == 0 || page.IsDisallowed: // there is no copy to keep fresh
			return 0
		}
		return max(change.Gain(l.Rate(page), age(page)), 0)
	}
}

// feedback gives a page that the file does not list a hundredth of the least weight in it.
func feedback(l *ledger.Ledger, listed []textfile.Weighted[journal.Seed]) func(uint64) float64 {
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
