package quality

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

// popularWeb is a graph in which links go to what is already linked to, as on the web.
func popularWeb(seed, hosts, perHost int) (urls []string, links [][]int) {
	random, n := simweb.Random(fmt.Sprint("popular", seed)), hosts*perHost
	links = make([][]int, n)
	var cited []int
	for i, page := range random.Perm(n) {
		if page%perHost > 0 { // each host is a tree, so that all can be reached
			parent := page - page%perHost + random.IntN(page%perHost)
			links[parent] = append(links[parent], page)
		} else {
			links[page] = append(links[page], (page+perHost)%n)
		}
		for range min(i, 4) {
			target := cited[random.IntN(len(cited))]
			links[page], cited = append(links[page], target), append(cited, target)
		}
		cited = append(cited, page)
	}
	for page := range links {
		urls = append(urls, fmt.Sprintf("http://host%d.example/%d", page/perHost, page))
		links[page] = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(links[page]))), func(to int) bool { return to == page })
	}
	return urls, links
}

func TestDiscoveryOrders(t *testing.T) {
	add, webs := table(t, "order\tPageRank mass at 10% of the pages\tat 30%"), size(1, 3)
	mass := map[string][2]float64{}
	for _, order := range []string{"breadth-first", "depth-first", "random", "in-degree", "pagerank"} {
		for seed := range webs {
			urls, links := popularWeb(seed, size(12, 40+10*seed), size(50, 100))
			rank := simweb.PageRank(links)
			for i, percent := range []int{10, 30} {
				simulate(t, fmt.Sprint(order, seed, percent), func(_ *testing.T, c *crawltest.Crawl) {
					serve(c, "*.example", func(r *http.Request) string {
						var hrefs []string
						for _, to := range links[number(r.URL.Path)] {
							hrefs = append(hrefs, urls[to])
						}
						return simweb.HTML(r.URL.Path, hrefs...)
					})
					c.Config.Seeds.URLs, c.Config.Discovery.Order = urls[:1], order
					c.Config.Scope.MaxHops, c.Config.Scope.MaxPages, c.Config.Politeness.IPDelay.Duration = 1000, int64(len(urls)*percent/100), 0
					c.Run()
					sum := mass[order]
					for u := range requests(c) {
						sum[i] += rank[slices.Index(urls, u)] / float64(webs)
					}
					mass[order] = sum
				})
			}
		}
		add("%s\t%.3f\t%.3f", order, mass[order][0], mass[order][1])
	}
	for _, informed := range []string{"in-degree", "pagerank"} {
		for _, blind := range []string{"breadth-first", "depth-first", "random"} {
			if mass[informed][1] <= mass[blind][1] {
				t.Errorf("%s captured %.3f, and %s %.3f", informed, mass[informed][1], blind, mass[blind][1])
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

// topicalWeb has a tenth of its pages on a topic, in clusters that lie one to three
// off-topic pages deep on some of the hosts. Half of the links to them give a hint.
type topicalWeb struct {
	homes   []string
	links   map[string][]string
	onTopic map[string]bool
}

func newTopicalWeb(seed, hosts, perHost, hostsPerCluster int) *topicalWeb {
	random := simweb.Random(fmt.Sprint("topical", seed))
	w := &topicalWeb{links: map[string][]string{}, onTopic: map[string]bool{}}
	var all, topical []string
	for h := range hosts {
		home, clustered := fmt.Sprintf("http://host%d.example/", h), 0
		if h%hostsPerCluster == 0 {
			clustered = perHost * hostsPerCluster / 10
		}
		own := []string{home}
		for i := 1; i < perHost; i++ {
			u, parent := fmt.Sprintf("%sp/%d", home, random.Uint32()), (i-1)/4
			if first := perHost - clustered; i == first {
				parent = 1 + random.IntN(min(24, first-1))
			} else if i > first {
				parent = first + (i-first-1)/3
			}
			if i >= perHost-clustered {
				w.onTopic[u], topical = true, append(topical, u)
			}
			w.links[own[parent]], own = append(w.links[own[parent]], u), append(own, u)
		}
		w.homes, all = append(w.homes, home), append(all, own...)
	}
	for _, u := range all {
		w.links[u] = append(w.links[u], all[random.IntN(len(all))], w.homes[random.IntN(hosts)])
		if w.onTopic[u] {
			w.links[u] = append(w.links[u], topical[random.IntN(len(topical))])
		}
	}
	return w
}

func (w *topicalWeb) page(u string) string {
	random, topic := simweb.Random(u), strings.Fields(simweb.Topic)
	var page strings.Builder
	for i := range 8 {
		page.WriteString("<p>" + simweb.Words(random, 25))
		if w.onTopic[u] || i == 0 && random.IntN(20) == 0 { // other pages mention it in passing
			page.WriteString(" " + topic[random.IntN(len(topic))])
		}
	}
	for _, to := range w.links[u] {
		text := simweb.Words(random, 2)
		if w.onTopic[to] && random.IntN(2) == 0 || random.IntN(100) == 0 { // and a few hints mislead
			text += " " + topic[random.IntN(len(topic))]
		}
		page.WriteString("<li>" + link(to, text))
	}
	return page.String()
}

func TestHarvest(t *testing.T) {
	add := table(t, "web\tbudget\tbreadth-first\tkeywords\texample files\texample URLs")
	for seed, hostsPerCluster := range []int{4, 2, 8}[:size(1, 3)] {
		w := newTopicalWeb(seed, size(24, 80), 125, hostsPerCluster)
		examples, budget := slices.Sorted(maps.Keys(w.onTopic))[:3], len(w.onTopic)*2/3
		var harvests []float64
		for _, by := range []string{"breadth-first", "keywords", "files", "urls"} {
			simulate(t, fmt.Sprint(by, seed), func(t *testing.T, c *crawltest.Crawl) {
				serve(c, "*.example", func(r *http.Request) string { return w.page("http://" + r.Host + r.URL.Path) })
				c.Config.Seeds.URLs, c.Config.Scope.MaxPages, c.Config.Politeness.IPDelay.Duration = w.homes[:10], int64(budget), 0
				switch by {
				case "keywords":
					c.Config.Focus.Keywords = strings.Fields(simweb.Topic)[:4]
				case "urls":
					c.Config.Focus.Examples = examples
				case "files":
					for _, u := range examples {
						path := filepath.Join(t.TempDir(), "example.html")
						if err := os.WriteFile(path, []byte(w.page(u)), 0o666); err != nil {
							t.Fatal(err)
						}
						c.Config.Focus.Examples = append(c.Config.Focus.Examples, path)
					}
				}
				c.Run()
				harvest := 0.0
				for u := range requests(c) {
					if w.onTopic[u] {
						harvest += 1 / float64(budget)
					}
				}
				if harvests = append(harvests, harvest); by == "breadth-first" {
					return
				}
				inspect(t, c, func(l *ledger.Ledger) {
					if reported := *l.Quality(l.Totals().Last).Harvest; harvest < 0.7 || reported < harvest-0.1 || reported > harvest+0.1 {
						t.Errorf("the harvest is %.2f, and is reported as %.2f; drawn keywords: %q", harvest, reported, l.Keywords())
					}
				})
			})
		}
		if len(harvests) == 4 {
			add("topic on 1 host in %d\t%d\t%.2f\t%.2f\t%.2f\t%.2f", hostsPerCluster, budget, harvests[0], harvests[1], harvests[2], harvests[3])
		}
	}
}
