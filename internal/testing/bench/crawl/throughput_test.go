//go:build linux

package crawl

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
)

// BenchmarkThroughput gives pages per CPU-second on one core, beside wget and the floor.
// $SIDECRAWL_PEERS=none leaves out all but sidecrawl.
func BenchmarkThroughput(b *testing.B) {
	hosts := bench.Pick(2, 200, 200)
	b.Run("real-pages", func(b *testing.B) {
		race(b, serveArticles(b, readArticles(b, hosts), hosts), hosts)
	})
	b.Run("manuals", func(b *testing.B) {
		race(b, serveManuals(b, readManuals(b, hosts*pagesPerHost), hosts), hosts)
	})
}

// race has the clients take turns at all of a server's pages. A ratio is the median of
// those within each round, since the machine's speed drifts.
func race(b *testing.B, s *server, hosts int) {
	pages := float64(hosts * pagesPerHost)
	clients := []client{{"sidecrawl", runSidecrawl}}
	if os.Getenv("SIDECRAWL_PEERS") != "none" {
		clients = append(clients, peers(b)...)
	}
	rates := make([][]float64, len(clients))
	sizes := make([]float64, len(clients))
	for range bench.Pick(1, 1, 5) {
		for i, client := range clients {
			c := newCrawler(b, s, homePages(1)) // one seed, because wget starts over for each
			cost, size := client.run(b, s, c, hosts)
			s.expect(b, client.name, hosts*pagesPerHost)
			rates[i] = append(rates[i], pages/cost.CPU.Seconds())
			sizes[i] = size
			c.remove(b)
		}
	}
	for i, client := range clients {
		b.Logf("%-9s %5.0f pages per CPU-second (%.0f to %.0f), %5.1f MB archived", client.name, median(rates[i]), slices.Min(rates[i]), slices.Max(rates[i]), sizes[i]/1e6)
		ratios := slices.Clone(rates[0])
		for round := range ratios {
			ratios[round] /= rates[i][round]
		}
		if i > 0 {
			b.ReportMetric(median(ratios), "x-"+client.name)
		}
		if client.name == "wget" {
			b.ReportMetric(sizes[0]/sizes[i], "x-wget-size")
		}
	}
	b.ReportMetric(median(rates[0]), "pages/cpu-s")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func serveManuals(b *testing.B, templates []template, hosts int) *server {
	s, serve := newServer(b, "http")
	bodies := make([][]byte, hosts*pagesPerHost)
	total := 0
	for i := range bodies {
		bodies[i] = templates[i%len(templates)].render(s, page{i / pagesPerHost, i % pagesPerHost}, hosts)
		total += len(bodies[i])
	}
	b.Logf("%d pages of %.1f KB over %d hosts", len(bodies), float64(total)/float64(len(bodies))/1e3, hosts)
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		send(w, p, func() []byte { return bodies[p.host*pagesPerHost+p.number] })
	})
	return s
}

func compress(compressor *gzip.Writer, body []byte) []byte {
	var packed bytes.Buffer
	compressor.Reset(&packed)
	_, _ = compressor.Write(body) // to memory, so neither fails
	_ = compressor.Close()
	return bytes.Clone(packed.Bytes())
}

// client fetches all the pages of so many hosts, working in the crawler's folder, and returns the size of its archive.
type client struct {
	name string
	run  func(b *testing.B, s *server, c *crawler, hosts int) (cost bench.Cost, archived float64)
}

func peers(b *testing.B) []client {
	if _, err := exec.LookPath("wget"); err != nil {
		b.Log("wget is not installed")
		return []client{{"floor", runFloor}}
	}
	return []client{{"wget", runWget}, {"floor", runFloor}}
}

// runSidecrawl sets a budget, as a first crawl does, but one that the pages do not use up.
func runSidecrawl(b *testing.B, _ *server, c *crawler, hosts int) (bench.Cost, float64) {
	c.Scope.MaxPages = int64(2 * hosts * pagesPerHost)
	c.Scope.Block = []string{elsewhere}
	cost, status := crawl(b, bench.Pinned(b, c.args(b)...))
	c.logSizes(b, cost, status)
	return cost, diskUse(b, c.Output, "warc")
}

func runWget(b *testing.B, s *server, c *crawler, _ int) (bench.Cost, float64) {
	args := []string{
		"wget", "--no-config", "--no-proxy", "--no-hsts", "--quiet", "--delete-after", "--no-directories",
		"--recursive", "--level=100", "--follow-tags=a", "--accept=html", "--span-hosts", "--domains=" + hostSuffix,
		"--compression=gzip", "--warc-file=wget", "--no-warc-keep-log",
	}
	if s.scheme == "https" {
		args = append(args, "--ca-certificate="+c.Network.CAFile)
	}
	command := bench.Command(b.Context(), bench.Pinned(b, append(args, s.url(page{}))...)...)
	command.Dir = c.dir
	command.Env = []string{"HOME=" + c.dir, "PATH=" + os.Getenv("PATH")}
	cost, err := bench.Measure(command)
	if err != nil {
		b.Errorf("%s: %v\n%s", command, err, command.Stderr) // the server's tally may say more
	}
	return cost, diskUse(b, c.dir, "wget.warc.gz")
}

func runFloor(b *testing.B, s *server, c *crawler, hosts int) (bench.Cost, float64) {
	job := floor{CAFile: c.Network.CAFile, Output: filepath.Join(c.dir, "floor.gz")}
	for _, home := range homePages(hosts) {
		job.Homes = append(job.Homes, s.url(home))
	}
	return bench.Run(b, bench.Command(b.Context(), bench.Pinned(b, bench.Child(b, job)...)...)), diskUse(b, job.Output)
}
