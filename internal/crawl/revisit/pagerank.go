package revisit

import (
	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// pageRank ranks the crawled pages by their links to each other, in four bytes a link.
// It only orders revisits, so it stops short of the precision of package graph, and
// leaves out the constant factor by which dangling pages would raise every rank.
func pageRank(l *ledger.View) func(key uint64) float64 {
	const damping, rounds = 0.85, 30
	var (
		ids     hashtable.Table // from 1
		ends    = []int{0}
		targets []uint32
		count   uint32
	)
	for page := range l.Pages("") {
		count++
		ids.Put(l.Key(page.URL), count)
	}
	for page := range l.Pages("") {
		for _, link := range l.Links(&page) {
			if id := ids.Get(l.Key(link.URL)); id != 0 && !link.Nofollow {
				targets = append(targets, id)
			}
		}
		ends = append(ends, len(targets))
	}

	rank := make([]float64, len(ends))
	next := make([]float64, len(ends))
	for range rounds {
		for id := range next {
			next[id] = 1 - damping
		}
		for id := 1; id < len(ends); id++ {
			own := targets[ends[id-1]:ends[id]]
			for _, target := range own {
				next[target] += damping * rank[id] / float64(len(own))
			}
		}
		rank, next = next, rank
	}
	return func(key uint64) float64 { return rank[ids.Get(key)] }
}
