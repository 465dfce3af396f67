package graph

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const registers = 64

// counter is a HyperLogLog sketch of a set of nodes, a byte to each register. It fills one cache line.
type counter [registers / 8]uint64

// merge makes c the union of the two sets: the greater of each pair of bytes, eight at a time.
func (c *counter) merge(other *counter) {
	const high = 0x8080808080808080
	for i, b := range other {
		difference := (c[i] | high) - b
		isGreater := difference & high
		c[i] = b + difference&(isGreater-isGreater>>7)
	}
}

// balls is HyperBall (Boldi and Vigna, 2013). After step t, a node's counter holds the
// nodes within t of it, so its growth in that step is how many lie at that distance.
type balls struct {
	*Graph
	now, next []counter
	sizes     []float64 // as last estimated
	sums      []float64
	grew      []bool // in the last step
	isListed  []bool // only while the next step's nodes are gathered
	// weights is what a register adds to the sum that a size is estimated from, and
	// empties is what so many empty ones add in all (Ertl, 2017).
	weights [256]float64
	empties [registers]float64
}

// hyperBall averages runs with small counters. That has the error of one run with all
// their registers, in memory that does not grow with the accuracy.
func (g *Graph) hyperBall(ctx context.Context, runs int) []float64 {
	n := g.Len()
	b := &balls{Graph: g, now: make([]counter, n), next: make([]counter, n), sizes: make([]float64, n), sums: make([]float64, n), grew: make([]bool, n), isListed: make([]bool, n)}
	for value := 1; value < 64; value++ {
		b.weights[value] = 1 / float64(uint64(1)<<value)
	}
	for count := range b.empties {
		share := float64(count) / registers
		b.empties[count] = float64(count)
		for factor := float64(registers); share > 0; factor *= 2 {
			share *= share
			b.empties[count] += float64(share * factor)
		}
	}
	for seed := range runs {
		b.run(ctx, uint64(seed))
	}
	for node := range b.sums {
		b.sums[node] = float64(b.neighbours(node)) + max(b.sums[node], 0)/float64(runs)
	}
	return b.sums
}

// neighbours returns how many nodes lie at distance 1, which needs no estimate.
func (b *balls) neighbours(node int) int {
	if _, hasLoop := slices.BinarySearch(b.in.of(node), uint32(node)); hasLoop {
		return len(b.in.of(node)) - 1
	}
	return len(b.in.of(node))
}

func (b *balls) run(ctx context.Context, seed uint64) {
	random := rand.NewPCG(seed, 1)
	all := make([]uint32, b.Len())
	for node := range all {
		hash := random.Uint64()
		register := hash % registers
		value := uint64(bits.LeadingZeros64(hash|(registers-1)) + 1)
		b.now[node] = counter{}
		b.now[node][register/8] = value << (register % 8 * 8)
		all[node] = uint32(node)
		b.sizes[node] = float64(1 + b.neighbours(node))
		b.grew[node] = true
	}
	var grown, listed []uint32
	for distance, due := 1, all; len(due) > 0 && ctx.Err() == nil; distance++ {
		inParallel(len(due), 1<<10, func(start, end int) {
			for _, node := range due[start:end] {
				b.step(int(node), distance)
			}
		})
		for _, node := range grown {
			b.grew[node] = false
		}
		grown = grown[:0]
		for _, node := range due {
			b.grew[node] = b.next[node] != b.now[node]
			if b.grew[node] {
				b.now[node], grown = b.next[node], append(grown, node)
			}
		}
		due = all
		if len(grown) <= len(all)/16 {
			listed = b.successors(listed[:0], grown)
			due = listed
		}
	}
}

func (b *balls) step(node, distance int) {
	ball := b.now[node]
	for _, from := range b.in.of(node) {
		if b.grew[from] {
			ball.merge(&b.now[from])
		}
	}
	b.next[node] = ball
	if distance > 1 && ball != b.now[node] {
		size := b.estimate(&ball)
		b.sums[node] += (size - b.sizes[node]) / float64(distance)
		b.sizes[node] = size
	}
}

// successors appends, once each, the only nodes that can grow in the next step.
func (b *balls) successors(listed, grown []uint32) []uint32 {
	for _, node := range grown {
		for _, to := range b.out.of(int(node)) {
			if !b.isListed[to] {
				b.isListed[to], listed = true, append(listed, to)
			}
		}
	}
	for _, node := range listed {
		b.isListed[node] = false
	}
	return listed
}

func (b *balls) estimate(c *counter) float64 {
	const low, alpha = 0x7f7f7f7f7f7f7f7f, 0.709 // for 64 registers
	sum := 0.0
	filled := 0
	w := &b.weights
	for _, x := range c {
		sum += (w[byte(x)] + w[byte(x>>8)]) + (w[byte(x>>16)] + w[byte(x>>24)]) + (w[byte(x>>32)] + w[byte(x>>40)]) + (w[byte(x>>48)] + w[x>>56])
		filled += bits.OnesCount64((x + low) &^ low)
	}
	return alpha * registers * registers / (sum + b.empties[registers-filled])
}
