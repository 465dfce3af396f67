package crawl

import (
	"math"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/heap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

const (
	// leastRounds is how many times over the hosts in the window share a page budget.
	leastRounds = 200
	// A host that must wait this many times the usual delay takes no place in the window.
	longWait = 4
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
	inside   map[string]bool // true for those not demoted
	favoured int             // how many those are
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

func newWindow(c *config.Config) *window {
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
		size: math.MaxInt, patience: longWait * max(c.Politeness.HostDelay.Duration, time.Second),
		inside: map[string]bool{}, outside: map[string]*candidate{},
		best: heap.New(goesFirst, func(c *candidate, i int) { c.index = i }),
	}
	if c.Discovery.Order != "breadth-first" {
		w.size = int(max(2, budget/leastRounds))
	}
	return w
}

// enter reports whether a host may go to the gate. If not, it waits for [window.next].
func (w *window) enter(host string, band uint8, wait ledger.Wait) bool {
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
	if w == nil || w.best.Len() == 0 || len(w.inside) >= w.size || w.best.Min().band == ledger.DemotedBand && w.favoured > 0 {
		return "", false
	}
	c := w.best.Remove(0)
	delete(w.outside, c.host)
	if w.inside[c.host] = c.band != ledger.DemotedBand; w.inside[c.host] {
		w.favoured++
	}
	return c.host, true
}

// leave takes a host's place, or its wait for one, away.
func (w *window) leave(host string) {
	if w == nil {
		return
	}
	if w.inside[host] {
		w.favoured--
	}
	delete(w.inside, host)
	if c := w.outside[host]; c != nil {
		w.best.Remove(c.index)
		delete(w.outside, host)
	}
}
