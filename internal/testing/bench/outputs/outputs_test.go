//go:build linux

package outputs

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl/outputs"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// A page has the mean links of 91 real ones, since a crawl costs their sum: 103 to its own host,
// and 76 to 28 others. Where two of those pages share a host, a tenth of the others differ.
// Here they come from a long tail.
const (
	pagesPerHost            = 100
	menuLinks, onwardLinks  = 101, 2
	fixedHosts, variedHosts = 25, 3
	outsideLinks            = 76
)

// BenchmarkOutputs sets updates after 100 more pages beside a rebuild of the same outputs.
// The first hundred link to no new host, as in most refreshes; the second change the graph.
func BenchmarkOutputs(b *testing.B) {
	dir, web := folder.Dir(b.TempDir()), newWeb(bench.Pick(100, 2_000, 10_000))
	pages := bench.Pick(10, pagesPerHost, pagesPerHost)
	b.Cleanup(testkit.Must(dir.Lock()))
	web.crawl(dir, len(web.fixed), 1+pages, variedHosts) // robots.txt comes first
	testkit.Must(0, outputs.Update(dir, io.Discard))

	web.crawl(dir, 100, 1, 0)
	same := measure(dir, outputs.Update)
	web.crawl(dir, 100, 1, variedHosts)
	changed := measure(dir, outputs.Update)
	rebuilt := measure(dir, outputs.Rebuild)
	if changed.digest != rebuilt.digest || changed.digest == same.digest {
		b.Fatalf("the outputs were %s; updated, %s; rebuilt, %s", same.digest, changed.digest, rebuilt.digest)
	}

	g := testkit.Must(graph.Update(b.Context(), string(dir), nil))
	b.Logf("%d pages, and a graph of %d hosts", len(web.fixed)*pages, g.Len())
	show := func(name string, c cost) {
		b.Logf("%-26s %6.2f s CPU (%.3f) %6.2f s wall (%.3f)", name, c.cpu, c.cpu/rebuilt.cpu, c.wall, c.wall/rebuilt.wall)
	}
	show("rebuild", rebuilt)
	show("update, the same graph", same)
	show("update, a changed graph", changed)
}

type cost struct {
	cpu, wall float64 // seconds
	digest    string
}

func measure(dir folder.Dir, write func(folder.Dir, io.Writer) error) cost {
	runtime.GC()
	cpuBefore, start := bench.CPUTime(), time.Now()
	testkit.Must(0, write(dir, io.Discard))
	return cost{(bench.CPUTime() - cpuBefore).Seconds(), time.Since(start).Seconds(), digest(dir)}
}

func digest(dir folder.Dir) string {
	var sums []uint64
	for _, path := range append(testkit.Must(filepath.Glob(filepath.Join(dir.Graph(), "*"))), dir.Index()) {
		sums = append(sums, testkit.Must(archive.IndexSum(path)))
	}
	return fmt.Sprintf("%x", sums)
}

type web struct {
	visits  int
	pages   []int // fetched, by host
	popular *rand.Zipf
	fixed   [][]string // by host
}

func newWeb(hosts int) *web {
	w := &web{pages: make([]int, hosts), popular: rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 100*uint64(hosts))}
	for range hosts {
		w.fixed = append(w.fixed, w.draw(fixedHosts))
	}
	return w
}

func hostName(n int) string { return fmt.Sprintf("www.site%d.com", n) }

func (w *web) draw(count int) (hosts []string) {
	for range count {
		hosts = append(hosts, hostName(int(w.popular.Uint64())))
	}
	return hosts
}

// crawl is a run that gives so many hosts so many turns each, straight through the ledger.
func (w *web) crawl(dir folder.Dir, hosts, turns, varied int) {
	l := testkit.Must(ledger.Open(dir, sharded.New))
	defer l.Close()
	c, now, seeds := config.Default(), time.Now(), new(journal.Seeds)
	c.Scope.MaxHops = 100
	c.Scope.Within = "seed-hosts"
	testkit.Must(0, l.Record(&journal.Entry{Time: now, Start: &journal.Start{Config: testkit.Must(ledger.EncodeConfig(c))}}))
	if w.visits == 0 {
		for host := range w.fixed {
			seeds.List = append(seeds.List, journal.Seed{URL: pageURL(hostName(host), 0)})
		}
		testkit.Must(0, l.Record(&journal.Entry{Time: now, Seeds: seeds}))
	}
	for turn := range hosts * turns {
		host := turn / turns
		w.visits++
		v := &testkit.Must(l.Plan(hostName(host), netip.Addr{}, now)).Visit
		v.Stored = journal.Stored{File: "moved-away.warc.gz", ResponseOffset: int64(w.visits), ResponseLength: 1}
		v.Start, v.Status = now, 200
		v.Digest, v.MediaType = fmt.Sprintf("%032d", w.visits), "text/html"
		if v.Purpose == journal.Page {
			v.Links = w.linksOf(host, varied)
		}
		testkit.Must(0, l.Store(v, nil, now))
		if l.Log.IsFull() {
			testkit.Must(0, l.Log.Checkpoint()())
		}
	}
	testkit.Must(0, l.Record(&journal.Entry{Time: now, Stop: api.Stopped}))
	testkit.Must(0, l.Log.Checkpoint()())
}

// pageURL has a path of the real length, as the links' texts have.
func pageURL(host string, page int) parser.URL {
	return parser.URL("https://" + host + "/" + strconv.Itoa(page) + "/news/a-story-with-a-title-of-some-length")
}

func (w *web) linksOf(host, varied int) (links journal.Links) {
	name, page := hostName(host), w.pages[host]
	w.pages[host]++
	for i := range menuLinks {
		links = append(links, parser.Link{URL: pageURL(name, i), Text: "Some section"})
	}
	for i := range onwardLinks {
		links = append(links, parser.Link{URL: pageURL(name, menuLinks+page+i), Text: "The title of another story"})
	}
	others := slices.Concat(w.fixed[host], w.draw(varied))
	for i := range outsideLinks {
		links = append(links, parser.Link{URL: pageURL(others[i%len(others)], i), Text: "Share"})
	}
	return links
}
