package graphfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// files is a [graph.Source] over whichever of a level's files there are.
type files struct {
	release *release.Release
	level   release.Level // that the files are named for
	names   nameSource
	// edges and ranks are nil if there are such files, and otherwise say what was looked for.
	edges, ranks error
	compressed   release.BVGraph // zero if there is none
	skipEdges    bool
}

type nameSource uint8

const (
	noNames nameSource = iota // a node is called by its id
	fromVertices
	fromRanks // where there are no edges, which would need the ids
)

// findFiles finds the level asked for or, failing that, a finer one.
func findFiles(ctx context.Context, r *release.Release, o Options) (f *files, first error) {
	levels := []release.Level{cmp.Or(r.Level, o.Level, release.Host)}
	switch {
	case r.Level != "":
	case o.Level == "":
		levels = append(levels, release.Domain, release.Page)
	case o.Level != release.Page:
		levels = append(levels, release.Host, release.Page)
	}
	for _, level := range levels {
		f = &files{release: r, level: level, skipEdges: o.SkipEdges}
		err := f.look(ctx)
		if !errors.Is(err, fs.ErrNotExist) {
			return f, err
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (f *files) look(ctx context.Context) error {
	_, vertices := f.release.Parts(ctx, f.level, "vertices")
	_, _, f.ranks = f.release.Find(ctx, f.level, "-ranks.txt.gz")
	compressed, err := f.release.BVGraph(ctx, f.level)
	if err == nil {
		f.compressed = compressed
	} else {
		_, f.edges = f.release.Parts(ctx, f.level, "edges")
	}
	if err != nil && f.edges != nil && compressed.Location != "" {
		return fmt.Errorf("%s cannot be read: %v", compressed.Location, err) //nolint:errorlint // the graph is there, so no other is to be looked for
	}
	for _, err := range []error{vertices, f.ranks, err, f.edges} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	switch {
	case vertices == nil:
		f.names = fromVertices
	case f.edges == nil && (!f.skipEdges || f.ranks != nil):
	case f.ranks == nil:
		f.names = fromRanks
	default:
		return vertices
	}
	return nil
}

// trueLevel goes by the first node where the files' names do not say what they hold.
func (f *files) trueLevel(ctx context.Context) (level release.Level, err error) {
	if f.release.Level != "" || f.names == noNames || f.release.ID == "" || f.release.Naming() != release.ExactNames {
		return f.level, nil
	}
	level = f.level
	err = f.Nodes(ctx, func(n graph.Node) error {
		switch {
		case isURL(n.Name):
			level = release.Page
		case n.Hosts > 0:
			level = release.Domain
		case f.isAlsoOf(ctx, release.Host):
			level = release.Host
		}
		return release.ErrStop
	})
	return level, err
}

// isAlsoOf reports whether looking for another level finds these same files.
func (f *files) isAlsoOf(ctx context.Context, other release.Level) bool {
	suffix := "-vertices.txt.gz"
	if f.names == fromRanks {
		suffix = "-ranks.txt.gz"
	}
	own, _, _ := f.release.Find(ctx, f.level, suffix)
	location, _, err := f.release.Find(ctx, other, suffix)
	return err == nil && location == own
}

func (f *files) Nodes(ctx context.Context, use func(graph.Node) error) error {
	switch f.names {
	case fromVertices:
		return f.release.Nodes(ctx, f.level, func(id int64, name []byte, hosts int64) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return use(graph.Node{ID: id, Name: string(name), Hosts: hosts})
		})
	case fromRanks:
		id := int64(-1)
		return f.release.Ranks(ctx, f.level, func(row release.Rank) error {
			id++
			return cmp.Or(ctx.Err(), use(graph.Node{ID: id, Name: row.Name, Hosts: row.Hosts}))
		})
	}
	count, err := f.count(ctx)
	for id := int64(0); id < count && err == nil; id++ {
		err = cmp.Or(ctx.Err(), use(graph.Node{ID: id, Name: strconv.FormatInt(id, 10)}))
	}
	return err
}

// count returns how many nodes a graph without names has.
func (f *files) count(ctx context.Context) (n int64, err error) {
	if f.compressed.Location != "" {
		return f.compressed.Nodes, nil
	}
	var ends int64
	err = f.release.Edges(ctx, f.level, func(from, to int64) error {
		n, ends = max(n, from+1, to+1), ends+2
		return ctx.Err()
	})
	if err == nil && n > max(16*ends, 1<<24) {
		err = fmt.Errorf("%s has no vertices file, and an id of %d among only %d edges: ids should count from 0", f.release.Spec, n-1, ends/2)
	}
	return n, err
}

func (f *files) Edges(ctx context.Context, use func(from, to int64) error) error {
	if f.skipEdges || f.edges != nil {
		return nil
	}
	var count uint16
	return f.release.Edges(ctx, f.level, func(from, to int64) error {
		count++
		if count == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		return use(from, to)
	})
}
