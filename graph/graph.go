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

// lists holds, for each node, its ascending neighbours on one side.
type lists struct {
	starts []int // one more than there are nodes
	ids    []uint32
}

func (l lists) of(node int) []uint32 { return l.ids[l.starts[node]:l.starts[node+1]] }

// Load reads a source of fewer than 2^31 nodes. Repeated edges count once; loops are kept.
func Load(ctx context.Context, source Source) (*Graph, error) {
	g := new(Graph)
	var names strings.Builder
	err := source.Nodes(ctx, func(n Node) error {
		if g.Len() == math.MaxInt32 {
			return errors.New("a graph of 2^31 nodes or more cannot be held in memory")
		}
		names.WriteString(n.Name)
		g.ends = append(g.ends, names.Len())
		g.states = append(g.states, n.State)
		g.hosts = append(g.hosts, uint32(n.Hosts))
		return nil
	})
	if err != nil {
		return nil, err
	}
	g.names = names.String()

	// Edges wait in batches, because one growing slice would for a moment be there twice.
	var batches [][][2]uint32
	batch := make([][2]uint32, 0, 1<<10)
	err = source.Edges(ctx, func(from, to int64) error {
		if len(batch) == cap(batch) {
			batches = append(batches, batch)
			batch = make([][2]uint32, 0, min(2*cap(batch), 1<<20))
		}
		batch = append(batch, [2]uint32{uint32(from), uint32(to)})
		return checkEdge(from, to, g.Len())
	})
	if err != nil {
		return nil, err
	}
	g.out = group(g.Len(), func(add func(node, neighbour uint32)) {
		for _, edges := range append(batches, batch) {
			for _, edge := range edges {
				add(edge[0], edge[1])
			}
		}
	})
	g.out.sort()
	g.in = group(g.Len(), func(add func(node, neighbour uint32)) {
		for from := range g.Len() {
			for _, to := range g.out.of(from) {
				add(to, uint32(from))
			}
		}
	})
	return g, nil
}

// group makes lists by a counting sort, for which it calls pairs twice.
func group(nodes int, pairs func(add func(node, neighbour uint32))) lists {
	next := make([]int, nodes+2)
	pairs(func(node, _ uint32) { next[node+2]++ })
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	ids := make([]uint32, next[nodes+1])
	pairs(func(node, neighbour uint32) {
		ids[next[node+1]] = neighbour
		next[node+1]++
	})
	return lists{next[:nodes+1], ids}
}

// sort orders each list and closes up its repeats.
func (l *lists) sort() {
	kept := 0
	for node := range len(l.starts) - 1 {
		list := l.of(node)
		slices.Sort(list)
		l.starts[node] = kept
		kept += copy(l.ids[kept:], slices.Compact(list))
	}
	l.starts[len(l.starts)-1], l.ids = kept, l.ids[:kept]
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
