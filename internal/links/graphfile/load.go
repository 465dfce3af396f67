package graphfile

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"

	"github.com/sidecrawl/sidecrawl/graph"
)

// The least that a graph in memory takes, without its names.
const bytesPerNode, bytesPerEdge = 29, 12

// Load is [graph.Load], but refuses before reading a graph that states its size and cannot fit.
func (g *Graph) Load(ctx context.Context) (*graph.Graph, error) {
	if err := g.fits(memory.TotalMemory()); err != nil {
		return nil, err
	}
	return graph.Load(ctx, g)
}

// fits takes the machine's memory in bytes, or 0 if that is unknown.
func (g *Graph) fits(available uint64) error {
	if g.files == nil || len(g.folds) > 0 {
		return nil
	}
	nodes := g.files.compressed.Nodes
	edges := g.files.compressed.Arcs
	if !g.HasEdges() {
		edges = 0
	}
	const remedy = "host top and host enrich read a release's published ranks, and compare streams a release beside a smaller graph."
	switch least := float64(nodes)*bytesPerNode + float64(edges)*bytesPerEdge; {
	case nodes > math.MaxInt32:
		return fmt.Errorf("%s has %s nodes, and a graph in memory has fewer than 2^31.\n%s", g.Name, humanize.Comma(nodes), remedy)
	case available > 0 && least > float64(available):
		return fmt.Errorf("%s has %s nodes and %s edges, which take at least %s of memory, and this machine has %s.\n%s",
			g.Name, humanize.Comma(nodes), humanize.Comma(edges), humanize.Bytes(uint64(min(least, 1<<63))), humanize.Bytes(available), remedy)
	}
	return nil
}
