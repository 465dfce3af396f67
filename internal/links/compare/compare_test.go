package compare

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const oldRelease, newRelease = "cc-main-2025-oct-nov-dec", "cc-main-2026-jan-feb-mar"

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// links maps each crawled host to those that it links to.
type links map[string][]string

func (l links) crawl(t *testing.T) string {
	dir := folder.Dir(t.TempDir())
	testkit.Must(dir.Lock())()
	file := testkit.Must(journal.OpenAppend(dir.Journal()))
	defer file.Close()
	for host, targets := range l {
		v := &journal.Visit{URL: parser.URL("http://" + host + "/page"), Status: 200}
		for _, target := range targets {
			v.Links = append(v.Links, parser.Link{URL: parser.URL("http://" + target + "/")})
		}
		testkit.Must(file.Append(&journal.Entry{Visit: v}))
	}
	return string(dir)
}

func (l links) files(t *testing.T, id string, format graphfile.Format) string {
	prefix := filepath.Join(t.TempDir(), id+"-host")
	testkit.Must(open(t, l.crawl(t), false).Convert(t.Context(), format, prefix))
	return prefix
}

func (l links) sets() (hosts, edges map[string]bool) {
	hosts, edges = map[string]bool{}, map[string]bool{}
	for from, targets := range l {
		hosts[from] = true
		for _, to := range targets {
			hosts[to] = true
			if from != to {
				edges[from+","+to] = true
			}
		}
	}
	return hosts, edges
}

func open(t *testing.T, spec string, quick bool) *graphfile.Graph {
	client := download.New(nil)
	client.CacheDir = t.TempDir()
	g := testkit.Must(graphfile.Open(t.Context(), spec, graphfile.Options{Servers: release.Servers{Client: client, Mirror: t.TempDir()}, SkipEdges: quick}))
	t.Cleanup(func() { check(g.Close()) })
	return g
}

func run(t *testing.T, ours, theirs string, o Options) (result Result, rows func(name string) []string) {
	o.Out, o.Format = t.TempDir(), listing.CSV
	result = testkit.Must(Run(t.Context(), open(t, ours, o.Quick), open(t, theirs, o.Quick), o))
	return result, func(name string) []string {
		lines := strings.Fields(string(testkit.Must(os.ReadFile(filepath.Join(o.Out, name)))))
		if strings.HasSuffix(name, ".csv") {
			lines = lines[1:]
		}
		return slices.Sorted(slices.Values(lines))
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func randomLinks(random *rand.Rand, crawled int) links {
	l, host := links{}, func() string { return fmt.Sprintf("h%d.org", random.IntN(10+crawled)) }
	for range crawled {
		from := host()
		for range 1 + random.IntN(8) {
			if to := host(); to != from {
				l[from] = append(l[from], to)
			}
		}
	}
	return l
}

func only(set map[string]bool, keep func(string) bool) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Collect(maps.Keys(set)), func(key string) bool { return !keep(key) })))
}

// The seeds cover ours as the smaller and the larger, as a crawl and as files.
func TestAgainstSets(t *testing.T) {
	for seed := range 8 {
		random, sizes := rand.New(rand.NewPCG(uint64(seed), 0)), []int{8, 150}
		ours, theirs := randomLinks(random, sizes[seed%2]), randomLinks(random, sizes[1-seed%2])
		spec, isCrawl := ours.crawl(t), seed&2 == 0
		if !isCrawl {
			spec = ours.files(t, "ours", graphfile.CommonCrawl)
		}
		result, rows := run(t, spec, theirs.files(t, newRelease, []graphfile.Format{graphfile.CommonCrawl, graphfile.BVGraph}[seed/4]), Options{})

		ourHosts, ourEdges := ours.sets()
		theirHosts, theirEdges := theirs.sets()
		source := func(edge string) string { return edge[:strings.IndexByte(edge, ',')] }
		newHosts := only(ourHosts, func(host string) bool { return !theirHosts[host] })
		shared := only(ourEdges, func(edge string) bool { return theirEdges[edge] })
		missing := only(theirEdges, func(edge string) bool { return !ourEdges[edge] && ours[source(edge)] != nil })
		added := only(ourEdges, func(edge string) bool { return !theirEdges[edge] })
		for i, edge := range added {
			added[i] += ","
			if isCrawl {
				added[i] += "http://" + source(edge) + "/page"
			}
		}
		expect(t, "new hosts", rows("new-hosts.txt"), newHosts)
		expect(t, "shared edges", rows("shared-edges.csv"), shared)
		expect(t, "missing edges", rows("missing-edges.csv"), missing)
		expect(t, "new edges", rows("new-edges.csv"), added)
		expect(t, "counts", []int64{result.Hosts.Both, result.Hosts.New, result.Hosts.Theirs, result.Edges.Both, result.Edges.New, result.Edges.Missing, result.Edges.Theirs},
			[]int64{int64(len(ourHosts) - len(newHosts)), int64(len(newHosts)), int64(len(theirHosts)), int64(len(shared)), int64(len(added)), int64(len(missing)), int64(len(theirEdges))})
		expect(t, "Jaccard", result.Edges.Jaccard, float64(len(shared))/float64(len(theirEdges)+len(added)))
	}
}

