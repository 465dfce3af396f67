package graphfile

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/bvgraph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Format is a way to write a graph. It can be a command-line flag.
type Format string

// The formats.
const (
	CommonCrawl Format = "cc"
	BVGraph     Format = "bvgraph"
	ASCII       Format = "ascii"
	Parquet     Format = "parquet"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's kind of value in help.
func (*Format) Type() string { return "format" }

// Set accepts the name of a format.
func (f *Format) Set(name string) error {
	*f = Format(strings.ToLower(name))
	if !slices.Contains([]Format{CommonCrawl, BVGraph, ASCII, Parquet}, *f) {
		return errors.New("use cc, bvgraph, ascii or parquet")
	}
	return nil
}

// Converted is what a conversion wrote.
type Converted struct {
	Nodes int64    `json:"nodes"`
	Arcs  int64    `json:"arcs"`
	Files []string `json:"files"`
}

// Convert writes the graph to files whose names start with prefix. It reads all of it
// first, so bad input replaces nothing.
func (g *Graph) Convert(ctx context.Context, format Format, prefix string) (Converted, error) {
	source, err := inOrder(ctx, g)
	if err != nil {
		return Converted{}, err
	}
	defer source.Close()
	c := &conversion{ordered: source, graph: g, prefix: prefix}
	switch {
	case format == Parquet:
		err = c.writeParquet(ctx)
	case format == ASCII && g.Level == release.Page && g.HasNames():
		err = c.writeClueWeb(ctx)
	default:
		write := map[Format]func(context.Context) error{CommonCrawl: c.writeEdges, BVGraph: c.writeBVGraph, ASCII: c.writeASCII}[format]
		err = write(ctx)
		if err == nil && (g.HasNames() || format == CommonCrawl) {
			err = writeVertices(ctx, c, c.path("-vertices.txt.gz"))
		}
	}
	return Converted{c.nodes, c.arcs, c.written}, err
}

type conversion struct {
	*ordered
	graph   *Graph
	prefix  string
	written []string
}

// path names a file that is about to be written.
func (c *conversion) path(suffix string) string {
	c.written = append(c.written, c.prefix+suffix)
	return c.prefix + suffix
}

func (c *conversion) writeEdges(ctx context.Context) error {
	return WriteEdges(ctx, c, c.path("-edges.txt.gz"))
}

func (c *conversion) writeBVGraph(ctx context.Context) error {
	var properties string
	err := atomicfile.Write(c.path(".graph"), func(lists io.Writer) error {
		return atomicfile.Write(c.path(".offsets"), func(offsets io.Writer) (err error) {
			w := bvgraph.NewWriter(lists, offsets)
			if err := c.lists(ctx, func(_ int64, successors []int64) error { w.Add(successors); return nil }); err != nil {
				return err
			}
			properties, err = w.Finish()
			return err
		})
	})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(c.path(".properties"), []byte(properties))
}

type vertexRow struct {
	ID    int64  `json:"id" parquet:"id,delta"`
	Name  string `json:"name" parquet:"name"`
	State string `json:"state" parquet:"state,optional,dict"`
	Hosts int64  `json:"n_hosts" parquet:"n_hosts,optional"`
}

type edgeRow struct {
	From int64 `json:"from_id" parquet:"from_id,delta"`
	To   int64 `json:"to_id" parquet:"to_id,delta"`
}

func (c *conversion) writeParquet(ctx context.Context) error {
	err := atomicfile.Write(c.path("-vertices.parquet"), func(w io.Writer) error {
		rows := listing.NewWriter[vertexRow](w, listing.Parquet)
		return errors.Join(c.Nodes(ctx, func(n graph.Node) error {
			row := vertexRow{ID: n.ID, Name: c.graph.Plain(n.Name), Hosts: n.Hosts}
			if n.State != graph.Unknown {
				row.State = n.State.String()
			}
			return rows.Write(row)
		}), rows.Close())
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(c.path("-edges.parquet"), func(w io.Writer) error {
		rows := listing.NewWriter[edgeRow](w, listing.Parquet)
		return errors.Join(c.Edges(ctx, func(from, to int64) error { return rows.Write(edgeRow{from, to}) }), rows.Close())
	})
}
