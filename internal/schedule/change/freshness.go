package change

import (
	"math"
	"time"
)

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
		fresh += g.Fresh * survival(group, g.At, now)
		pages += float64(g.Pages)
	}
	return min(max(fresh/max(pages, 1), 0), 1)
}
