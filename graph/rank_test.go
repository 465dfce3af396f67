package graph_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// adjacency is a [graph.Source] of successor lists.
type adjacency [][]int

func (a adjacency) Nodes(_ context.Context, use func(graph.Node) error) error {
	for id := range a {
		if err := use(graph.Node{ID: int64(id), Name: fmt.Sprint("org.site", id)}); err != nil {
			return err
		}
	}
	return nil
}

func (a adjacency) Edges(_ context.Context, use func(from, to int64) error) error {
	for from, list := range slices.Backward(a) {
		for _, to := range list {
			if err := use(int64(from), int64(to)); err != nil {
				return err
			}
		}
	}
	return nil
}

func randomGraph(seed uint64, nodes, maxDegree int) adjacency {
	random, a := rand.New(rand.NewPCG(seed, 0)), make(adjacency, nodes)
	for from := range a {
		for range random.IntN(maxDegree + 1) {
			if to := random.IntN(1 + random.IntN(nodes)); !slices.Contains(a[from], to) {
				a[from] = append(a[from], to)
			}
		}
	}
	return a
}

func distance(a, b []float64) (sum float64) {
	for i := range a {
		sum += math.Abs(a[i] - b[i])
	}
	return sum
}

func TestAgainstPlainAlgorithms(t *testing.T) {
	for seed := range uint64(30) {
		a := randomGraph(seed, 1+int(seed)*7, []int{1, 2, 3, 4, 40}[seed%5])
		g := testkit.Must(graph.Load(t.Context(), a))
		r := testkit.Must(g.Rank(t.Context(), 0))
		if d := distance(r.PageRank, simweb.PageRank(a)); d > 1e-6 {
			t.Errorf("seed %d: PageRank is off by %g", seed, d)
		}
		if d := distance(r.Harmonic, simweb.Harmonic(a)); d > 1e-9 || r.StdErr != 0 {
			t.Errorf("seed %d: harmonic centrality is off by %g", seed, d)
		}
		// Nodes are in one component if they reach the same nodes, themselves included.
		sizes := map[string]int64{}
		for start := range a {
			reached := []int{start}
			for i := 0; i < len(reached); i++ {
				for _, to := range a[reached[i]] {
					if !slices.Contains(reached, to) {
						reached = append(reached, to)
					}
				}
			}
			slices.Sort(reached)
			sizes[fmt.Sprint(reached)]++
		}
		var largest int64
		for _, size := range sizes {
			largest = max(largest, size)
		}
		if s := g.Stats(); s.Components != int64(len(sizes)) || s.LargestComponent != largest {
			t.Errorf("seed %d: got %+v, want %d components of up to %d", seed, s, len(sizes), largest)
		}
	}
}

// A crawl's graph has few hosts with edges out, and here enough of them for several batches.
func TestHarmonicCentralityOfACrawlsShape(t *testing.T) {
	const crawled, nodes = 600, 1500
	for seed, degree := range []int{1, 3, 30} {
		random, a := rand.New(rand.NewPCG(uint64(seed), 1)), make(adjacency, nodes)
		sources := random.Perm(nodes)[:crawled]
		for i, from := range sources {
			if i < 40 { // a chain
				a[from] = append(a[from], sources[i+1])
			}
			for range degree {
				a[from] = append(a[from], random.IntN(nodes), sources[random.IntN(crawled)])
			}
			slices.Sort(a[from])
			a[from] = slices.Compact(a[from])
		}
		r := testkit.Must(testkit.Must(graph.Load(t.Context(), a)).Rank(t.Context(), graph.Exact))
		if d := distance(r.Harmonic, simweb.Harmonic(a)); d > 1e-6 {
			t.Errorf("degree %d: harmonic centrality is off by %g in all", degree, d)
		}
	}
}

func TestFoldingInMemoryAgreesWithSorting(t *testing.T) {
	byLastDigits := graph.Folding{CountHosts: true, TempDir: t.TempDir(), Rename: func(name string) string { return name[len(name)-2:] }}
	g := testkit.Must(graph.Load(t.Context(), randomGraph(1, 500, 4)))
	sorted := testkit.Must(graph.Fold(t.Context(), g, byLastDigits))
	defer sorted.Close()
	if got, want := testkit.Must(g.Fold(t.Context(), byLastDigits)), testkit.Must(graph.Load(t.Context(), sorted)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got.Stats(), want.Stats())
	}
}

