package graph

import (
	"context"
	"math"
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
