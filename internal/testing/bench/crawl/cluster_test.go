//go:build linux

package crawl

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
)

// BenchmarkClusterCost sets the processor time of three workers and three NATS servers
// against one machine's, for the pages of BenchmarkThroughput.
func BenchmarkClusterCost(b *testing.B) {
	hosts := bench.Pick(3, 1000, 1000)
	pages := hosts * pagesPerHost
	s, servers := serveManuals(b, readManuals(b, pages), hosts), natstest.Start(b, 3, "")
	url, traffic := relay(b, servers)

	alone, _ := crawl(b, newCrawler(b, s, homePages(hosts)).args(b))
	s.expect(b, "one machine", pages)
	before := serversCPU(b, servers)
	workers := runCluster(b, s, hosts, 3, url, "cost", func(*config.Config) {})
	nats := serversCPU(b, servers) - before
	s.expect(b, "the cluster", pages)

	var stored uint64
	for _, kind := range []string{"log", "snapshots", "parts"} {
		stored += servers.Stream(b, "cost", kind).State.Bytes
	}
	perPage := func(d time.Duration) int64 { return d.Microseconds() / int64(pages) }
	b.Logf("µs a page: one machine %d; workers %d and NATS %d, over %.0f s", perPage(alone.CPU), perPage(workers.CPU), perPage(nats), workers.Wall.Seconds())
	b.ReportMetric((workers.CPU+nats).Seconds()/alone.CPU.Seconds(), "x-cpu")
	b.ReportMetric(float64(traffic.Load())/float64(pages), "nats-bytes/page")
	b.ReportMetric(float64(stored)/float64(pages), "stored-bytes/page")
}

// BenchmarkClusterGain times whole crawls in which connections are the limit.
func BenchmarkClusterGain(b *testing.B) {
	const pagesEach, latency = 10, 100 * time.Millisecond
	hosts, servers := bench.Pick(2, 800, 800), natstest.Start(b, bench.Pick(1, 3, 3), "")
	s, serve := newServer(b, "http")
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		time.Sleep(latency)
		send(w, p, func() []byte {
			hrefs := []string{s.url(page{host: (p.host*7 + p.number) % hosts})}
			for number := range pagesEach {
				hrefs = append(hrefs, s.url(page{p.host, number}))
			}
			return []byte(simweb.HTML(s.url(p), hrefs...))
		})
	})
	var first time.Duration
	for _, workers := range bench.Pick([]int{1, 2}, []int{1, 2, 4}, []int{1, 2, 3, 4}) {
		cost := runCluster(b, s, hosts, workers, servers.URL, fmt.Sprint("gain", workers), func(c *config.Config) { c.Network.Connections = 8 })
		s.expect(b, "the cluster", hosts*pagesEach)
		if workers == 1 {
			first = cost.Wall
		}
		b.Logf("%d: %.1f s", workers, cost.Wall.Seconds())
		b.ReportMetric(first.Seconds()/cost.Wall.Seconds(), fmt.Sprint("x-with-", workers))
	}
}

// runCluster crawls with so many workers, and returns the sum of their processor times and the longest of their runs.
func runCluster(b *testing.B, s *server, hosts, workers int, url, name string, adjust func(*config.Config)) (all bench.Cost) {
	b.Helper()
	var running sync.WaitGroup
	costs := make([]bench.Cost, workers)
	for i := range costs {
		c := newCrawler(b, s, homePages(hosts))
		c.Cluster = config.DefaultCluster()
		c.Cluster.NATS, c.Cluster.Name = url, name
		adjust(&c.Config)
		command := bench.Command(b.Context(), c.args(b)...)
		running.Go(func() {
			var err error
			if costs[i], err = bench.Measure(command); err != nil {
				b.Errorf("%v\n%s", err, command.Stderr)
			}
		})
	}
	running.Wait()
	for _, cost := range costs {
		all.CPU, all.Wall = all.CPU+cost.CPU, max(all.Wall, cost.Wall)
	}
	return all
}

// serversCPU reads the user and system times in /proc, which are in hundredths of a second.
func serversCPU(b *testing.B, servers *natstest.Cluster) (cpu time.Duration) {
	b.Helper()
	for _, n := range servers.Nodes {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", n.PID()))
		if err != nil {
			b.Fatal(err)
		}
		for _, field := range strings.Fields(string(stat))[13:15] {
			ticks, _ := strconv.Atoi(field)
			cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return cpu
}

// relay passes connections on to the servers in turn, and counts their bytes, both ways.
func relay(b *testing.B, servers *natstest.Cluster) (url string, traffic *atomic.Int64) {
	b.Helper()
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = listener.Close() })
	traffic = new(atomic.Int64)
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(counted{to, traffic}, from) // it ends when either side leaves
		_ = to.Close()
	}
	go func() {
		for i := 0; ; i++ {
			worker, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(b.Context(), "tcp", servers.Nodes[i%len(servers.Nodes)].Address)
			if err != nil {
				_ = worker.Close()
				continue
			}
			go pass(server, worker)
			go pass(worker, server)
		}
	}()
	return "nats://" + listener.Addr().String(), traffic
}

type counted struct {
	io.Writer
	total *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.total.Add(int64(len(p)))
	return c.Writer.Write(p)
}
