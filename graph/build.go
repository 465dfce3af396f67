package graph

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Level is what the nodes of a built graph are. For domains, see [Domains].
type Level uint8

// The levels.
const (
	Host Level = iota
	Page
)

// Options choose a graph. The zero value is the host graph, of the links that Common Crawl counts.
type Options struct {
	Level Level
	// Kinds are the links that count. If empty: all but Refresh, Listed and Variant.
	Kinds        []parser.Kind
	SkipNofollow bool
	// TempDir is where sorts spill. If empty, it is the system's temporary folder.
	TempDir string
}

func (o Options) counts(link parser.Link) bool {
	switch {
	case link.Nofollow && o.SkipNofollow:
		return false
	case len(o.Kinds) > 0:
		return slices.Contains(o.Kinds, link.Kind)
	}
	return link.Kind != parser.Refresh && link.Kind != parser.Listed && link.Kind != parser.Variant
}

// Build makes a graph of the crawl in dir, which may be running, in a fixed amount of
// memory. A URL has the links of its latest visit that gave an answer about it: a
// failure or a 304 changes nothing. Every host keeps its exact name. What never answered,
// and a www. that the crawler guessed in vain, is a node only if something links to it.
func Build(ctx context.Context, dir string, o Options) (_ *Sorted, err error) {
	if err := folder.Dir(dir).Check(); err != nil {
		return nil, err
	}
	s := newSorted(o.TempDir)
	s.level = o.Level
	byTarget := extsort.New(o.TempDir, sortMemory)
	bySource := extsort.New(o.TempDir, sortMemory)
	defer func() {
		_, _ = byTarget.Close(), bySource.Close() // scanning them has reported their errors
		if err != nil {
			_ = s.Close()
		}
	}()
	if err := s.readVisits(ctx, folder.Dir(dir), o); err != nil {
		return nil, err
	}
	if err := s.listLinks(ctx, byTarget); err != nil {
		return nil, err
	}
	if err := s.numberTargets(ctx, byTarget, bySource); err != nil {
		return nil, err
	}
	if err := errors.Join(s.numberSources(ctx, bySource), s.nodes.Err(), s.edges.Err()); err != nil {
		return nil, err
	}
	return s, nil
}

// Names become ids in two sorts, one for each end of an edge. In both, a record is a
// name and one of these tags, so what is known of a node comes before its edges.
const (
	nodeTag = iota // then, by target: a state, inverted so that the highest is first, and a proof; by source: the id
	edgeTag        // then, by target: the source's name; by source: the target's id
)

// maxRemembered bounds the targets that are kept to leave a host's repeated links out of the sort.
const maxRemembered = 1 << 16

func (s *Sorted) listLinks(ctx context.Context, byTarget *extsort.Sorter) error {
	var (
		node, name string
		highest    State
		isProven   bool
		listed     = map[string]bool{}
		record     []byte
	)
	return s.latest(ctx, func(page parser.URL, state State, p proof, targets []string) error {
		if own := nodeOf(page, s.level); own != node || len(listed) > maxRemembered {
			node = own
			name = nameOf(own, s.level)
			highest = Unknown
			isProven = false
			if len(listed) > 0 {
				listed = map[string]bool{}
			}
		}
		if node == "" {
			return nil
		}
		if state > highest || !isProven && p != noProof {
			highest = max(highest, state)
			isProven = isProven || p != noProof
			record = append(appendName(record[:0], name), nodeTag, ^byte(state), byte(p))
			byTarget.Add(record)
		}
		for _, target := range targets {
			if listed[target] {
				continue
			}
			if s.level != Page {
				listed[target] = true
			}
			record = append(append(appendName(record[:0], nameOf(target, s.level)), edgeTag), name...)
			byTarget.Add(record)
		}
		return nil
	})
}

func (s *Sorted) numberTargets(ctx context.Context, byTarget, bySource *extsort.Sorter) error {
	var (
		current, out []byte
		state        State // of current; Unknown if it was not visited
		isAdded      bool
	)
	return scan(ctx, byTarget, func(record []byte) error {
		name, rest := cutName(record)
		if !bytes.Equal(name, current) {
			current = append(current[:0], name...)
			state = Unknown
			isAdded = false
		}
		if rest[0] == nodeTag {
			state = max(state, State(^rest[1]))
		}
		if !isAdded && (rest[0] == edgeTag || proof(rest[2]) != noProof) {
			if state != Unknown {
				out = appendID(append(appendName(out[:0], name), nodeTag), s.count)
				bySource.Add(out)
			}
			s.addNode(name, max(state, Linked), 0)
			isAdded = true
		}
		if rest[0] == edgeTag {
			out = appendID(append(appendName(out[:0], rest[1:]), edgeTag), s.count-1)
			bySource.Add(out)
		}
		return nil
	})
}

func (s *Sorted) numberSources(ctx context.Context, bySource *extsort.Sorter) error {
	var from int64
	return scan(ctx, bySource, func(record []byte) error {
		if _, rest := cutName(record); rest[0] == nodeTag {
			from = readID(rest[1:])
		} else {
			s.addEdge(from, readID(rest[1:]))
		}
		return nil
	})
}
