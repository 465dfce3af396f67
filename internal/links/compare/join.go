package compare

import (
	"context"
	"fmt"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
)

func (c *comparison) joinHosts(ctx context.Context) (err error) {
	if c.graph, err = c.held.Load(ctx, graphfile.Reading); err != nil {
		return err
	}
	c.byName = make(map[string]int32, c.graph.Len())
	c.matches = map[int64]int32{}
	for id := range int64(c.graph.Len()) {
		c.byName[c.graph.Node(id).Name] = int32(id)
	}
	var both int64
	err = c.streamed.Nodes(ctx, func(n graph.Node) error {
		c.streamedIDs++
		id, ok := c.byName[n.Name]
		if !ok {
			c.addUnshared(c.streamed, n)
			return nil
		}
		c.matches[n.ID] = id
		if !c.isShared.has(int64(id)) { // some releases have a name twice
			c.isShared.add(int64(id))
			c.addShared(c.streamed, n, int64(id))
			both++
		}
		return nil
	})
	if err != nil {
		return err
	}
	for id := range int64(c.graph.Len()) {
		if c.isShared.has(id) {
			c.addShared(c.held, c.graph.Node(id), id)
		} else {
			c.addUnshared(c.held, c.graph.Node(id))
		}
	}
	c.Hosts = overlap(c.ours.nodes, c.theirs.nodes, both)
	return nil
}

func (c *comparison) addShared(s *side, n graph.Node, id int64) {
	s.nodes++
	s.isStateless = n.State == graph.Unknown
	if s == c.ours && n.State >= graph.Dropped {
		c.isCrawled.add(id)
	}
}

func (c *comparison) addUnshared(s *side, n graph.Node) {
	if s.dropsNames && !release.CanHold(n.Name) {
		s.dropped.add(n.ID)
		s.report.Dropped.add(s.Plain(n.Name))
		c.lists.add(changedNames, n.Name, s.Name, "dropped")
		return
	}
	s.nodes++
	if s == c.ours {
		c.addNewHost(n)
	}
}

// admit counts an edge, by the side's own ids, and reports whether the naming keeps it.
func (s *side) admit(from, to int64) bool {
	if s.dropped.has(from) || s.dropped.has(to) {
		s.report.DroppedEdges++
		return false
	}
	s.edges++
	return true
}

func (c *comparison) joinEdges(ctx context.Context) error {
	if c.options.Quick {
		return nil
	}
	for _, s := range c.sides() {
		if !s.HasEdges() {
			c.note("Edges are not compared: %s has none.", s.Name)
			return nil
		}
	}
	c.Edges = new(Edges)
	// Where ours does not say what was crawled, that is every host with an edge out.
	if c.held == c.ours && c.ours.isStateless {
		if err := c.graph.Edges(ctx, func(from, _ int64) error { c.isCrawled.add(from); return nil }); err != nil {
			return err
		}
	}
	isShared, err := c.streamEdges(ctx)
	if err != nil {
		return err
	}
	var place, both int64
	err = c.graph.Edges(ctx, func(from, to int64) error {
		list := newEdges
		place++
		switch {
		case !c.held.admit(from, to):
			return nil
		case isShared.has(place - 1):
			list, both = sharedEdges, both+1
		case c.held == c.theirs && !c.isCrawled.has(from):
			return nil
		case c.held == c.theirs:
			list = missingEdges
			c.Edges.Missing++
		}
		c.lists.add(list, c.graph.Node(from).Name, c.graph.Node(to).Name)
		return nil
	})
	c.Edges.Overlap = overlap(c.ours.edges, c.theirs.edges, both)
	c.Edges.JaccardCrawled = share(both, c.ours.edges+c.Edges.Missing)
	return err
}

// streamEdges reads the larger graph's edges, and returns the places of the held edges that it has too.
func (c *comparison) streamEdges(ctx context.Context) (isShared bitSet, err error) {
	var (
		s                = c.streamed
		current          = int64(-1) // edges mostly come in runs from one host
		source           int32
		isSourceShared   bool
		isOursStreamed   = s == c.ours
		learnsWhoCrawled = isOursStreamed && s.isStateless
	)
	err = s.Edges(ctx, func(from, to int64) error {
		if max(from, to) >= c.streamedIDs {
			return fmt.Errorf("there is an edge from %d to %d, but only %d nodes", from, to, c.streamedIDs)
		}
		if from != current {
			current = from
			source, isSourceShared = c.matches[from]
			if isSourceShared && learnsWhoCrawled {
				c.isCrawled.add(int64(source))
			}
		}
		if !s.admit(from, to) {
			return nil
		}
		if isSourceShared {
			if target, ok := c.matches[to]; ok {
				if place, ok := c.graph.Find(int64(source), int64(target)); ok {
					isShared.add(place)
					return nil
				}
			}
		}
		if isOursStreamed {
			c.lists.addUnnamed(from, to)
		} else if isSourceShared && c.isCrawled.has(int64(source)) {
			c.Edges.Missing++
			c.lists.addUnnamed(from, to)
		}
		return nil
	})
	return isShared, err
}
