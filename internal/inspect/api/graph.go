package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// drawnHosts is as many as a picture can show.
	drawnHosts = 60
	// A sketch ends with whichever comes first.
	sketchedEntries, sketchedEdges = 20_000, 200_000
)

// Graph is the heart of the host graph.
type Graph struct {
	// Ranked says that these are the best hosts of the graph files. Otherwise they are
	// the most linked in the crawl's first visits.
	Ranked bool     `json:"ranked"`
	Nodes  []Node   `json:"nodes"` // best first
	Edges  [][2]int `json:"edges"` // from and to, by place in Nodes
}

// Node is a host, with its degrees in the whole graph.
type Node struct {
	Host string `json:"host"`
	In   int64  `json:"in_degree"`
	Out  int64  `json:"out_degree"`
}

// Graph returns the best hosts and the links between them.
func (c *Client) Graph(ctx context.Context) (g Graph, err error) {
	if err := c.dir.Check(); err != nil {
		return g, err
	}
	key := "/graph"
	if info, err := os.Stat(c.dir.Graph()); err == nil { // which is written after the journal's last entry
		key += fmt.Sprint(info.ModTime().UnixNano())
	}
	reply, err := remember(c, key, func() (Graph, error) { return GraphOf(ctx, c.dir) })
	if err != nil {
		return g, err
	}
	return g, json.Unmarshal(reply, &g)
}

// GraphOf reads the graph files or, until a run has written them, makes a sketch.
func GraphOf(ctx context.Context, dir folder.Dir) (Graph, error) {
	g, err := rankedGraph(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return sketchGraph(ctx, dir)
	}
	return g, err
}

func rankedGraph(ctx context.Context, dir folder.Dir) (Graph, error) {
	r, err := release.Servers{Client: download.New(io.Discard)}.Open(ctx, dir.Graph()+string(os.PathSeparator))
	if err != nil {
		return Graph{}, err
	}
	top, err := r.Top(ctx, release.Query{Level: release.Host, N: drawnHosts})
	if err != nil {
		return Graph{}, err
	}
	g := Graph{Ranked: true, Nodes: []Node{}, Edges: [][2]int{}}
	byName := map[string]int{}
	byID := map[int64]int{}
	for place, row := range top {
		g.Nodes = append(g.Nodes, Node{Host: release.Reverse(row.Name)})
		byName[row.Name] = place
	}
	err = r.Vertices(ctx, release.Host, func(id int64, name []byte) error {
		if place, ok := byName[string(name)]; ok {
			byID[id] = place
		}
		return nil
	})
	if err == nil {
		err = r.Edges(ctx, release.Host, func(from, to int64) error {
			addEdge(&g, byID, from, to)
			return nil
		})
	}
	return g, err
}

func sketchGraph(ctx context.Context, dir folder.Dir) (Graph, error) {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return Graph{}, err
	}
	defer file.Close()
	edges := map[[2]string]bool{}
	inDegree := map[string]int{}
	entries := 0
	for e, err := range file.From(0) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return Graph{}, err
		}
		entries++
		if entries > sketchedEntries || len(edges) > sketchedEdges {
			break
		}
		if e.Visit == nil || e.Visit.Status == 0 {
			continue
		}
		from := e.Visit.URL.Host()
		inDegree[from] += 0
		for _, link := range e.Visit.Links {
			if edge := [2]string{from, link.URL.Host()}; edge[1] != from && link.URL.IsWeb() && !edges[edge] {
				edges[edge] = true
				inDegree[edge[1]]++
			}
		}
	}
	hosts := slices.SortedFunc(maps.Keys(inDegree), func(a, b string) int { return cmp.Or(inDegree[b]-inDegree[a], cmp.Compare(a, b)) })
	g := Graph{Nodes: []Node{}, Edges: [][2]int{}}
	places := map[string]int{}
	for place, host := range hosts[:min(len(hosts), drawnHosts)] {
		g.Nodes = append(g.Nodes, Node{Host: host})
		places[host] = place
	}
	for edge := range edges {
		addEdge(&g, places, edge[0], edge[1])
	}
	slices.SortFunc(g.Edges, func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	return g, nil
}

// addEdge counts an edge for each end that has a place in g, and keeps it if both do.
func addEdge[K comparable](g *Graph, places map[K]int, from, to K) {
	source, hasSource := places[from]
	target, hasTarget := places[to]
	if hasSource {
		g.Nodes[source].Out++
	}
	if hasTarget {
		g.Nodes[target].In++
	}
	if hasSource && hasTarget {
		g.Edges = append(g.Edges, [2]int{source, target})
	}
}
