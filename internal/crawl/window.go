package crawl

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/heap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
)

const (
	// leastRounds is how many times over the hosts in the window share a page budget.
	leastRounds = 200
	// A host that must wait this many times the usual delay takes no place in the window.
	longWait = 4
	// margin is how many bands a host may be behind the best in the window and still join it.
	margin = 12
)

// window makes priorities count between hosts when there is a budget.
//
// A polite crawler with connections to spare gives every host a turn as soon as its
// delay allows, so the worst host would take as much of the budget as the best. The
// window lets only the few best hosts up to the gate, chosen again after every turn.
// Breadth-first order has no favourites, so there it holds back only what is demoted.
//
// A nil window lets every host through.
type window struct {
	size     int
	patience time.Duration
	core     int              // places that are filled whatever the gap in priority
	inside   map[string]uint8 // their bands
	byBand   [256]int
	outside  map[string]*candidate
	best     heap.Heap[*candidate]
	tickets  uint64
}

type candidate struct {
	host   string
	band   uint8
	ticket uint64
	index  int
}

func newWindow(c *config.Config, hasFavourites bool) *window {
	const pageBytes = 50_000
	budget := c.Scope.MaxPages
	if budget == 0 {
		budget = int64(c.Scope.MaxBytes+pageBytes-1) / pageBytes
	}
	if budget == 0 {
		return nil
	}
	goesFirst := func(a, b *candidate) bool { return a.band < b.band || a.band == b.band && a.ticket < b.ticket }
	w := &window{
		size: math.MaxInt, core: math.MaxInt, patience: longWait * max(c.Politeness.HostDelay.Duration, time.Second),
		inside: map[string]uint8{}, outside: map[string]*candidate{},
		best: heap.New(goesFirst, func(c *candidate, i int) { c.index = i }),
	}
	if hasFavourites {
		w.size = int(max(4, budget/leastRounds))
		w.core = w.size / 4
	}
	return w
}

// enter reports whether a host may go to the gate. If not, it waits for [window.next].
func (w *window) enter(host string, band uint8, wait polite.Wait) bool {
	if w == nil {
		return true
	}
	if wait.Length > w.patience && time.Until(wait.Until) > 0 {
		w.leave(host)
		return true
	}
	if _, ok := w.inside[host]; ok {
		return true
	}
	if c := w.outside[host]; c != nil {
		c.band = band
		w.best.Fix(c.index)
		return false
	}
	w.tickets++
	c := &candidate{host: strings.Clone(host), band: band, ticket: w.tickets}
	w.outside[c.host] = c
	w.best.Push(c)
	return false
}

// next gives a free place to the best host that waits for one.
func (w *window) next() (string, bool) {
	if w == nil || w.best.Len() == 0 || len(w.inside) >= w.size {
		return "", false
	}
	band := int(w.best.Min().band)
	isOutclassed := slices.ContainsFunc(w.byBand[:max(band-margin, 0)], func(hosts int) bool { return hosts > 0 })
	if isOutclassed && (len(w.inside) >= w.core || band == ledger.DemotedBand) {
		return "", false
	}
	c := w.best.Remove(0)
	delete(w.outside, c.host)
	w.inside[c.host] = c.band
	w.byBand[c.band]++
	return c.host, true
}

// leave takes a host's place, or its wait for one, away.
func (w *window) leave(host string) {
	if w == nil {
		return
	}
	if band, ok := w.inside[host]; ok {
		w.byBand[band]--
		delete(w.inside, host)
	}
	if c := w.outside[host]; c != nil {
		w.best.Remove(c.index)
		delete(w.outside, host)
	}
}
