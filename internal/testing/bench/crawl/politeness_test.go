//go:build linux

package crawl

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const latency = 100 * time.Millisecond

// BenchmarkPoliteness gives the share of the rate that the delays allow which a crawl
// reaches, as the servers see it. It depends on wall time, so it needs a quiet machine.
// A gap that is too short fails it on any.
func BenchmarkPoliteness(b *testing.B) {
	p := polite{
		hosts: bench.Pick(20, 5000, 5000), pages: bench.Pick(1, 8, 24),
		delay:   bench.Pick(400*time.Millisecond, 5*time.Second, 5*time.Second),
		timeout: bench.Pick(500*time.Millisecond, 30*time.Second, 30*time.Second),
	}
	b.Run("answering", p.run)
	p.isHanging = func(host int) bool { return host%5 == 0 }
	b.Run("a-fifth-hang", p.run)
}

type polite struct {
	hosts, pages   int
	delay, timeout time.Duration
	isHanging      func(host int) bool // such a host reads requests and never answers
}

// span is when the server had a request, and when it began to answer.
type span struct{ start, end time.Time }

func (p polite) run(b *testing.B) {
	var (
		s, serve  = newServer(b, "http")
		mu        sync.Mutex
		spans     = map[int][]span{}
		answering = p.hosts
		unasked   sync.WaitGroup
	)
	for host := range p.hosts {
		if p.isHanging != nil && p.isHanging(host) {
			answering--
		}
	}
	unasked.Add(answering)
	serve(func(w http.ResponseWriter, r *http.Request, asked page) {
		if p.isHanging != nil && p.isHanging(asked.host) {
			<-r.Context().Done()
			return
		}
		start := time.Now()
		time.Sleep(latency)
		mu.Lock()
		spans[asked.host] = append(spans[asked.host], span{start, time.Now()})
		if len(spans[asked.host]) == 1+p.pages {
			unasked.Done()
		}
		mu.Unlock()
		send(w, asked, func() []byte { return listPage(asked, p.pages) })
	})

	c := newCrawler(b, s, homePages(p.hosts))
	c.Politeness = config.Default().Politeness
	c.Politeness.HostDelay.Duration, c.Network.Timeout.Duration = p.delay, p.timeout
	cost := crawlUntil(b, c.args(b), unasked.Wait)
	s.expect(b, "sidecrawl", answering*p.pages)

	mu.Lock()
	defer mu.Unlock()
	var gaps []time.Duration
	var busy time.Duration
	first, last := time.Now(), time.Time{}
	for _, list := range spans {
		for i, next := range list[1:] {
			gaps = append(gaps, next.start.Sub(list[i].end))
		}
		busy += list[p.pages].start.Sub(list[0].start)
		first = slices.MinFunc([]time.Time{first, list[0].start}, time.Time.Compare)
		last = slices.MaxFunc([]time.Time{last, list[p.pages].start}, time.Time.Compare)
	}
	if shortest := slices.Min(gaps); shortest < p.delay {
		b.Fatalf("a host had only %v between two requests", shortest)
	}
	ideal := float64(p.pages) * (p.delay + latency).Seconds()
	b.ReportMetric(100*ideal*float64(answering)/busy.Seconds(), "%-of-allowed")
	b.ReportMetric(100*ideal/last.Sub(first).Seconds(), "%-with-ramp-up")
	b.ReportMetric(slices.Min(gaps).Seconds(), "shortest-gap-s")
	b.ReportMetric(100*cost.CPU.Seconds()/cost.Wall.Seconds(), "%-of-a-core")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "MB")
}

// listPage is a small page with text of its own. A host's first links to the others.
func listPage(p page, pages int) []byte {
	var links []string
	for number := 1; p.number == 0 && number < pages; number++ {
		links = append(links, strconv.Itoa(number)+".html")
	}
	return []byte(simweb.HTML(fmt.Sprint(p), links...))
}

// BenchmarkFewFiles crawls under a limit of 128 open files, and fails if any page does.
func BenchmarkFewFiles(b *testing.B) {
	const pages = 3
	hosts := bench.Pick(60, 1000, 5000)
	s, serve := newServer(b, "http")
	var mu sync.Mutex
	var open, most int
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		open += change
		most = max(most, open)
	}
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		count(+1)
		time.Sleep(latency)
		count(-1)
		send(w, p, func() []byte { return listPage(p, pages) })
	})
	limited := []string{testkit.Program(b, "prlimit", "util-linux"), "--nofile=128"}
	cost, status := crawl(b, append(limited, newCrawler(b, s, homePages(hosts)).args(b)...))
	s.expect(b, "sidecrawl", hosts*pages)
	if status.Pages != int64(hosts*pages) || status.LastError != "" {
		b.Fatalf("%d pages of %d were stored; the last error was %q", status.Pages, hosts*pages, status.LastError)
	}
	b.ReportMetric(float64(most), "requests-at-once")
	b.ReportMetric(float64(status.Pages)/cost.Wall.Seconds(), "pages/s")
}