func TestLargeGraphOnAnyNumberOfCores(t *testing.T) {
	a := randomGraph(1, 34_000, 16)
	g := testkit.Must(graph.Load(t.Context(), a))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := testkit.Must(g.Rank(t.Context(), 64))
	runtime.GOMAXPROCS(5)
	five := testkit.Must(g.Rank(t.Context(), 64))
	if !slices.Equal(one.PageRank, five.PageRank) || !slices.Equal(one.Harmonic, five.Harmonic) {
		t.Error("the ranks depend on the number of cores")
	}
	if d := distance(one.PageRank, simweb.PageRank(a)); d > 1e-7 {
		t.Errorf("PageRank is off by %g", d)
	}
}

// The nodes of one graph share their counters' luck, and so most of their error. A standard
// error is thus a claim about many draws, here made by giving a graph other ids.
func TestHyperBallIsWithinItsStatedError(t *testing.T) {
	const nodes, draws = 300, 16
	chain := make(adjacency, 40)
	for node := range len(chain) - 1 {
		chain[node] = []int{node + 1}
	}
	for name, a := range map[string]adjacency{"sparse": randomGraph(1, nodes, 3), "dense": randomGraph(2, nodes, 12), "chain": chain} {
		exact := testkit.Must(testkit.Must(graph.Load(t.Context(), a)).Rank(t.Context(), graph.Exact)).Harmonic
		var bias, squares float64
		for draw := range draws {
			shift := draw * len(a)
			shifted := make(adjacency, shift+len(a))
			for from, list := range a {
				for _, to := range list {
					shifted[shift+from] = append(shifted[shift+from], shift+to)
				}
			}
			estimate, stdErr, err := testkit.Must(graph.Load(t.Context(), shifted)).Harmonic(t.Context(), 256)
			check(err)
			if stdErr != 0.065 {
				t.Fatalf("the error is stated as %g", stdErr)
			}
			for node, want := range exact {
				off := (estimate[shift+node] - want) / max(want, 1)
				bias, squares = bias+off/float64(draws*len(a)), squares+off*off/float64(draws*len(a))
			}
		}
		// The mean of 16 draws has a quarter of the error of one.
		got := math.Sqrt(squares)
		t.Logf("%s: error %.4f, bias %.4f", name, got, bias)
		if got == 0 || got > 0.065 || math.Abs(bias) > 2*0.065/4 {
			t.Error("that is too much")
		}
	}
}

func TestTiesGoByID(t *testing.T) {
	var table strings.Builder
	check(testkit.Must(testkit.Must(graph.Load(t.Context(), adjacency{{1}, {2}, {3}, {0}})).Rank(t.Context(), 0)).WriteTable(&table))
	for i, row := range strings.Split(table.String(), "\n")[1:5] {
		if want := fmt.Sprintf("%d\t1.8333334\t%[1]d\t0.25\torg.site%d", i+1, i); row != want {
			t.Errorf("got %q, want %q", row, want)
		}
	}
}

func TestEdgeToNoNode(t *testing.T) {
	_, loadErr := graph.Load(t.Context(), adjacency{{1}, {2}})
	_, foldErr := graph.Fold(t.Context(), adjacency{{1}, {2}}, graph.Domains())
	for _, err := range []error{loadErr, foldErr} {
		if err == nil || !strings.Contains(err.Error(), "from 1 to 2, but only 2 nodes") {
			t.Errorf("got %v", err)
		}
	}
}

func TestUK1996(t *testing.T) {
	levels := []string{"domain", "host"}
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		levels = levels[:1] // the race detector makes the searches ten times as slow, and the smaller graph shows it as much
	}
	for _, level := range levels {
		prefix := testkit.Shared(t, "derived/uk-1996") + "/uk-1996-" + level
		source := testkit.Must(graphfile.Open(t.Context(), prefix, graphfile.Options{Servers: release.Servers{Client: download.New(nil)}}))
		r := testkit.Must(testkit.Must(graph.Load(t.Context(), source)).Rank(t.Context(), 0))
		rows := strings.Split(strings.TrimSpace(testkit.Must(textfile.Read(prefix+"-expected.tsv.gz"))), "\n")[1:]
		var off float64
		for _, row := range rows {
			var id int
			var harmonic, pageRank float64
			testkit.Must(fmt.Sscan(row, &id, &harmonic, &pageRank))
			off += math.Abs(r.PageRank[id] - pageRank)
			if math.Abs(r.Harmonic[id]-harmonic) > 1e-9 {
				t.Fatalf("%s %d: harmonic centrality is %v, want %v", level, id, r.Harmonic[id], harmonic)
			}
		}
		t.Logf("%s: PageRank is off by %.1e", level, off)
		if off > 1e-6 || len(rows) != len(r.PageRank) {
			t.Errorf("%s: that is too much, or %d rows are not all", level, len(rows))
		}
	}
}
