package mirrortest

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Graph is the lines of one level's files.
type Graph struct{ Ranks, Vertices, Edges []string }

// NewGraph ranks reversed names in the order given, and by PageRank in the opposite
// one. The node ranked i-th, from 0, links to the nodes ranked 0 and i/2.
func NewGraph(names ...string) Graph {
	g := Graph{Ranks: []string{"#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev"}}
	sorted := slices.Sorted(slices.Values(names))
	id := func(place int) int { id, _ := slices.BinarySearch(sorted, names[place]); return id }
	for i, name := range names {
		g.Ranks = append(g.Ranks, fmt.Sprintf("%d\t%d.5E1\t%d\t%dE-9\t%s", i+1, len(names)-i, len(names)-i, i+1, name))
		g.Vertices = append(g.Vertices, fmt.Sprint(i, "\t", sorted[i]))
		for _, to := range slices.Compact([]int{0, i / 2}) {
			if to != i {
				g.Edges = append(g.Edges, fmt.Sprint(id(i), "\t", id(to)))
			}
		}
	}
	return g
}

// Prefix returns how the paths of a release's files of one level begin.
func Prefix(id, level string) string {
	return fmt.Sprintf("projects/hyperlinkgraph/%s/%s/%[1]s-%[2]s", id, level)
}

// List writes a graphinfo.json of one release.
func (m *Mirror) List(id string, crawls ...string) {
	listed, _ := json.Marshal(crawls) // strings always encode
	m.Put("graphinfo.json", fmt.Appendf(nil, `[{"id":%q,"crawls":%s}]`, id, listed))
}

// Publish lays out a level as Common Crawl does: domains in single files, hosts in
// three listed parts, of which each edge part spans all ids.
func (m *Mirror) Publish(id, level string, g Graph) {
	const parts = 3
	m.Put(Prefix(id, level)+"-ranks.txt.gz", Gzip(g.Ranks...))
	for kind, lines := range map[string][]string{"vertices": g.Vertices, "edges": g.Edges} {
		if level == "domain" {
			m.Put(Prefix(id, level)+"-"+kind+".txt.gz", Gzip(lines...))
			continue
		}
		var split [parts][]string
		for i, line := range lines {
			part := i % parts
			if kind == "vertices" {
				part = i * parts / len(lines)
			}
			split[part] = append(split[part], line)
		}
		var paths []string
		for i, part := range split {
			paths = append(paths, Part(id, kind, i))
			m.Put(paths[i], Gzip(part...))
		}
		m.Put(Prefix(id, level)+"-"+kind+".paths.gz", Gzip(paths...))
	}
}

// Part returns the path of a part of the host "vertices" or "edges".
func Part(id, kind string, i int) string {
	return fmt.Sprintf("projects/hyperlinkgraph/%s/host/%s/part-%05d-5f2c-c000.txt.gz", id, kind, i)
}
