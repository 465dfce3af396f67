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

func (b bestFirst) Reassess(link Link) uint8 { return bandOf(b.promise(link)) }

func (bestFirst) Describe(priority uint16) Priority {
	return Priority{Promise: 1 / (1 + math.Exp((maxPriority/2-float64(priority))/promiseScale))}
}

func (b bestFirst) promise(link Link) uint16 {
	if !b.learner.HasKeywords() {
		return b.withoutKeywords(link)
	}
	chance := b.learner.Predict(link.URL, link.Features)
	return uint16(min(max(maxPriority/2+promiseScale*math.Log(chance/(1-chance)), 1), maxPriority))
}

// withoutKeywords puts seeds first, then a few pages that the examples link to, and then
// pages at random, far from the examples, to learn which of their words are ordinary. A priority
// falls at its URL's turn. Those of links are low, so that they rise when the links are offered again.
func (b bestFirst) withoutKeywords(link Link) uint16 {
	const spread = 16
	if link.Features == 0 {
		return maxPriority
	}
	// The seeds' own links, at a detour of two, lead to the most varied pages.
	tier := [...]int{0, 1, 3, 2}[link.Features.Detour()]
	if tier == 0 && b.learner.WantsNeighbours() {
		tier = 5
	}
	return uint16(1 + spread*tier + int(link.Key%spread))
}