func TestNaming(t *testing.T) {
	ours := links{"www.a.com": {"a.com", "www.b.com", "10.0.0.1", "www.com"}, "a.com": {"b.com"}}
	theirs := links{"a.com": {"b.com", "c.com"}, "b.com": {"c.com"}}

	result, rows := run(t, ours.crawl(t), theirs.files(t, oldRelease, graphfile.CommonCrawl), Options{})
	expect(t, "folded", result.Ours.Folded, Names{2, []string{"www.a.com", "www.b.com"}})
	expect(t, "dropped", result.Ours.Dropped, Names{1, []string{"10.0.0.1"}})
	expect(t, "edges", *result.Edges, Edges{Overlap{Ours: 2, Theirs: 3, Both: 1, New: 1, Jaccard: 0.25}, 1, 1.0 / 3})
	expect(t, "new edges", rows("new-edges.csv"), []string{"a.com,www.com,http://www.a.com/page"})

	_, rows = run(t, ours.crawl(t), theirs.files(t, newRelease, graphfile.CommonCrawl), Options{})
	expect(t, "with www. kept", rows("new-hosts.txt"), []string{"www.a.com", "www.b.com", "www.com"})

	result, _ = run(t, theirs.files(t, oldRelease, graphfile.CommonCrawl), ours.files(t, newRelease, graphfile.BVGraph), Options{})
	expect(t, "the newer release is folded", []int64{result.Theirs.Folded.Count, result.Hosts.Both, result.Edges.Both}, []int64{2, 2, 1})

	result, _ = run(t, ours.crawl(t), theirs.crawl(t), Options{})
	expect(t, "two crawls", result.Hosts.New, 4)

	result, _ = run(t, ours.crawl(t), ours.files(t, newRelease, graphfile.CommonCrawl), Options{})
	expect(t, "a name that the release has", []int64{result.Ours.Dropped.Count, result.Hosts.Both}, []int64{0, 6})
}

func writeRanks(path string, hosts ...string) string {
	check(release.WriteFile(path, func(w io.Writer) error {
		for i, host := range hosts {
			fmt.Fprintf(w, "%d\t%d\t%[1]d\t0.1\t%[3]s\n", i+1, 100-i, release.Reverse(host))
		}
		return nil
	}))
	return path
}

func TestRankTablesAlone(t *testing.T) {
	ours := writeRanks(filepath.Join(t.TempDir(), "host-ranks.txt.gz"), "d.org", "a.org", "x.org", "b.org", "c.org")
	theirs := writeRanks(filepath.Join(t.TempDir(), "host-ranks.txt.gz"), "a.org", "b.org", "c.org", "d.org")
	result, rows := run(t, ours, theirs, Options{})
	if result.Edges != nil || len(result.Notes) != 1 || math.Abs(*result.Ranks.Harmonic.Spearman+0.2) > 1e-12 || result.Ranks.PageRank.Spearman != nil {
		t.Errorf("got %+v, %+v", result, result.Ranks)
	}
	expect(t, "top", result.Ranks.Harmonic.Top[0], Top{10, 4, 1})
	expect(t, "risers", result.Ranks.Risers, []Mover{{"d.org", 1, 4}})
	expect(t, "fallers", result.Ranks.Fallers, []Mover{{"a.org", 2, 1}, {"b.org", 3, 2}, {"c.org", 4, 3}})
	expect(t, "shared", rows("shared-hosts.csv"), []string{"a.org,2,1,2,1", "b.org,4,2,4,2", "c.org,5,3,5,3", "d.org,1,4,1,4"})
}

func TestNamesStayText(t *testing.T) {
	ours := writeRanks(filepath.Join(t.TempDir(), "host-ranks.txt.gz"), "<b>", "=1+1", "a")
	_, rows := run(t, ours, writeRanks(filepath.Join(t.TempDir(), "host-ranks.txt.gz"), "a", "=1+1"), Options{})
	if page := strings.Join(rows(reportName), " "); strings.Contains(page, "<b>") || !strings.Contains(page, "&lt;b&gt;") {
		t.Error("a name is not escaped in the report")
	}
	expect(t, "shared", rows("shared-hosts.csv")[0], "'=1+1,2,2,2,2")
}

func TestDownloads(t *testing.T) {
	theirs := randomLinks(rand.New(rand.NewPCG(1, 1)), 100)
	prefix := theirs.files(t, newRelease, graphfile.BVGraph)
	testkit.Must(open(t, prefix, false).Convert(t.Context(), graphfile.CommonCrawl, prefix))
	writeRanks(prefix+"-ranks.txt.gz", "h1.org", "h2.org")
	for quick, want := range map[bool][]string{
		false: {"-ranks.txt.gz", "-vertices.txt.gz", ".graph", ".properties"},
		true:  {"-ranks.txt.gz", "-vertices.txt.gz", ".properties"},
	} {
		var (
			mu      sync.Mutex
			fetched []string
			log     strings.Builder
		)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			path := filepath.Join(filepath.Dir(prefix), r.URL.Path)
			if _, err := os.Stat(path); r.Method == http.MethodGet && !errors.Is(err, os.ErrNotExist) {
				mu.Lock()
				fetched = append(fetched, strings.TrimPrefix(path, prefix))
				mu.Unlock()
			}
			http.ServeFile(w, r, path)
		}))
		result, _ := run(t, links{"h1.org": {"h2.org"}}.crawl(t), server.URL+"/"+filepath.Base(prefix), Options{Quick: quick, Log: &log})
		server.Close()
		expect(t, "files fetched, once each", slices.Sorted(slices.Values(fetched)), want)
		if (result.Edges == nil) != quick || result.Ranks.Shared != 2 || !strings.HasPrefix(log.String(), "Downloading up to ") {
			t.Errorf("quick %v: got %+v after %q", quick, result, &log)
		}
	}
}
