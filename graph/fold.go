package graph

import (
	"bytes"
	"context"
	"fmt"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Folding says how to merge nodes.
type Folding struct {
	// Rename returns the name of the node that a name becomes part of. It must not be empty.
	Rename func(name string) string
	// CountHosts sets each new node's Hosts to the number that were merged into it.
	CountHosts bool
	// TempDir is as in [Options].
	TempDir string
}

// Domains returns the folding of hosts into registered domains, by the ICANN section of
// the public suffix list. A public suffix or an IP address is its own domain.
func Domains() Folding {
	return Folding{CountHosts: true, Rename: func(host string) string { return release.Reverse(release.DomainOf(release.Reverse(host))) }}
}

// Fold merges the nodes that get the same name, and drops the edges within each. It
// holds eight bytes for each node of the source.
func Fold(ctx context.Context, source Source, f Folding) (*Sorted, error) {
	s := newSorted(f.TempDir)
	ids, err := s.mergeNodes(ctx, source, f)
	if err == nil {
		err = source.Edges(ctx, func(from, to int64) error {
			if err := checkEdge(from, to, len(ids)); err != nil {
				return err
			}
			s.addEdge(ids[from], ids[to])
			return nil
		})
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Fold is the function [Fold] for a graph in memory, which it does far quicker.
func (g *Graph) Fold(ctx context.Context, f Folding) (*Graph, error) {
	s := newSorted(f.TempDir)
	defer s.Close()
	ids, err := s.mergeNodes(ctx, g, f)
	if err != nil {
		return nil, err
	}
	folded, err := loadNodes(ctx, s.Nodes)
	if err != nil {
		return nil, err
	}
	folded.setEdges(g.out.merged(folded.Len(), ids))
	return folded, nil
}

// mergeNodes returns the new id of each old one.
func (s *Sorted) mergeNodes(ctx context.Context, source Source, f Folding) ([]int64, error) {
	byName := extsort.New(f.TempDir, sortMemory)
	defer byName.Close()
	var (
		record []byte
		count  int
	)
	err := source.Nodes(ctx, func(n Node) error {
		record = append(appendID(appendName(record[:0], f.Rename(n.Name)), int64(count)), byte(n.State))
		byName.Add(record)
		count++
		return nil
	})
	if err != nil {
		return nil, err
	}
	var (
		ids     = make([]int64, count)
		name    []byte
		state   State
		members int64
	)
	finish := func() {
		switch {
		case members == 0:
		case f.CountHosts:
			s.addNode(name, state, members)
		default:
			s.addNode(name, state, 0)
		}
	}
	err = scan(ctx, byName, func(record []byte) error {
		next := record[:len(record)-10]
		rest := record[len(record)-9:]
		if !bytes.Equal(next, name) {
			finish()
			name = append(name[:0], next...)
			state = Unknown
			members = 0
		}
		ids[readID(rest)] = s.count
		state = max(state, State(rest[8]))
		members++
		return nil
	})
	finish()
	return ids, err
}

func checkEdge(from, to int64, nodes int) error {
	if uint64(from) >= uint64(nodes) || uint64(to) >= uint64(nodes) {
		return fmt.Errorf("there is an edge from %d to %d, but only %d nodes", from, to, nodes)
	}
	return nil
}
