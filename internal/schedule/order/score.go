package order

import (
	"github.com/sidecrawl/sidecrawl/frontier"
)

// Score is what a label's Score holds. Only a rank is kept up after the first visit.
type Score struct {
	InLinks   uint16 // six bits: how many pages link to the URL
	Priority  uint16 // nine bits, under an order that has priorities
	IsSuspect bool   // as package trap means it
}

const (
	maxInLinks  = 63
	maxPriority = 511
	suspectBit  = 1 << 15
)

// ScoreOf returns a label's score.
func ScoreOf(label frontier.Label) Score {
	return Score{label.Score & maxInLinks, label.Score >> 6 & maxPriority, label.Score&suspectBit != 0}
}

// Pack returns the score as a label holds it.
func (s Score) Pack() uint16 {
	packed := min(s.InLinks, maxInLinks) | s.Priority<<6
	if s.IsSuspect {
		packed |= suspectBit
	}
	return packed
}

func bandOf(priority uint16) uint8 {
	return uint8(int(maxPriority-priority) * Bands / (maxPriority + 1))
}
