package graph

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"
)

// Accuracy says how harmonic centrality is found. The zero value chooses by the graph's
// size, and a positive one is the number of registers for HyperBall, rounded up to a multiple of 64.
type Accuracy int

// Exact asks for a search from every node, whatever that costs.
const Exact Accuracy = -1

// Harmonic returns each node's harmonic centrality: the sum of 1/distance over the nodes
// that reach it. stdErr is the relative standard error of a value, or 0 if they are exact.
func (g *Graph) Harmonic(ctx context.Context, accuracy Accuracy) (values []float64, stdErr float64, err error) {
	var sources []uint32
	for node := range g.Len() {
		if len(g.out.of(node)) > 0 {
			sources = append(sources, uint32(node))
		}
	}
	switch size := g.Len() + len(g.out.ids); {
	case accuracy != 0:
	case float64(len(sources))/64*float64(size) <= 5e8, len(sources) <= 1<<14: // some seconds, or no longer than HyperBall
		accuracy = Exact
	case size <= 1<<24:
		accuracy = 1024 // as Common Crawl uses for hosts
	default:
		accuracy = 256
	}
	if accuracy < 0 {
		return g.exactHarmonic(ctx, sources), 0, ctx.Err()
	}
	runs := (int(accuracy)-1)/registers + 1
	return g.hyperBall(ctx, runs), 1.04 / math.Sqrt(float64(runs*registers)), ctx.Err()
}

// exactHarmonic searches from 64 sources at a time, one to each bit of a word. It sums
// integers, whose total is the same in any order.
func (g *Graph) exactHarmonic(ctx context.Context, sources []uint32) []float64 {
	// one is as large as fits, and divisible by every distance up to 16.
	one := uint64(720720) << (44 - bits.Len(uint(g.Len())))
	sums := make([]atomic.Uint64, g.Len())
	var searches [maxWorkers]*search
	inParallel(len(sources), 64, func(worker, start, end int) {
		if searches[worker] == nil {
			searches[worker] = &search{marks: make([]mark, g.Len())}
		}
		if ctx.Err() == nil {
			searches[worker].run(g, sources[start:end], one, sums)
		}
	})
	values := make([]float64, g.Len())
	for node := range values {
		values[node] = float64(sums[node].Load()) / float64(one)
	}
	return values
}

// search is the memory of one worker's breadth-first searches. Between runs every mark is zero.
type search struct {
	marks          []mark
	front          []arrival
	next, anywhere []uint32 // reached in this step, and in any
}

// mark holds a bit for each source that has reached a node: at all, and in this step.
type mark struct{ ever, now, sum uint64 }

type arrival struct {
	node    uint32
	sources uint64
}

func (s *search) run(g *Graph, sources []uint32, one uint64, sums []atomic.Uint64) {
	s.front = s.front[:0]
	s.anywhere = append(s.anywhere[:0], sources...)
	for i, node := range sources {
		s.marks[node].ever = 1 << i
		s.front = append(s.front, arrival{node, 1 << i})
	}
	for distance := uint64(1); len(s.front) > 0; distance++ {
		edges := 0
		for _, from := range s.front {
			edges += len(g.out.of(int(from.node)))
		}
		s.next = s.next[:0]
		if 2*edges > g.Len()+len(g.out.ids) {
			s.pull(g.in, 1<<len(sources)-1)
		} else {
			s.push(g.out)
		}
		s.front = s.front[:0]
		weight := one / distance
		for _, node := range s.next {
			m := &s.marks[node]
			if m.ever == 0 {
				s.anywhere = append(s.anywhere, node)
			}
			s.front = append(s.front, arrival{node, m.now})
			*m = mark{ever: m.ever | m.now, sum: m.sum + weight*uint64(bits.OnesCount64(m.now))}
		}
	}
	for _, node := range s.anywhere {
		sums[node].Add(s.marks[node].sum)
		s.marks[node] = mark{}
	}
}

// push takes a step by following the front's edges.
func (s *search) push(out lists) {
	for _, from := range s.front {
		for _, to := range out.of(int(from.node)) {
			m := &s.marks[to]
			if fresh := from.sources &^ m.ever; fresh != 0 {
				if m.now == 0 {
					s.next = append(s.next, to)
				}
				m.now |= fresh
			}
		}
	}
}

// pull takes the same step from the other side, which is quicker for a front that has most of
// the edges, since a node can stop looking once all sources have reached it (Beamer, 2012).
// Whatever had reached a neighbour before the last step has reached the node already.
func (s *search) pull(in lists, all uint64) {
	for node := range s.marks {
		m := &s.marks[node]
		reached := m.ever
		for _, from := range in.of(node) {
			if reached == all {
				break
			}
			reached |= s.marks[from].ever
		}
		m.now = reached &^ m.ever
		if m.now != 0 {
			s.next = append(s.next, uint32(node))
		}
	}
}
