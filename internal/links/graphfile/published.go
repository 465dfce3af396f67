package graphfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// Size is what reading a graph takes, in bytes.
type Size struct {
	Vertices, Edges, Ranks int64
	IsRemote               bool
}

// Size adds up the files that would be read. For a crawl, it estimates what they would hold.
func (g *Graph) Size(ctx context.Context) (s Size, err error) {
	if g.IsCrawl() {
		err = errors.Join(
			g.Nodes(ctx, func(graph.Node) error { s.Vertices += 8; return nil }),
			g.Edges(ctx, func(_, _ int64) error { s.Edges += 2; return nil }))
		return s, err
	}
	f := g.files
	sum := func(total *int64, locations []string, failure error) {
		err = errors.Join(err, failure)
		for _, location := range locations {
			size, failure := f.release.Size(ctx, location)
			*total += max(size, 0)
			s.IsRemote = s.IsRemote || download.IsURL(location)
			err = errors.Join(err, failure)
		}
	}
	if f.names == fromVertices {
		parts, failure := f.release.Parts(ctx, f.level, "vertices")
		sum(&s.Vertices, parts, failure)
	}
	if f.ranks == nil {
		location, _, failure := f.release.Find(ctx, f.level, "-ranks.txt.gz")
		sum(&s.Ranks, []string{location}, failure)
	}
	switch {
	case !g.HasEdges():
	case f.compressed.Location != "":
		sum(&s.Edges, []string{f.compressed.Location}, nil)
	default:
		parts, failure := f.release.Parts(ctx, f.level, "edges")
		sum(&s.Edges, parts, failure)
	}
	return s, err
}

// HasRanks reports whether the graph comes with a rank table for its level.
func (g *Graph) HasRanks() bool { return g.files != nil && g.files.ranks == nil && g.Level == g.filed }

// Ranks reads that table, under the graph's present names, which may so repeat.
func (g *Graph) Ranks(ctx context.Context, use func(release.Rank) error) error {
	return g.files.release.Ranks(ctx, g.files.level, func(row release.Rank) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		row.Name = g.rename(row.Name)
		return use(row)
	})
}

// Stats is a graph's figures, and where they are from.
type Stats struct {
	graph.Stats
	// States counts a crawl's nodes by how far it got with them.
	States map[string]int64 `json:"states,omitempty"`
	// Published is the .stats file that was read in place of the graph, if one was.
	Published string `json:"published,omitempty"`
}

// maxMeasured is the most edges that are loaded when their figures are published.
const maxMeasured = 1 << 30

// Stats measures the graph in memory. If it would have to be downloaded, is very large or
// has no edges here, its own .stats file is read instead, where it has one.
func (g *Graph) Stats(ctx context.Context) (Stats, error) {
	if g.files != nil && len(g.folds) == 0 {
		s, err := g.files.publishedStats(ctx)
		if err == nil && (download.IsURL(s.Published) || s.Arcs > maxMeasured || !g.HasEdges()) {
			return s, nil
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return s, err
		}
	}
	if !g.HasEdges() {
		return Stats{}, g.files.edges
	}
	loaded, err := g.Load(ctx, Reading)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{Stats: loaded.Stats()}
	if g.IsCrawl() {
		s.States = map[string]int64{graph.Crawled.String(): 0, graph.Failed.String(): 0, graph.Linked.String(): 0}
		for id := range s.Nodes {
			s.States[loaded.Node(id).State.String()]++
		}
	}
	return s, nil
}

func (f *files) publishedStats(ctx context.Context) (s Stats, err error) {
	text, location, err := f.release.Text(ctx, f.level, ".stats")
	if err != nil {
		return s, err
	}
	// The keys are those of the JSON form, so that is the way into the fields.
	numbers := map[string]json.RawMessage{}
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(line, "="); json.Valid([]byte(value)) {
			numbers[strings.TrimSpace(key)] = json.RawMessage(value)
		}
	}
	object, _ := json.Marshal(numbers) // each value is valid
	if err := json.Unmarshal(object, &s.Stats); err != nil || numbers["nodes"] == nil {
		return s, fmt.Errorf("%s is not a .stats file of key=number lines", location)
	}
	s.Published = location
	return s, nil
}
