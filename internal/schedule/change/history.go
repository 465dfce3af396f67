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
	Claimed time.Duration `cbor:"5,keyasint,omitempty"` // its age at the first visit, by Last-Modified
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

// unchanged returns how long the page is known to have stayed as it was. A server's word
// counts only until a change is seen.
func (h *History) unchanged() time.Duration {
	if h.Changes == 0 {
		return h.Steady + h.Claimed
	}
	return h.Steady
}

// Rate returns the page's changes per second. A visit sees at most one change however
// many there were, so this is the rate that makes the history likeliest, and not changes
// over time. A little time without change, less as changes add up, keeps it finite.
// Until a change is seen, it falls from one in each usual interval.
func (h *History) Rate(usual time.Duration) float64 {
	if h.Changes == 0 {
		return 0.5 / (h.unchanged() + usual/2).Seconds()
	}
	changes := float64(h.Changes)
	interval := h.Changed.Seconds() / changes
	return math.Log1p(h.Changed.Seconds()/(h.Steady.Seconds()+interval/(2*changes*changes))) / interval
}

// Interval returns how long after a visit the next is due: the age at which a visit would
// gain shortest in freshness. It grows as the square root of the time between changes.
func Interval(rate float64, shortest, longest time.Duration) time.Duration {
	seconds := math.Sqrt(2 * shortest.Seconds() / rate)
	return max(shortest, time.Duration(min(seconds, longest.Seconds())*float64(time.Second)))
}
