// Package change estimates how often a page changes, and what revisiting it is worth.
// Changes are taken to come at random, at a steady rate for each page.
package change

import (
	"math"
	"time"
)

// History is what the visits to a page have shown.
type History struct {
	Checked time.Time     `cbor:"1,keyasint,omitzero"`  // the last visit that got an answer
	Changes int           `cbor:"2,keyasint,omitempty"` // visits that found it changed
	Changed time.Duration `cbor:"3,keyasint,omitempty"` // the intervals before those, in all
	Steady  time.Duration `cbor:"4,keyasint,omitempty"` // and before the others
}

// Note adds a visit.
func (h *History) Note(at time.Time, hasChanged bool) {
	switch interval := max(at.Sub(h.Checked), time.Millisecond); {
	case h.Checked.IsZero():
	case hasChanged:
		h.Changes, h.Changed = h.Changes+1, h.Changed+interval
	default:
		h.Steady += interval
	}
	h.Checked = at
}

// Rate returns the page's changes per second. A visit sees at most one change however
// many there were, so this is the rate that makes the history likeliest, and not
// changes over time. Half an interval without change is added to keep it finite.
// Until a change is seen, it falls from one in each usual interval.
func (h *History) Rate(usual time.Duration) float64 {
	if h.Changes == 0 {
		return 0.5 / (h.Steady + usual/2).Seconds()
	}
	interval := h.Changed.Seconds() / float64(h.Changes)
	return math.Log1p(h.Changed.Seconds()/(h.Steady.Seconds()+interval/2)) / interval
}

// Gain ranks revisits for the most freshness from a fixed number of them: it is the
// seconds of freshness that a visit now adds over putting it off. It is small for a page
// that rarely changes, and small again for one that changes too fast to keep up with.
func Gain(rate float64, age time.Duration) float64 {
	x := rate * age.Seconds()
	return (-math.Expm1(-x) - x*math.Exp(-x)) / rate
}

// Interval returns how long after a visit the next is due: the age at which Gain would
// reach shortest. It grows as the square root of the time between changes.
func Interval(rate float64, shortest, longest time.Duration) time.Duration {
	seconds := math.Sqrt(2 * shortest.Seconds() / rate)
	return max(shortest, time.Duration(min(seconds, longest.Seconds())*float64(time.Second)))
}

// Freshness sums, over pages, the chance that each is still as it was last seen. Pages
// are grouped by rate, and a group's sum decays as one, so no page is ever scanned.
type Freshness map[int8]Group

// Group is the pages whose rates are within a fifth of each other.
type Group struct {
	Pages int64     `cbor:"1,keyasint"`
	Fresh float64   `cbor:"2,keyasint"`
	At    time.Time `cbor:"3,keyasint"`
}

// GroupOf returns the group of a rate.
func GroupOf(rate float64) int8 { return int8(min(max(math.Round(4*math.Log2(rate)), -128), 127)) }

func survival(group int8, from, to time.Time) float64 {
	return math.Exp(-math.Exp2(float64(group)/4) * max(0, to.Sub(from).Seconds()))
}

// Count adds a page last seen at checked to a group or, with pages of -1, takes it out.
func (f Freshness) Count(group int8, checked, now time.Time, pages int64) {
	g := f[group]
	f[group] = Group{g.Pages + pages, g.Fresh*survival(group, g.At, now) + float64(pages)*survival(group, checked, now), now}
}

// Share returns the expected share of pages that are fresh.
func (f Freshness) Share(now time.Time) float64 {
	var fresh, pages float64
	for group, g := range f {
		fresh, pages = fresh+g.Fresh*survival(group, g.At, now), pages+float64(g.Pages)
	}
	return min(max(fresh/max(pages, 1), 0), 1)
}
