package simweb

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

// ReleaseID names the mock release.
const ReleaseID = "cc-main-2026-sim-ulat-ed"

// Release returns a mirror that holds one release of the model and its crawl's URL index,
// in Common Crawl's layout. Like a real one it knows only part of the web: it lacks
// the last fifth of the hosts, and a third of the pages.
func (m *Model) Release() fstest.MapFS {
	known := map[string]bool{}
	for _, host := range m.Hosts[:len(m.Hosts)-len(m.Hosts)/5] {
		known[host] = true
	}
	files := fstest.MapFS{}
	sizes := map[release.Level]string{}
	for level, fold := range map[release.Level]func(string) string{release.Host: strings.Clone, release.Domain: release.DomainOf} {
		g := mockGraph{members: map[string]int{}, edges: map[[2]string]bool{}}
		for host := range known {
			g.members[release.Reverse(fold(host))]++
		}
		for u, page := range m.Pages {
			for _, link := range page.Links {
				from := parser.URL(u).Host()
				to := parser.URL(link).Host()
				if known[from] && known[to] && fold(from) != fold(to) && Random(u).IntN(3) > 0 {
					g.edges[[2]string{release.Reverse(fold(from)), release.Reverse(fold(to))}] = true
				}
			}
		}
		g.write(files, level)
		sizes[level] = fmt.Sprintf(`{"nodes":%d,"arcs":%d}`, len(g.members), len(g.edges))
	}
	files["graphinfo.json"] = &fstest.MapFile{Data: fmt.Appendf(nil, `[{"id":%q,"crawls":[%q],"stats":{"host":%s,"domain":%s}}]`,
		ReleaseID, CrawlID, sizes[release.Host], sizes[release.Domain])}
	m.addURLIndex(files, known)
	return files
}

type mockGraph struct {
	members map[string]int // by reversed name
	edges   map[[2]string]bool
}

func (g mockGraph) write(files fstest.MapFS, level release.Level) {
	names := slices.Sorted(maps.Keys(g.members))
	links := make([][]int, len(names))
	for edge := range g.edges {
		from, _ := slices.BinarySearch(names, edge[0])
		to, _ := slices.BinarySearch(names, edge[1])
		links[from] = append(links[from], to)
	}
	label := func(id int) string {
		if level == release.Domain {
			return fmt.Sprint(names[id], "\t", g.members[names[id]])
		}
		return names[id]
	}
	var vertices, edges []string
	for id := range names {
		vertices = append(vertices, fmt.Sprintf("%d\t%s\n", id, label(id)))
		for _, to := range slices.Sorted(slices.Values(links[id])) {
			edges = append(edges, fmt.Sprintf("%d\t%d\n", id, to))
		}
	}

	dir := fmt.Sprintf("projects/hyperlinkgraph/%s/%s/", ReleaseID, level)
	prefix := fmt.Sprintf("%s%s-%s-", dir, ReleaseID, level)
	files[prefix+"ranks.txt.gz"] = zipped(rankTable(links, label, level)...)
	for kind, lines := range map[string][]string{"vertices": vertices, "edges": edges} {
		if level == release.Domain {
			files[prefix+kind+".txt.gz"] = zipped(lines...)
			continue
		}
		parts := [][]string{lines[:len(lines)/2], lines[len(lines)/2:]}
		if kind == "edges" { // each part spans all ids, as in a real release
			parts = make([][]string, 2)
			for i, line := range lines {
				parts[i%2] = append(parts[i%2], line)
			}
		}
		var paths []string
		for i, part := range parts {
			path := fmt.Sprintf("%s%s/part-%05d-c000.txt.gz", dir, kind, i)
			files[path] = zipped(part...)
			paths = append(paths, path+"\n")
		}
		files[prefix+kind+".paths.gz"] = zipped(paths...)
	}
}

func rankTable(links [][]int, label func(int) string, level release.Level) []string {
	harmonic, pageRank := Harmonic(links), PageRank(links)
	order := func(score []float64) []int {
		ids := make([]int, len(links))
		for id := range ids {
			ids[id] = id
		}
		slices.SortStableFunc(ids, func(a, b int) int { return cmp.Compare(score[b], score[a]) })
		return ids
	}
	rows := []string{"#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\n"}
	if level == release.Domain {
		rows[0] = strings.Replace(rows[0], "\n", "\t#n_hosts\n", 1)
	}
	byPageRank := order(pageRank)
	for i, id := range order(harmonic) {
		rows = append(rows, fmt.Sprintf("%d\t%g\t%d\t%g\t%s\n", i+1, float32(harmonic[id]), slices.Index(byPageRank, id)+1, pageRank[id], label(id)))
	}
	return rows
}

func zipped(lines ...string) *fstest.MapFile {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(strings.Join(lines, ""))) // to memory: it cannot fail
	_ = w.Close()
	return &fstest.MapFile{Data: out.Bytes()}
}
