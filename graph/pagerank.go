package graph

import (
	"context"
	"math"
	"slices"
)

const (
	damping = 0.85
	// A graph of fewer edges than this is solved to the last digits, and by steps that
	// treat all nodes alike, so that nodes which should tie do.
	smallGraph = 1 << 18
)

// PageRank returns each node's PageRank, as Common Crawl defines it: damping 0.85, with
// jumps and the rank of dangling nodes spread evenly. The values sum to 1, and their
// errors to less than 1e-7.
func (g *Graph) PageRank(ctx context.Context) ([]float64, error) {
	// With both spread evenly, PageRank is proportional to the solution of
	// rank = 1 + damping × (the shares of the predecessors), which needs no global sum.
	s := newSolver(g)
	tolerance, from := 1e-13, g.in.ids
	if len(g.in.ids) >= smallGraph {
		tolerance, from = 1e-7, s.freshWithinBlocks()
	}
	for {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// The error is at most damping/(1-damping) times the change, and twice that once scaled.
		change, total := s.sweep(from, true)
		if 2*change*damping/(1-damping) <= tolerance*total {
			break
		}
	}
	_, total := s.sweep(g.in.ids, false) // nodes with the same predecessors now have the same rank
	for node := range s.rank {
		s.rank[node] /= total
	}
	return s.rank, nil
}

// solver runs Gauss-Seidel within fixed blocks of nodes, and Jacobi between them. No
// block reads what another is writing, so the order in which they run changes nothing.
type solver struct {
	*Graph
	block  int
	rank   []float64
	shares []float64 // what each node passes along an edge: as of the last sweep, then as of now
}

func newSolver(g *Graph) *solver {
	n := g.Len()
	return &solver{Graph: g, block: max(1<<14, n/256), rank: make([]float64, n), shares: make([]float64, 2*n)}
}

// freshWithinBlocks returns the predecessors as places in shares: the fresh one for
// those of the node's own block.
func (s *solver) freshWithinBlocks() []uint32 {
	from := slices.Clone(s.in.ids)
	inParallel(s.Len(), s.block, func(start, end int) {
		for i := s.in.starts[start]; i < s.in.starts[end]; i++ {
			if node := int(from[i]); node >= start && node < end {
				from[i] += uint32(s.Len())
			}
		}
	})
	return from
}

// sweep can skip the dangling nodes, on which no rank depends. The total then has their least rank, 1.
func (s *solver) sweep(from []uint32, skipsDangling bool) (change, total float64) {
	n := s.Len()
	sums := make([][2]float64, n/s.block+1)
	inParallel(n, s.block, func(start, end int) {
		var change, total float64
		shares := s.shares
		in := s.in.starts
		out := s.out.starts
		for node := start; node < end; node++ {
			if skipsDangling && out[node] == out[node+1] {
				total++
				continue
			}
			rank := 1.0
			for _, place := range from[in[node]:in[node+1]] {
				rank += shares[place]
			}
			change += math.Abs(rank - s.rank[node])
			total += rank
			s.rank[node] = rank
			shares[n+node] = damping * rank / float64(max(out[node+1]-out[node], 1))
		}
		sums[start/s.block] = [2]float64{change, total}
	})
	copy(s.shares, s.shares[n:])
	for _, sum := range sums {
		change, total = change+sum[0], total+sum[1]
	}
	return change, total
}
