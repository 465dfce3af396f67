package graph

import (
	"context"
	"math/bits"
	"runtime"
)

// exactHarmonic searches from a batch of sources at a time, one to each bit of a set. It sums
// integers, whose total is the same in any order.
func (g *Graph) exactHarmonic(ctx context.Context, sources []uint32) []float64 {
	// one is as large as fits, and divisible by every distance up to 16.
	one := uint64(720720) << (44 - bits.Len(uint(g.Len())))
	r := g.reduce(sources)
	idle := make(chan *search, r.affordableSearches())
	for range cap(idle) {
		idle <- r.newSearch(one)
	}
	inParallel(len(sources), batchSize, func(start, end int) {
		s := <-idle
		if ctx.Err() == nil {
			s.run(start, end)
		}
		idle <- s
	})
	close(idle)

	sums := make([]uint64, r.len())
	for s := range idle {
		for node, sum := range s.sums {
			sums[node] += sum
		}
	}
	values := make([]float64, g.Len())
	for node, id := range r.ids {
		values[node] = float64(sums[id]) / float64(one)
	}
	return values
}

// reduced is a graph with the same distances in less room. The sources come first, so that all
// that a step reads lies together. Most other hosts are linked to by a single source, and one
// stands for all those of each.
type reduced struct {
	out, in lists
	sources int
	ids     []uint32 // here, of each node of the whole graph
}

func (g *Graph) reduce(sources []uint32) *reduced {
	r := &reduced{sources: len(sources), ids: make([]uint32, g.Len())}
	r.in = lists{make([]int, 1, 2*len(sources)+1), make([]uint32, 0, len(g.in.ids))}
	keep := func(node int) uint32 {
		for _, from := range g.in.of(node) {
			r.in.ids = append(r.in.ids, r.ids[from])
		}
		r.in.starts = append(r.in.starts, len(r.in.ids))
		return uint32(r.len() - 1)
	}
	for id, node := range sources {
		r.ids[node] = uint32(id)
	}
	for _, node := range sources {
		keep(int(node))
	}
	leafOf := make([]uint32, len(sources)) // 0 until a source has one
	for _, node := range g.leavesByParents() {
		parents := g.in.of(int(node))
		if len(parents) != 1 {
			r.ids[node] = keep(int(node))
			continue
		}
		leaf := &leafOf[r.ids[parents[0]]]
		if *leaf == 0 {
			*leaf = keep(int(node))
		}
		r.ids[node] = *leaf
	}
	r.out = r.in.transposed()
	return r
}

// leavesByParents returns the nodes without edges out, grouped by their number of edges in.
// The processor can then foresee how long a loop over those will be.
func (g *Graph) leavesByParents() []uint32 {
	const most = 64
	leaves := newGrouper(most + 1)
	each := func(use func(parents, node uint32)) {
		for node := range g.Len() {
			if len(g.out.of(node)) == 0 {
				use(uint32(min(len(g.in.of(node)), most)), uint32(node))
			}
		}
	}
	each(func(parents, _ uint32) { leaves.count(parents, 1) })
	leaves.makeRoom()
	each(leaves.place)
	return leaves.ids
}

func (r *reduced) len() int { return r.in.len() }

// affordableSearches returns how many may run at once. Two take less than HyperBall would.
func (r *reduced) affordableSearches() int {
	const budget, perNode = 256 << 20, 44
	batches := (r.sources + batchSize - 1) / batchSize
	return min(batches, runtime.GOMAXPROCS(0), max(2, budget/(1+perNode*r.len())))
}
