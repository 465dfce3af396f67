package compare

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/parser"
)

type sharedHostRow struct {
	Host           string `json:"host" parquet:"host"`
	OursHarmonic   *int64 `json:"ours_harmonic_pos" parquet:"ours_harmonic_pos"`
	TheirsHarmonic *int64 `json:"theirs_harmonic_pos" parquet:"theirs_harmonic_pos"`
	OursPageRank   *int64 `json:"ours_pagerank_pos" parquet:"ours_pagerank_pos"`
	TheirsPageRank *int64 `json:"theirs_pagerank_pos" parquet:"theirs_pagerank_pos"`
}

type changedNameRow struct {
	Host   string `json:"host" parquet:"host"`
	Graph  string `json:"graph" parquet:"graph"`
	Change string `json:"change" parquet:"change"`
}

type edgeRow struct {
	From string `json:"from" parquet:"from"`
	To   string `json:"to" parquet:"to"`
}

// newEdgeRow is an edge that only ours has, and a page that has the link, if ours is a crawl.
type newEdgeRow struct {
	From    string `json:"from" parquet:"from"`
	To      string `json:"to" parquet:"to"`
	Witness string `json:"witness" parquet:"witness"`
}

// reportName is not report.html, so that the files can go in a crawl folder.
const reportName = "comparison.html"

func (c *comparison) writeFiles(ctx context.Context) error {
	if c.lists == nil {
		return nil
	}
	p := &page{Result: &c.Result, suffixes: map[string]int64{}}
	for _, write := range []func(context.Context, *page) error{c.writeNewHosts, c.writeSharedHosts, c.writeChangedNames, c.writeEdges} {
		if err := write(ctx, p); err != nil {
			return err
		}
	}
	return c.write(reportName, p.write)
}

func (c *comparison) write(name string, fill func(io.Writer) error) error {
	path := filepath.Join(c.options.Out, name)
	err := atomicfile.Write(path, fill)
	c.Files = append(c.Files, path)
	return err
}

// remove deletes a list from an earlier run, which would pass for this one's.
func (c *comparison) remove(name string) error {
	if err := os.Remove(filepath.Join(c.options.Out, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c *comparison) listName(stem string) string {
	if c.options.Format == listing.Table {
		return stem + ".txt"
	}
	return stem + "." + string(c.options.Format)
}

func writeList[Row any](c *comparison, stem string, fill func(add func(Row) error) error) error {
	return c.write(c.listName(stem), func(w io.Writer) error {
		rows := listing.NewWriter[Row](w, c.options.Format)
		return errors.Join(fill(rows.Write), rows.Close())
	})
}

func (c *comparison) writeSharedHosts(_ context.Context, _ *page) error {
	return writeList(c, "shared-hosts", func(add func(sharedHostRow) error) error {
		for id := range int64(c.graph.Len()) {
			if !c.isShared.has(id) {
				continue
			}
			position := func(side, measure int) *int64 {
				if c.Ranks == nil || c.places[side][id][measure].position == 0 {
					return nil
				}
				return &c.places[side][id][measure].position
			}
			if err := add(sharedHostRow{c.held.Plain(c.graph.Node(id).Name), position(0, harmonic), position(1, harmonic), position(0, pageRank), position(1, pageRank)}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *comparison) writeChangedNames(ctx context.Context, _ *page) error {
	return writeList(c, "changed-names", func(add func(changedNameRow) error) error {
		return c.lists.read(ctx, changedNames, func(fields []string) error {
			return add(changedNameRow{c.ours.Plain(fields[0]), fields[1], fields[2]})
		})
	})
}

func (c *comparison) writeEdges(ctx context.Context, p *page) error {
	if c.Edges == nil {
		return errors.Join(c.remove(c.listName("new-edges")), c.remove(c.listName("missing-edges")), c.remove(c.listName("shared-edges")))
	}
	unnamed := missingEdges
	if c.streamed == c.ours {
		unnamed = newEdges
	}
	if err := c.lists.name(ctx, c.streamed, unnamed); err != nil {
		return err
	}
	writePlain := func(stem string, from list) error {
		return writeList(c, stem, func(add func(edgeRow) error) error {
			return c.lists.read(ctx, from, func(fields []string) error { return add(edgeRow{c.ours.Plain(fields[0]), c.ours.Plain(fields[1])}) })
		})
	}
	return errors.Join(c.writeNewEdges(ctx, p), writePlain("missing-edges", missingEdges), writePlain("shared-edges", sharedEdges))
}

// writeNewEdges sorts the witnesses in with the new edges, each of which is then followed by its own.
func (c *comparison) writeNewEdges(ctx context.Context, p *page) error {
	err := c.ours.Witnesses(ctx, func(page parser.URL, from, to string) error {
		c.lists.add(newEdges, from, to, string(page))
		return nil
	})
	if err != nil {
		return err
	}
	return writeList(c, "new-edges", func(add func(newEdgeRow) error) error {
		var waiting [2]string
		return c.lists.read(ctx, newEdges, func(fields []string) error {
			edge, witness := [2]string(fields), ""
			switch {
			case len(fields) == 2 && c.ours.IsCrawl():
				waiting = edge
				return nil
			case len(fields) > 2 && edge != waiting:
				return nil
			case len(fields) > 2:
				waiting, witness = [2]string{}, fields[2]
			}
			row := newEdgeRow{c.ours.Plain(edge[0]), c.ours.Plain(edge[1]), witness}
			p.addNewEdge(row)
			return add(row)
		})
	})
}
