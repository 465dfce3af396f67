package graph

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
)

// Graph is a graph in memory, at 8 bytes an edge and 30 a node, besides its name. It is
// a [Source], and is safe for concurrent use.
type Graph struct {
	out, in lists
	names   string // all of them, end to end
	ends    []int  // of each name
	states  []State
	hosts   []uint32
}

// Load reads a source of fewer than 2^31 nodes. Repeated edges count once; loops are kept.
func Load(ctx context.Context, source Source) (*Graph, error) {
	g, err := loadNodes(ctx, source.Nodes)
	if err != nil {
		return nil, err
	}
	out, err := loadEdges(ctx, source, g.Len())
	if err != nil {
		return nil, err
	}
	g.setEdges(out)
	return g, nil
}

func loadNodes(ctx context.Context, nodes func(context.Context, func(Node) error) error) (*Graph, error) {
	g := new(Graph)
	var names strings.Builder
	err := nodes(ctx, func(n Node) error {
		if g.Len() == math.MaxInt32 {
			return errors.New("a graph of 2^31 nodes or more cannot be held in memory")
		}
		names.WriteString(n.Name)
		g.ends = append(g.ends, names.Len())
		g.states = append(g.states, n.State)
		g.hosts = append(g.hosts, uint32(n.Hosts))
		return nil
	})
	g.names = names.String()
	return g, err
}

func loadEdges(ctx context.Context, source Source, nodes int) (lists, error) {
	// Edges wait in batches, because one growing slice would for a moment be there twice.
	var batches [][][2]uint32
	batch := make([][2]uint32, 0, 1<<10)
	err := source.Edges(ctx, func(from, to int64) error {
		if len(batch) == cap(batch) {
			batches = append(batches, batch)
			batch = make([][2]uint32, 0, min(2*cap(batch), 1<<20))
		}
		batch = append(batch, [2]uint32{uint32(from), uint32(to)})
		return checkEdge(from, to, nodes)
	})
	if err != nil {
		return lists{}, err
	}
	batches = append(batches, batch)
	g := newGrouper(nodes)
	for _, edges := range batches {
		for _, edge := range edges {
			g.count(edge[0], 1)
		}
	}
	g.makeRoom()
	for _, edges := range batches {
		for _, edge := range edges {
			g.place(edge[0], edge[1])
		}
	}
	out := g.lists()
	out.rewrite(func(_ int, list []uint32) []uint32 { return distinct(list) })
	return out, nil
}

func (g *Graph) setEdges(out lists) {
	g.out = out
	g.in = out.transposed()
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.ends) }

// Node returns a node by its id.
func (g *Graph) Node(id int64) Node {
	start := 0
	if id > 0 {
		start = g.ends[id-1]
	}
	return Node{ID: id, Name: g.names[start:g.ends[id]], State: g.states[id], Hosts: int64(g.hosts[id])}
}

// Nodes implements [Source].
func (g *Graph) Nodes(ctx context.Context, use func(Node) error) error {
	for id := range int64(g.Len()) {
		if err := use(g.Node(id)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// Edges implements [Source]. The edges come in order.
func (g *Graph) Edges(ctx context.Context, use func(from, to int64) error) error {
	for from := range g.Len() {
		for _, to := range g.out.of(from) {
			if err := use(int64(from), int64(to)); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// Find returns the place of an edge in the order of [Graph.Edges], if there is such an edge.
func (g *Graph) Find(from, to int64) (place int64, ok bool) {
	i, ok := slices.BinarySearch(g.out.of(int(from)), uint32(to))
	return int64(g.out.starts[from] + i), ok
}
