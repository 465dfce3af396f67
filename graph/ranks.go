package graph

import (
	"cmp"
	"context"
	"io"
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
	for i, s := range r.order(func(id int) float64 { return r.PageRank[id] }) {
		pageRankPos[s.id] = uint32(i + 1)
	}
	var line []byte
	for i, s := range r.order(func(id int) float64 { return float64(float32(r.Harmonic[id])) }) {
		node := r.graph.Node(s.id)
		line = release.AppendRank(line[:0], release.Rank{
			HarmonicPos: int64(i + 1), Harmonic: s.value, PageRankPos: int64(pageRankPos[s.id]), PageRank: r.PageRank[s.id], Name: node.Name, Hosts: node.Hosts,
		})
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

type scored struct {
	value float64
	id    int64
}

func (r *Ranks) order(value func(id int) float64) []scored {
	all := make([]scored, r.graph.Len())
	for id := range all {
		all[id] = scored{value(id), int64(id)}
	}
	slices.SortFunc(all, func(a, b scored) int {
		if a.value != b.value {
			return cmp.Compare(b.value, a.value)
		}
		return cmp.Compare(a.id, b.id)
	})
	return all
}
