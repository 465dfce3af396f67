package crawl

import (
	"cmp"
	"iter"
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
	// focusMargin is narrower: a host on a neighbouring subject scores nearly as well as one on the topic.
	focusMargin = 5
	// A budget of fewer pages is soon spent even on one host, so it goes to the best alone.
	leastToSpread = 1000
	// One part in so many of a budget goes to finding hosts that pay, even if some are known.
	scoutingPart = 16
	// Sitemaps and feeds wait while the hosts that have pages would spend the budget in so many turns each.
	lastRounds = 10
)

// window makes priorities count between hosts when there is a budget.
//
// A polite crawler with connections to spare gives every host a turn as soon as its
// delay allows, so the worst host would take as much of the budget as the best. The
// window lets only the few best hosts up to the gate, chosen again after every turn, and
// with them any number that are known to pay, and a few that look for more of those.
// Breadth-first order has no favourites, so there it holds back only what is demoted,
// and sitemaps that the budget has no use for.
//
// A nil window lets every host through.
type window struct {
	size     int
	patience time.Duration
	core     int   // places that are filled whatever the gap in priority
	paying   uint8 // the bands below it are outside size
	sure     uint8 // and those below it outside margin
	margin   uint8
	left     func(now time.Time) int64 // pages, in the budget
	inside   map[string]uint8          // their bands
	busy     int                       // of those, the hosts that have pages queued
	payers   int                       // and those in the paying bands
	scouting int64                     // turns that the others may still take whatever their bands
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

func newWindow(c *config.Config, l *ledger.Ledger) *window {
	const pageBytes = 50_000
	budget := cmp.Or(c.Scope.MaxPages, int64(c.Scope.MaxBytes+pageBytes-1)/pageBytes)
	if budget == 0 && c.Scope.MaxDuration.Duration == 0 {
		return nil
	}
	goesFirst := func(a, b *candidate) bool { return a.band < b.band || a.band == b.band && a.ticket < b.ticket }
	w := &window{
		size: math.MaxInt, core: math.MaxInt, patience: longWait * max(c.Politeness.HostDelay.Duration, time.Second),
		paying: l.Planner.PayingBands(), left: l.Budget.PagesLeft,
		inside: map[string]uint8{}, outside: map[string]*candidate{},
		best: heap.New(goesFirst, func(c *candidate, i int) { c.index = i }),
	}
	if budget > 0 && l.Planner.HasFavourites() {
		w.size = int(max(4, budget/leastRounds))
		w.core = w.size / 4
	}
	isFocused := len(c.Focus.Keywords)+len(c.Focus.Examples) > 0
	w.margin = margin
	if isFocused {
		w.margin = focusMargin
	}
	if isFocused && budget >= leastToSpread {
		w.sure = w.paying
		w.scouting = min(budget, w.left(time.Now())) / scoutingPart
	}
	return w
}

// enter reports whether a host may go to the gate. If not, it waits for [window.admitted].
func (w *window) enter(host string, band uint8, wait polite.Wait) bool {
	if w == nil {
		return true
	}
	_, isInside := w.inside[host]
	hasPages := band < ledger.ListingBand
	isAway := wait.Length > w.patience && time.Until(wait.Until) > 0
	switch {
	case isAway && (isInside || hasPages):
		w.leave(host)
		return true
	case isInside:
		return true
	case hasPages && !w.isContested():
		w.leave(host)
		w.seat(strings.Clone(host), band)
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

// admitted gives the free places to the best hosts that wait for one, and yields those.
func (w *window) admitted() iter.Seq[string] {
	return func(yield func(string) bool) {
		for w != nil && w.best.Len() > 0 && w.hasPlace(w.best.Min().band) {
			c := w.best.Remove(0)
			delete(w.outside, c.host)
			w.seat(c.host, c.band)
			if !yield(c.host) {
				return
			}
		}
	}
}

func (w *window) hasPlace(band uint8) bool {
	isSure := band < w.sure
	isScout := w.scouting > 0 && band < ledger.ListingBand && len(w.inside)-w.payers < w.size
	if isSure || isScout {
		return true
	}
	if len(w.inside) >= w.size && band >= w.paying {
		return false
	}
	if band >= ledger.ListingBand && int64(w.busy)*lastRounds > w.left(time.Now()) {
		return false
	}
	isOutclassed := slices.ContainsFunc(w.byBand[:band-min(band, w.margin)], func(hosts int) bool { return hosts > 0 })
	return !isOutclassed || len(w.inside) < w.core && band != ledger.DemotedBand
}

func (w *window) seat(host string, band uint8) {
	w.inside[host] = band
	w.count(band, +1)
	if band >= w.paying {
		w.scouting--
	}
}

func (w *window) count(band uint8, change int) {
	w.byBand[band] += change
	if band < w.paying {
		w.payers += change
	}
	if band < ledger.ListingBand {
		w.busy += change
	}
}

// isContested reports whether hosts that have pages compete for their places.
func (w *window) isContested() bool { return w != nil && w.size != math.MaxInt }

// hasFallen reports whether a host is now well behind the band that won its place.
func (w *window) hasFallen(host string, band uint8) bool {
	seated, isInside := w.inside[host]
	return isInside && int(band) > int(seated)+int(w.margin)
}

// leave takes a host's place, or its wait for one, away.
func (w *window) leave(host string) {
	if w == nil {
		return
	}
	if band, ok := w.inside[host]; ok {
		w.count(band, -1)
		delete(w.inside, host)
	}
	if c := w.outside[host]; c != nil {
		w.best.Remove(c.index)
		delete(w.outside, host)
	}
}
