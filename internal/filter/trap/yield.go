package trap

import (
	"maps"
	"slices"
)

// How many barren pages in a row demote a URL's narrowest pattern, stop it, and stop a wider one.
const (
	demoteAfter = 15
	stopAfter   = 90
	stopWider   = 110
	// headStart is how much of the whole site's streak can come from pages that are not
	// suspects. The rest is left for their links to prove themselves.
	headStart   = 50
	maxPatterns = 200 // watched on one site
)

// Yield watches the patterns of one site.
//
// Barren pages alone do not make a trap: a catalogue may hold thousands that differ in
// a price. What makes one is that they lead to more. So a URL is a suspect if only
// barren pages link to it, and a barren page breeds if it links to new URLs of its own
// pattern. A pattern of barren pages loses its suspects. One that breeds loses all.
type Yield map[string]Streak

// Streak counts a pattern's pages since the last that showed something new.
type Streak struct {
	Barren   uint16 `cbor:"1,keyasint,omitempty"`
	Breeding uint16 `cbor:"2,keyasint,omitempty"`
}

// Verdict is what to do with a URL.
type Verdict uint8

// The verdicts.
const (
	Follow Verdict = iota
	Demote
	Stop
)

// Judge returns the verdict on a URL with these patterns, and the pattern that decides it.
func (y Yield) Judge(patterns []string, isSuspect bool) (verdict Verdict, pattern string) {
	for i, p := range patterns {
		count, limit := y[p].Breeding, uint16(stopWider)
		if isSuspect {
			count = y[p].Barren
		}
		if i == 0 {
			limit = stopAfter
		}
		if count >= limit {
			return Stop, p
		}
		if i == 0 && isSuspect && count >= demoteAfter { // so that the suspects of other patterns are tried first
			verdict, pattern = Demote, p
		}
	}
	return verdict, pattern
}

// Barren counts a page that showed nothing new. linked are the patterns of the new URLs it links to.
func (y *Yield) Barren(patterns []string, isSuspect bool, linked map[string]bool) {
	if *y == nil {
		*y = Yield{}
	}
	for _, p := range patterns {
		streak := (*y)[p]
		if p == WholeSite && !isSuspect && (!linked[p] || streak.Barren >= headStart) {
			continue
		}
		streak.Barren = min(streak.Barren+1, stopWider)
		if linked[p] && p != WholeSite {
			streak.Breeding = min(streak.Breeding+1, stopWider)
		}
		(*y)[p] = streak
	}
	for least := uint16(1); len(*y) > maxPatterns; least *= 2 {
		maps.DeleteFunc(*y, func(p string, s Streak) bool { return s.Barren <= least && !slices.Contains(patterns, p) })
	}
}

// Fertile counts a page that showed something new. If it was a suspect, barren pages
// do lead somewhere on this site, and every pattern not yet stopped starts again.
func (y Yield) Fertile(patterns []string, isSuspect bool) {
	maps.DeleteFunc(y, func(p string, s Streak) bool {
		return isSuspect && (s.Barren < stopAfter || p == WholeSite) || p != WholeSite && slices.Contains(patterns, p)
	})
}

// Probe lets one more suspect through on a site that has stopped them all.
func (y Yield) Probe() {
	if y[WholeSite].Barren == stopWider {
		y[WholeSite] = Streak{Barren: stopWider - 1}
	}
}

// IsWary reports whether any verdict could be other than Follow. It spares most URLs
// the cost of their patterns.
func (y Yield) IsWary() bool {
	for _, streak := range y {
		if streak.Barren >= demoteAfter {
			return true
		}
	}
	return false
}
