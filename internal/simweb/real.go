package simweb

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// RealSpec sizes a web with the shape of the real one.
type RealSpec struct {
	Seed  int
	Hosts int
	Light bool // leaves out the scripts that make pages heavy, to spare a test's time
}

// Kind is what a crawler finds at a host.
type Kind uint8

// The kinds of host. Those from Unregistered on are dead.
const (
	Ordinary Kind = iota
	Moved         // everything, robots.txt too, redirects to its www. name
	CDN           // fonts and scripts: it ranks high, and has no page
	Closed        // robots.txt disallows everything
	Unregistered
	Refusing
	Silent // it accepts a request and never answers
)

// RealHost is one host of a [RealWeb].
type RealHost struct {
	Name       string
	Kind       Kind
	Pages      int
	PerSitemap int // 0 if it has no sitemap
	HasFeed    bool
	CrawlDelay time.Duration
	Latency    time.Duration

	web *RealWeb
}

// RealWeb has the proportions that a small, even web hides: heavy pages with many
// links, a few enormous sites, hosts without pages among the best ranked, and a long
// tail of dead ones. Pages are made when they are asked for, so its size costs nothing.
//
// The sizes of pages and their numbers of links and feeds are those of a sample of real
// news and blog pages. The shares of the kinds of host are assumed.
type RealWeb struct {
	Hosts []*RealHost // best ranked first

	spec    RealSpec
	scripts string
}

const (
	fullSitemap   = 50_000 // the protocol's limit, on URLs and on the sitemaps of an index
	giantRank     = 3
	giantSitemaps = 80_000
	platforms     = 40 // addresses that many small hosts share
)

// GenerateReal adds a real-shaped web that depends only on spec.
func (w *Web) GenerateReal(spec RealSpec) *RealWeb {
	web := &RealWeb{spec: spec}
	if !spec.Light {
		web.scripts = scripts()
	}
	for i := range spec.Hosts {
		random := Random(fmt.Sprint("real", spec.Seed, i))
		h := newRealHost(random, i+1)
		h.web = web
		web.Hosts = append(web.Hosts, h)

		site := Site{Handler: h, Latency: h.Latency}
		switch h.Kind {
		case Unregistered:
			continue
		case Refusing:
			site.Handler = nil
		case Silent:
			site.Latency = time.Hour
		case Moved:
			w.Add(h.canonicalName(), site)
		case Ordinary:
			if i >= 100 && random.IntN(5) == 0 {
				site.Addr = netip.AddrFrom4([4]byte{127, 200, 0, byte(1 + skewed(random, platforms))})
			}
		}
		w.Add(h.Name, site)
	}
	return web
}

func newRealHost(random *rand.Rand, rank int) *RealHost {
	h := &RealHost{
		Name:    hostName(rank - 1),
		Kind:    kindAt(random, rank),
		Pages:   80 + int(spread(random, 2e6/float64(rank), 1.5)),
		HasFeed: random.IntN(100) < 46,
		Latency: min(time.Duration(spread(random, 250, 0.8))*time.Millisecond, 5*time.Second),
	}
	if random.IntN(3) > 0 {
		h.PerSitemap = []int{1000, 2000, 10_000, fullSitemap}[random.IntN(4)]
	}
	if random.IntN(16) == 0 {
		h.CrawlDelay = []time.Duration{1, 5, 10, 10, 10, 30}[random.IntN(6)] * time.Second
	}
	if rank == giantRank {
		h.Pages = math.MaxInt32
		h.PerSitemap = h.Pages/giantSitemaps + 1
		h.CrawlDelay = 0
	}
	return h
}

// kindAt gives the first ten ranks the kinds that they have in Common Crawl's host graph.
func kindAt(random *rand.Rand, rank int) Kind {
	if rank <= 10 {
		return [...]Kind{Closed, CDN, Ordinary, CDN, Closed, Ordinary, Closed, Closed, CDN, Ordinary}[rank-1]
	}
	deadShare := min(0.02+float64(rank)/30_000, 0.3)
	if random.Float64() < deadShare {
		return [...]Kind{Unregistered, Unregistered, Unregistered, Refusing, Silent}[random.IntN(5)]
	}
	switch percentile := random.IntN(100); {
	case percentile < 10:
		return Moved
	case percentile < 12:
		return Closed
	case percentile < 20 && rank <= 1000:
		return CDN
	}
	return Ordinary
}

// HasPages reports whether a polite crawler can get a page from the host.
func (h *RealHost) HasPages() bool { return h.Kind == Ordinary || h.Kind == Moved }

// Sitemaps returns how many sitemaps of pages the host has.
func (h *RealHost) Sitemaps() int {
	if h.PerSitemap == 0 {
		return 0
	}
	return (h.Pages-1)/h.PerSitemap + 1
}

func (h *RealHost) canonicalName() string {
	if h.Kind == Moved {
		return "www." + h.Name
	}
	return h.Name
}

// RankTable returns the hosts as a release's gzipped rank table.
func (web *RealWeb) RankTable() []byte {
	rows := []string{"#harmonicc_pos\t#harmonicc_val\t#pr_pos\t#pr_val\t#host_rev\n"}
	for i, h := range web.Hosts {
		rank := float64(i + 1)
		rows = append(rows, fmt.Sprintf("%d\t%g\t%[1]d\t%[3]g\t%s\n", i+1, float32(3e7/math.Pow(rank, 0.1)), 0.007/rank, release.Reverse(h.Name)))
	}
	return zipped(rows...).Data
}

// spread draws from a log-normal distribution.
func spread(random *rand.Rand, median, sigma float64) float64 {
	return median * math.Exp(sigma*random.NormFloat64())
}

// skewed draws a number below n by Zipf's law, so that 0 is the likeliest.
func skewed(random *rand.Rand, n int) int {
	return int(math.Pow(float64(n+1), random.Float64())) - 1
}
