package graphfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
)

// ordered is a source whose edges have been checked, and come in order and once each.
type ordered struct {
	graph.Source
	edges       *extsort.Sorter
	nodes, arcs int64 // arcs is known once the edges have been read
}

func inOrder(ctx context.Context, g *Graph) (*ordered, error) {
	o := &ordered{Source: g, edges: extsort.New("", 64<<20)}
	err := g.Nodes(ctx, func(graph.Node) error { o.nodes++; return nil })
	if err == nil {
		var record []byte
		err = g.Edges(ctx, func(from, to int64) error {
			if max(from, to) >= o.nodes {
				return fmt.Errorf("there is an edge from %d to %d, but only %d nodes", from, to, o.nodes)
			}
			record = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(record[:0], uint64(from)), uint64(to))
			o.edges.Add(record)
			return o.edges.Err()
		})
	}
	if err != nil {
		_ = o.Close()
		return nil, err
	}
	return o, nil
}

func (o *ordered) Close() error { return o.edges.Close() }

func (o *ordered) Edges(ctx context.Context, use func(from, to int64) error) error {
	previous := [2]int64{-1, -1}
	o.arcs = 0
	for record := range o.edges.All() {
		edge := [2]int64{int64(binary.BigEndian.Uint64(record)), int64(binary.BigEndian.Uint64(record[8:]))}
		if edge == previous {
			continue
		}
		previous = edge
		o.arcs++
		if err := errors.Join(ctx.Err(), use(edge[0], edge[1])); err != nil {
			return err
		}
	}
	return o.edges.Err()
}

// lists calls use for every node, with its successors, which it may change but not keep.
func (o *ordered) lists(ctx context.Context, use func(node int64, successors []int64) error) error {
	var (
		node       int64
		successors []int64
	)
	finishBefore := func(end int64) error {
		for ; node < end; node, successors = node+1, successors[:0] {
			if err := use(node, successors); err != nil {
				return err
			}
		}
		return nil
	}
	err := o.Edges(ctx, func(from, to int64) error {
		err := finishBefore(from)
		successors = append(successors, to)
		return err
	})
	if err != nil {
		return err
	}
	return finishBefore(o.nodes)
}
