package graph

import (
	"cmp"
	"context"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Ranks holds both measures of a graph's nodes, by id.
type Ranks struct {
	Harmonic, PageRank []float64
	// StdErr is the relative standard error of a harmonic centrality, or 0 if they are exact.
	StdErr float64

	graph *Graph
}

// Rank finds harmonic centrality and PageRank.
func (g *Graph) Rank(ctx context.Context, accuracy Accuracy) (r *Ranks, err error) {
	r = &Ranks{graph: g}
	if r.PageRank, err = g.PageRank(ctx); err != nil {
		return nil, err
	}
	if r.Harmonic, r.StdErr, err = g.Harmonic(ctx, accuracy); err != nil {
		return nil, err
	}
	return r, nil
}

// WriteTable writes the text of Common Crawl's rank table: a header, then the nodes by
// harmonic centrality, which is rounded to 32 bits. Of equal values the lower id is first.
func (r *Ranks) WriteTable(w io.Writer) error {
	withHosts := len(r.graph.hosts) > 0 && r.graph.hosts[0] > 0
	if _, err := io.WriteString(w, release.RankHeader(withHosts)); err != nil {
		return err
	}
	pageRankPos := make([]uint32, r.graph.Len())
	for i, id := range descending(r.PageRank) {
		pageRankPos[id] = uint32(i + 1)
	}
	rounded := make([]float64, r.graph.Len())
	for id, value := range r.Harmonic {
		rounded[id] = float64(float32(value))
	}
	var line []byte
	for i, id := range descending(rounded) {
		node := r.graph.Node(int64(id))
		line = release.AppendRank(line[:0], release.Rank{
			HarmonicPos: int64(i + 1), Harmonic: rounded[id], PageRankPos: int64(pageRankPos[id]), PageRank: r.PageRank[id], Name: node.Name, Hosts: node.Hosts,
		})
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// descending returns the places of values that are not negative, from the greatest down, and
// of equal ones the first first. It sorts words of a value's leading bits and its place, which
// is quick, and then settles the few values that differ only after those.
func descending(values []float64) []uint64 {
	placeMask := uint64(1)<<bits.Len(uint(len(values))) - 1
	keys := make([]uint64, len(values))
	for place, value := range values {
		keys[place] = ^math.Float64bits(value)&^placeMask | uint64(place)
	}
	slices.Sort(keys)
	for rest := keys; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && rest[alike]^rest[0] <= placeMask {
			alike++
		}
		slices.SortFunc(rest[:alike], func(a, b uint64) int {
			return cmp.Or(cmp.Compare(values[b&placeMask], values[a&placeMask]), cmp.Compare(a, b))
		})
		rest = rest[alike:]
	}
	for i := range keys {
		keys[i] &= placeMask
	}
	return keys
}
