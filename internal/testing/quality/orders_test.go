//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// linkedWeb is a graph of pages, all of which can be reached from the first.
type linkedWeb struct {
	urls  []string
	links [][]int
}

// newLinkedWeb makes each host a tree, and gives each page the further links that cite chooses.
func newLinkedWeb(random *rand.Rand, hosts, perHost int, cite func(page, home, parent int) []int) linkedWeb {
	n := hosts * perHost
	w := linkedWeb{links: make([][]int, n)}
	for page := range n {
		home := page - page%perHost
		parent := random.IntN(max(page, 1))
		if page > home {
			parent = home + random.IntN(page-home)
		}
		w.urls = append(w.urls, fmt.Sprintf("http://host%d.example/%d", page/perHost, page))
		w.links[parent], w.links[page] = append(w.links[parent], page), cite(page, home, parent)
	}
	for page, targets := range w.links {
		targets = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(targets))), func(to int) bool { return to == page })
		random.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		w.links[page] = targets
	}
	return w
}

// skewed returns a chooser of numbers under n, whose k-th favourite comes up in proportion to k^-0.8.
func skewed(random *rand.Rand, n int) func() int {
	favourites := random.Perm(n)
	return func() int { return favourites[int(float64(n)*math.Pow(random.Float64(), 5))] }
}

// citationWeb has links that go anywhere, and most of them to a few pages.
func citationWeb(hosts, perHost int) linkedWeb {
	random := simweb.Random("citations")
	popular := skewed(random, hosts*perHost)
	return newLinkedWeb(random, hosts, perHost, func(_, _, _ int) (targets []int) {
		for range 1 + random.IntN(9) {
			targets = append(targets, popular())
		}
		return targets
	})
}

// navigationWeb has links that mostly stay on their host, and otherwise go to a popular home page.
func navigationWeb(hosts, perHost int) linkedWeb {
	random := simweb.Random("navigation")
	popularHost, popularPage := skewed(random, hosts), skewed(random, perHost)
	return newLinkedWeb(random, hosts, perHost, func(_, home, parent int) []int {
		targets := []int{home, parent, home + popularPage(), home + popularPage()}
		if random.IntN(2) == 0 {
			targets = append(targets, perHost*popularHost())
		}
		return targets
	})
}

// crawl returns the pages that an order fetches within a budget.
func (w linkedWeb) crawl(t *testing.T, order string, budget int) (fetched []int) {
	simulate(t, fmt.Sprint(order, " ", budget), func(t *testing.T, c *crawltest.Crawl) {
		serve(c, "*.example", func(r *http.Request) string {
			var hrefs []string
			for _, to := range w.links[number(r.URL.Path)] {
				hrefs = append(hrefs, w.urls[to])
			}
			return simweb.HTML(r.URL.Path, hrefs...)
		})
		c.Config.Seeds.URLs, c.Config.Discovery.Order = w.urls[:1], order
		c.Config.Scope.MaxHops, c.Config.Scope.MaxPages, c.Config.Politeness.IPDelay.Duration = 1000, int64(budget), 0
		c.Run()
		for _, u := range c.Requested() {
			fetched = append(fetched, number(path.Base(u)))
		}
		if len(fetched) != budget {
			t.Fatalf("%d pages on a budget of %d", len(fetched), budget)
		}
	})
	return fetched
}

func TestDiscoveryOrders(t *testing.T) {
	add := table(t, "web\torder\tPageRank mass at 10% of the pages\tat 30%")
	hosts, perHost := size(16, 100), size(40, 100)
	for name, w := range sorted(map[string]linkedWeb{"citations": citationWeb(hosts, perHost), "navigation": navigationWeb(hosts, perHost)}) {
		rank, tenth, mass := simweb.PageRank(w.links), len(w.urls)/10, map[string]float64{}
		record := func(order string, pages []int) {
			var sums []float64
			for _, page := range pages {
				mass[order] += rank[page]
				sums = append(sums, mass[order])
			}
			if len(sums) >= 3*tenth {
				add("%s\t%s\t%.3f\t%.3f", name, order, sums[tenth-1], sums[3*tenth-1])
			}
		}
		for _, order := range []string{"breadth-first", "depth-first", "random", "in-degree", "pagerank"} {
			record(order, w.crawl(t, order, 3*tenth))
		}
		best := simweb.Random("").Perm(len(rank))
		slices.SortFunc(best, func(a, b int) int { return cmp.Compare(rank[b], rank[a]) })
		record("(the true top pages)", best)

		// Breadth-first is a strong order too, and only on links that go anywhere is it clearly beaten.
		for _, informed := range []string{"in-degree", "pagerank"} {
			if got := mass[informed]; got < 1.3*max(mass["depth-first"], mass["random"]) || got < 0.95*mass["breadth-first"] || name == "citations" && got <= mass["breadth-first"] {
				t.Errorf("%s: %s captured too little: %v", name, informed, mass)
			}
		}
	}
}

func TestDiscoveryOrdersWithinAHost(t *testing.T) {
	graph := map[string][]string{"/": {"/a", "/b", "/c"}, "/a": {"/a1", "/c"}, "/b": {"/b1"}, "/a1": {"/a2"}}
	crawl := func(order string, seed int64) (got string) {
		simulate(t, order, func(_ *testing.T, c *crawltest.Crawl) {
			serve(c, "site.example", func(r *http.Request) string { return simweb.HTML(r.URL.Path, graph[r.URL.Path]...) })
			c.Config.Seeds.URLs, c.Config.Discovery.Order, c.Config.Discovery.RandomSeed = []string{"http://site.example/"}, order, seed
			c.Run()
			for _, r := range c.Web.Requests()[2:] {
				got += r.Target
			}
		})
		return got
	}
	for order, want := range map[string]string{
		"breadth-first": "/a/b/c/a1/b1/a2", "depth-first": "/a/a1/a2/b/b1/c", "in-degree": "/a/c/b/a1/b1/a2",
	} {
		if got := crawl(order, 0); got != want {
			t.Errorf("%s fetched %s, want %s", order, got, want)
		}
	}
	if first, again := crawl("random", 1), crawl("random", 1); first != again || first == crawl("random", 2) && first == crawl("random", 3) {
		t.Errorf("one seed gave %s and %s, or others gave the same", first, again)
	}
}

func TestPageRankOrderStartsFromTheRelease(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		model, mirror := c.Web.Generate(simweb.Spec{Seed: 3, Hosts: 40, PagesPerHost: 4}), filepath.Join(t.TempDir(), "mirror")
		if err := os.CopyFS(mirror, model.Release()); err != nil {
			t.Fatal(err)
		}
		c.Config.Seeds.CommonCrawl = config.DefaultCommonCrawl() // which lists the seeds by another rank
		c.Config.Seeds.CommonCrawl.Mirror, c.Config.Discovery.Order = mirror, "pagerank"
		c.Config.Scope.MaxHops, c.Config.Scope.MaxPages, c.Config.Network.Connections = 0, 12, 1
		c.Run()
		least, mostLeft := 1.0, 0.0
		c.Inspect(func(l *ledger.View) {
			for seed := range l.Seeds() {
				if _, ok := l.Page(seed.URL); ok {
					least = min(least, seed.PageRank)
				} else {
					mostLeft = max(mostLeft, seed.PageRank)
				}
			}
		})
		if mostLeft == 0 || mostLeft > 1.25*least { // a band spans a sixth
			t.Errorf("a seed of rank %.4f was fetched, and one of %.4f left", least, mostLeft)
		}
	})
}
