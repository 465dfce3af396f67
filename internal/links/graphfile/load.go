package graphfile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/ram"
)

// Work is what a graph is loaded for, as the bytes that it needs for each node.
type Work int

// The kinds of work.
const (
	Reading Work = 32  // statistics and comparisons
	Ranking Work = 180 // mostly HyperBall's two counters
)

const (
	bytesPerNode = 29 // without its name
	// An edge takes more while the graph is read than afterwards, when the work begins.
	bytesPerEdgeRead, bytesPerEdge = 12, 8

	// countingPatience is how long a graph that will be refused is counted, to say what it needs.
	countingPatience = 10 * time.Second
)

// Load is [graph.Load], but refuses a graph that would not leave memory for the work. It does
// so unread if the graph states its size, and otherwise before it has taken that memory.
func (g *Graph) Load(ctx context.Context, work Work) (*graph.Graph, error) {
	return g.load(ctx, work, ram.Available())
}

func (g *Graph) load(ctx context.Context, work Work, available int64) (*graph.Graph, error) {
	m := &meter{Source: g, name: g.Name, work: work, available: available}
	if g.files != nil && len(g.folds) == 0 {
		stated := *m
		stated.nodes = g.files.compressed.Nodes
		if g.HasEdges() {
			stated.edges = g.files.compressed.Arcs
		}
		if !stated.fits() {
			return nil, stated.refusal("")
		}
	}
	loaded, err := graph.Load(ctx, m)
	if errors.Is(err, errCountedEnough) {
		return nil, m.refusal("at least ")
	}
	return loaded, err
}

// meter passes a graph on for as long as it fits, and then only counts it.
type meter struct {
	graph.Source
	name      string
	work      Work
	available int64

	nodes, edges, nameBytes int64
	overAt                  time.Time
}

var errCountedEnough = errors.New("the graph is too large to count")

func (m *meter) need() float64 {
	nodes, edges := float64(m.nodes), float64(m.edges)
	held := nodes*bytesPerNode + float64(m.nameBytes)
	return held + max(edges*bytesPerEdgeRead, edges*bytesPerEdge+nodes*float64(m.work))
}

func (m *meter) fits() bool { return m.nodes <= math.MaxInt32 && m.need() <= float64(m.available) }

// Nodes implements [graph.Source].
func (m *meter) Nodes(ctx context.Context, use func(graph.Node) error) error {
	return m.Source.Nodes(ctx, func(n graph.Node) error {
		m.nodes++
		m.nameBytes += int64(len(n.Name))
		if m.fits() {
			return use(n)
		}
		return m.countOn()
	})
}

// Edges implements [graph.Source].
func (m *meter) Edges(ctx context.Context, use func(from, to int64) error) error {
	err := m.Source.Edges(ctx, func(from, to int64) error {
		m.edges++
		if m.fits() {
			return use(from, to)
		}
		return m.countOn()
	})
	if err == nil && !m.fits() {
		return m.refusal("")
	}
	return err
}

func (m *meter) countOn() error {
	const betweenLooks = 1 << 16
	switch {
	case m.overAt.IsZero():
		m.overAt = time.Now()
	case (m.nodes+m.edges)%betweenLooks == 0 && time.Since(m.overAt) > countingPatience:
		return errCountedEnough
	}
	return nil
}

// refusal takes the words that go before a count which is not the whole graph's.
func (m *meter) refusal(bound string) error {
	const remedy = "host top and host enrich read a release's published ranks, and compare streams a release beside a smaller graph."
	if m.nodes > math.MaxInt32 {
		return fmt.Errorf("%s has %s%s nodes, and a graph in memory has fewer than 2^31.\n%s", m.name, bound, humanize.Comma(m.nodes), remedy)
	}
	return fmt.Errorf("%s has %s%s nodes and %s edges, which need %s%s of memory, and %s is available.\n%s",
		m.name, bound, humanize.Comma(m.nodes), humanize.Comma(m.edges), bound, humanize.Bytes(uint64(min(m.need(), 1<<63))), humanize.Bytes(uint64(m.available)), remedy)
}
