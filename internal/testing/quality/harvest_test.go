//go:build !race

package quality

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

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

// newSectionedWeb has hosts of ten sections each. One section in ten is on the topic, and
// nothing but its own home page links to it from outside.
func newSectionedWeb(hosts, perSection int) *topicalWeb {
	random := simweb.Random("sectioned")
	w := &topicalWeb{links: map[string][]string{}, onTopic: map[string]bool{}}
	for h := range hosts {
		home, topical := fmt.Sprintf("http://host%d.example/", h), random.IntN(10)
		w.homes = append(w.homes, home)
		for section := range 10 {
			folder := fmt.Sprintf("%sdept%d/", home, random.Uint32())
			w.links[home] = append(w.links[home], folder+"0")
			for i := range perSection {
				u := fmt.Sprint(folder, i)
				w.links[u] = []string{home, fmt.Sprintf("http://host%d.example/", random.IntN(hosts)), fmt.Sprint(folder, random.IntN(perSection))}
				if parent := fmt.Sprint(folder, (i-1)/5); i > 0 {
					w.links[parent] = append(w.links[parent], u)
				}
				if section == topical {
					w.onTopic[u] = true
				}
			}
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
	webs := map[string]*topicalWeb{"a section of every host": newSectionedWeb(size(8, 25), 40)}
	for seed, hostsPerCluster := range []int{2, 4, 8}[:size(1, 3)] {
		webs[fmt.Sprint("clusters on 1 host in ", hostsPerCluster)] = newTopicalWeb(seed, size(24, 80), 125, hostsPerCluster)
	}
	for name, w := range sorted(webs) {
		examples, budget := slices.Sorted(maps.Keys(w.onTopic))[:3], len(w.onTopic)*2/3
		var harvests []float64
		for _, by := range []string{"breadth-first", "keywords", "files", "urls"} {
			simulate(t, name+" "+by, func(t *testing.T, c *crawltest.Crawl) {
				serve(c, "*.example", func(r *http.Request) string { return w.page("http://" + r.Host + r.URL.Path) })
				c.Config.Seeds.URLs, c.Config.Scope.MaxPages, c.Config.Politeness.IPDelay.Duration = w.homes[:8], int64(budget), 0
				askFor(t, c, by, strings.Fields(simweb.Topic)[:4], examples, w.page)
				c.Run()
				harvest := 0.0
				for u := range requests(c) {
					if w.onTopic[u] {
						harvest += 1 / float64(budget)
					}
				}
				harvests = append(harvests, harvest)
				if by == "breadth-first" {
					return
				}
				c.Inspect(func(l *ledger.View) {
					quality := l.Quality(l.Totals().Last)
					if by != "keywords" && len(quality.Keywords) != 15 {
						t.Errorf("status lists %d drawn keywords; want 15", len(quality.Keywords))
					}
					if reported := *quality.Harvest; harvest < 0.7 || reported < harvest-0.1 || reported > harvest+0.1 {
						t.Errorf("the harvest is %.2f, and is reported as %.2f; drawn keywords: %q", harvest, reported, quality.Keywords)
					}
				})
			})
		}
		if len(harvests) == 4 {
			add("%s\t%d\t%.2f\t%.2f\t%.2f\t%.2f", name, budget, harvests[0], harvests[1], harvests[2], harvests[3])
		}
	}
}

// Every other host is on the topic, more or less plainly, and none links to another.
func TestAFocusedCrawlKeepsUpWithTheHostsThatPay(t *testing.T) {
	add := table(t, "hosts that pay\tfound\tharvest\tpages a second on them\tallowed on those found")
	hosts, budget := size(60, 800), size(1000, 20_000)
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		hostOf := func(name string) int { return number(strings.TrimSuffix(strings.TrimPrefix(name, "host"), ".example")) }
		serve(c, "*.example", func(r *http.Request) string {
			host, random, topic := hostOf(r.Host), simweb.Random(r.Host+r.URL.Path), strings.Fields(simweb.Topic)
			page := "<p>" + simweb.Words(random, 100)
			if host%2 == 0 && random.IntN(10) > 0 {
				for range 3 + host/2%6 {
					page += " " + topic[random.IntN(len(topic))]
				}
			}
			for range 5 {
				page += link(fmt.Sprint("/", random.Uint32()), simweb.Words(random, 2))
			}
			return page
		})
		for host := range hosts {
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprintf("http://host%d.example/", host))
		}
		c.Config.Focus.Keywords = strings.Fields(simweb.Topic)
		c.Config.Scope.MaxPages = int64(budget)
		c.Config.Politeness.HostDelay.Duration = time.Second
		c.Config.Politeness.IPDelay.Duration = 0
		c.Run()

		// A host is found with its first page, and from then on its delay allows a page a second.
		all := slices.DeleteFunc(c.Web.Requests(), func(r simweb.Request) bool { return r.Target == "/robots.txt" })
		end, found := all[len(all)-1].Start, map[string]bool{}
		var pages, allowed float64
		for _, r := range all {
			if hostOf(r.Host)%2 != 0 {
				continue
			}
			pages++
			if !found[r.Host] {
				found[r.Host] = true
				allowed += 1 + end.Sub(r.Start).Seconds()
			}
		}
		seconds, harvest := end.Sub(all[0].Start).Seconds(), pages/float64(len(all))
		add("%d\t%d\t%.2f\t%.0f\t%.0f", hosts/2, len(found), harvest, pages/seconds, allowed/seconds)
		if pages < allowed/2 || len(found) < hosts/4 || harvest < 0.85 {
			t.Errorf("%.0f pages of the %.0f allowed, on %d hosts, and a harvest of %.2f", pages, allowed, len(found), harvest)
		}
	})
}
