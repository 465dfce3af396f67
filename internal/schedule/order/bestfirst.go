package order

import (
	"math"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
)

// promiseScale spreads log-odds from -8 to 8 over the priorities.
const promiseScale = (maxPriority + 1) / 16

// bestFirst takes the URLs most likely to be on the topic first.
type bestFirst struct {
	plain
	learner *focus.Learner
}

func (bestFirst) Band(_ uint64, label frontier.Label) uint8 { return bandOf(ScoreOf(label).Priority) }

func (b bestFirst) Rescore(s Score, link Link) uint16 { return max(s.Priority, b.promise(link)) }

func (b bestFirst) Reassess(link Link) (uint16, bool) { return b.promise(link), true }

func (bestFirst) Describe(priority uint16) Priority {
	return Priority{Promise: 1 / (1 + math.Exp((maxPriority/2-float64(priority))/promiseScale))}
}

func (b bestFirst) promise(link Link) uint16 {
	if !b.learner.HasKeywords() {
		return b.withoutKeywords(link)
	}
	priority := priorityOfChance(b.learner.Predict(link.URL, link.Features))
	if link.Features.Detour() == 0 {
		return priority
	}
	// Neighbours in a list are alike, so a search for the topic takes them in no order.
	const shuffle = 10
	return min(priority+uint16(link.Key%shuffle), maxPriority)
}

func priorityOfChance(chance float64) uint16 {
	return uint16(min(max(maxPriority/2+promiseScale*math.Log(chance/(1-chance)), 1), maxPriority))
}

// withoutKeywords puts the examples first, then a few pages that they link to, and then seeds and
// a few of their links, to learn which words are ordinary. A priority rises only when its link is
// offered again, and falls at its URL's turn. So these stay near what seeds are worth afterwards.
func (b bestFirst) withoutKeywords(link Link) uint16 {
	const spread = 16
	seed, lot := priorityOfChance(focus.SeedChance), uint16(link.Key%spread)
	detour := link.Features.Detour()
	switch {
	case link.IsExample:
		return maxPriority
	case link.Features == 0:
		return seed + lot/4
	case detour == 0 && b.learner.WantsNeighbours():
		return seed + 2*spread
	case detour == 2 && b.learner.WantsSample(link.URL): // a seed's own link
		return seed + spread/2 + lot/4
	}
	return 1 + spread*[...]uint16{0, 1, 3, 2}[detour] + lot
}
