//go:build linux

package crawl

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
)

// BenchmarkGrowth sets the cost of a crawl of real pages beside that of one a tenth of the size,
// which is run before and after it. Both have the same articles in the same shares.
func BenchmarkGrowth(b *testing.B) {
	articles := readArticles(b, bench.Pick(1, 20, 91))
	prepare := func(hosts int) (run func() time.Duration) {
		s := serveArticles(b, articles, hosts)
		return func() time.Duration {
			c := newCrawler(b, s, homePages(1))
			cost, _ := runSidecrawl(b, s, c, hosts)
			s.expect(b, "sidecrawl", hosts*pagesPerHost)
			c.remove(b)
			return cost.CPU
		}
	}
	small, large := prepare(len(articles)), prepare(10*len(articles))
	before := small()
	between := large()
	after := small()
	b.ReportMetric(2*between.Seconds()/(before+after).Seconds(), "x-cost")
}

// BenchmarkWholeCrawl sets the cost of a page in a crawl beside that in one a tenth of
// the size, final outputs included. Pages are small, so that what grows with the crawl
// is not hidden behind compression, which does not.
func BenchmarkWholeCrawl(b *testing.B) {
	hosts := bench.Pick(10, 1000, 10_000)
	runs := bench.Pick(1, 1, 3) // of the small crawl, on each side of the large one, since the machine's speed drifts
	var small time.Duration
	addSmall := func() {
		for range runs {
			small += wholeCrawl(b, hosts/10).CPU / time.Duration(2*runs)
		}
	}
	addSmall()
	large := wholeCrawl(b, hosts)
	addSmall()
	b.ReportMetric(large.CPU.Seconds()/small.Seconds()/10, "x-cost-per-page")
	b.ReportMetric(float64(large.PeakMemory)/1e6, "MB")
}

func wholeCrawl(b *testing.B, hosts int) bench.Cost {
	const pagesEach = 100
	s, serve := newServer(b, "http")
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		send(w, p, func() []byte {
			random, links := simweb.Random(fmt.Sprint("links", p)), make([]string, 20)
			for i := range links {
				switch {
				case i < 2: // a tree, which reaches every page of the host
					links[i] = strconv.Itoa((2*p.number+1+i)%pagesEach) + ".html"
				case i < 15:
					links[i] = strconv.Itoa(random.IntN(pagesEach)) + ".html"
				default:
					links[i] = s.url(page{random.IntN(hosts), random.IntN(pagesEach)})
				}
			}
			return []byte(simweb.HTML(fmt.Sprint(p), links...))
		})
	})
	c := newCrawler(b, s, homePages(hosts))
	c.Scope.MaxPages = int64(2 * hosts * pagesEach)
	cost, status := crawl(b, c.args(b))
	s.expect(b, "sidecrawl", hosts*pagesEach)
	c.logSizes(b, cost, status)
	c.remove(b)
	return cost
}

// BenchmarkManySeeds gives the time to the first request when each seed is on a site of its own.
// Only the first of them exists.
func BenchmarkManySeeds(b *testing.B) {
	s, serve := newServer(b, "http")
	asked := make(chan struct{})
	note := sync.OnceFunc(func() { close(asked) })
	serve(func(_ http.ResponseWriter, r *http.Request, _ page) {
		note()
		<-r.Context().Done()
	})
	c, list := newCrawler(b, s, nil), []byte(s.url(page{})+"\n")
	for n := range bench.Pick(1000, 1_000_000, 1_000_000) - 1 {
		list = fmt.Appendf(list, "https://www.site-%d.example/\n", n)
	}
	c.Seeds.File, c.Politeness = c.write(b, "seeds.txt", list), config.Default().Politeness
	cost := crawlUntil(b, c.args(b), func() { <-asked })
	b.ReportMetric(cost.Wall.Seconds(), "s-to-first-request")
	b.ReportMetric(cost.CPU.Seconds(), "cpu-s")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "MB")
}

// BenchmarkHugeHost puts a host with a million queued URLs, whose answers take no time,
// ahead of 200 small ones, and gives the share of their allowed rate that those reach,
// with it and without. It depends on wall time, so it needs a quiet machine.
func BenchmarkHugeHost(b *testing.B) {
	b.Run("absent", func(b *testing.B) { besideHugeHost(b, 0) })
	b.Run("present", func(b *testing.B) { besideHugeHost(b, bench.Pick(1000, 1_000_000, 1_000_000)) })
}

func besideHugeHost(b *testing.B, huge int) {
	hosts, pages := bench.Pick(5, 200, 200), bench.Pick(2, 20, 60)
	delay := bench.Pick(100*time.Millisecond, time.Second, time.Second)
	var (
		s, serve     = newServer(b, "http")
		unasked      sync.WaitGroup
		began, ended atomic.Int64
		ofHuge       atomic.Int64
	)
	unasked.Add(hosts * pages)
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		began.CompareAndSwap(0, time.Now().UnixNano())
		switch {
		case p.host == hosts:
			ofHuge.Add(1)
			send(w, p, func() []byte { return listPage(p, 0) })
			return
		case p.number == robotsTxt:
			fmt.Fprintf(w, "User-agent: *\nCrawl-delay: %g\n", delay.Seconds())
			return
		}
		send(w, p, func() []byte { return listPage(p, pages) })
		ended.Store(time.Now().UnixNano())
		unasked.Done()
	})
	seeds := make([]page, huge)
	for i := range seeds {
		seeds[i] = page{hosts, i}
	}
	c := newCrawler(b, s, append(seeds, homePages(hosts)...))
	c.Network.Connections, c.Traps.SiteBudget = 2, int64(huge) // so that there is something to compete for
	cost := crawlUntil(b, c.args(b), unasked.Wait)
	b.ReportMetric(100*float64(pages)*float64(delay)/float64(ended.Load()-began.Load()), "%-of-allowed")
	b.ReportMetric(float64(ofHuge.Load()), "pages-of-huge-host")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "MB")
}
