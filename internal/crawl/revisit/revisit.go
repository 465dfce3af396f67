package revisit

import (
	"encoding/binary"
	"iter"
	"math"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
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
	Scratch  string                 // a folder to sort in
	Only     func(*pages.Page) bool // nil lets all through
}

// Batch is pages of one priority band.
type Batch struct {
	Band uint8
	URLs []parser.URL // valid until the next batch
}

// Choose yields the wanted pages, best first by the crawl's refresh order.
func Choose(l *ledger.View, q Query) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		sorter := extsort.New(q.Scratch, 64<<20)
		worth := order(l, q)
		count := 0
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
			batch.Band = band
			batch.URLs = append(batch.URLs, parser.URL(record[8:]))
			place++
		}
		if err := sorter.Err(); err != nil || len(batch.URLs) > 0 {
			yield(batch, err)
		}
	}
}

// NextDue returns when the first page falls due, or the zero time if none can be revisited.
func NextDue(l *ledger.View) (first time.Time) {
	for page := range l.Pages("") {
		if next := l.NextVisit(&page); (first.IsZero() || next.Before(first)) && l.CanRevisit(&page) {
			first = next
		}
	}
	return first
}
