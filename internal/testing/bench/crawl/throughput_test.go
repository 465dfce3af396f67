//go:build linux

package crawl

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
)

// BenchmarkThroughput gives pages per CPU-second on one core. The clients take turns,
// and each one's figure is its median. $SIDECRAWL_PEERS=none leaves out all but sidecrawl.
func BenchmarkThroughput(b *testing.B) {
	hosts, rounds := bench.Pick(2, 200, 200), bench.Pick(1, 1, 5)
	templates := readManuals(b, hosts*pagesPerHost)
	for _, variant := range []string{"http", "https", "gzip"} {
		b.Run(variant, func(b *testing.B) {
			s := serveManuals(b, templates, hosts, variant)
			clients := []client{{"sidecrawl", runSidecrawl}}
			if os.Getenv("SIDECRAWL_PEERS") != "none" {
				clients = append(clients, peers(b, variant, hosts)...)
			}
			rates, sizes := make([][]float64, len(clients)), make([]float64, len(clients))
			for range rounds {
				for i, client := range clients {
					cost, size := client.run(b, s, newCrawler(b, s, homePages(1)))
					s.expect(b, client.name, hosts*pagesPerHost)
					rates[i], sizes[i] = append(rates[i], float64(hosts*pagesPerHost)/cost.CPU.Seconds()), size
				}
			}
			for i, client := range clients {
				b.Logf("%-9s %5.0f pages per CPU-second (%.0f to %.0f), %5.1f MB archived", client.name, median(rates[i]), slices.Min(rates[i]), slices.Max(rates[i]), sizes[i]/1e6)
				if i > 0 {
					b.ReportMetric(median(rates[0])/median(rates[i]), "x-"+client.name)
				}
				if client.name == "wget" {
					b.ReportMetric(sizes[0]/sizes[i], "x-wget-size")
				}
			}
			b.ReportMetric(median(rates[0]), "pages/cpu-s")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func serveManuals(b *testing.B, templates []template, hosts int, variant string) *server {
	s, serve := newServer(b, strings.Replace(variant, "gzip", "http", 1))
	bodies, total, compressor := make([][]byte, hosts*pagesPerHost), 0, gzip.NewWriter(nil)
	for i := range bodies {
		bodies[i] = templates[i%len(templates)].render(s, page{i / pagesPerHost, i % pagesPerHost}, hosts)
		total += len(bodies[i])
		if variant == "gzip" {
			var packed bytes.Buffer
			compressor.Reset(&packed)
			_, _ = compressor.Write(bodies[i]) // to memory, so neither fails
			_ = compressor.Close()
			bodies[i] = packed.Bytes()
		}
	}
	b.Logf("%d pages of %.1f KB over %d hosts", len(bodies), float64(total)/float64(len(bodies))/1e3, hosts)
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		send(w, p, func() []byte {
			if variant == "gzip" {
				w.Header().Set("Content-Encoding", "gzip")
			}
			return bodies[p.host*pagesPerHost+p.number]
		})
	})
	return s
}

// client fetches all of a server's pages, working in the crawler's folder, and returns the size of its archive.
type client struct {
	name string
	run  func(*testing.B, *server, *crawler) (cost bench.Cost, archived float64)
}

func runSidecrawl(b *testing.B, _ *server, c *crawler) (bench.Cost, float64) {
	cost, _ := crawl(b, bench.Pinned(b, c.args(b)...))
	return cost, diskUse(b, c.Output, "warc")
}

func peers(b *testing.B, variant string, hosts int) (clients []client) {
	// Both have one seed, because wget starts over for each.
	recurse := func(b *testing.B, s *server, c *crawler, args ...string) bench.Cost {
		args = append(args, "--no-config", "--no-proxy", "--no-hsts", "--quiet", "--recursive", "--level=100", "--span-hosts", "--delete-after")
		if variant == "https" {
			args = append(args, "--ca-certificate="+c.Network.CAFile)
		}
		command := bench.Command(b.Context(), bench.Pinned(b, append(args, s.url(page{}))...)...)
		command.Dir, command.Env = c.dir, []string{"HOME=" + c.dir, "PATH=" + os.Getenv("PATH")}
		cost, err := bench.Measure(command)
		if err != nil {
			b.Errorf("%s: %v\n%s", command, err, command.Stderr) // the server's tally may say more
		}
		return cost
	}
	for _, peer := range []client{
		{"wget", func(b *testing.B, s *server, c *crawler) (bench.Cost, float64) {
			cost := recurse(b, s, c, "wget", "--follow-tags=a", "--no-directories", "--compression=gzip", "--warc-file=wget", "--no-warc-keep-log")
			return cost, diskUse(b, c.dir, "wget.warc.gz")
		}},
		{"wget2", func(b *testing.B, s *server, c *crawler) (bench.Cost, float64) { // which cannot write WARC
			return recurse(b, s, c, "wget2", "--ignore-tags=link,script,img,form,object", "--no-ocsp", "--no-tcp-fastopen"), 0
		}},
	} {
		if _, err := exec.LookPath(peer.name); err == nil {
			clients = append(clients, peer)
		} else {
			b.Logf("%s is not installed", peer.name)
		}
	}
	if variant != "http" {
		return clients
	}
	return append(clients, client{"floor", func(b *testing.B, s *server, c *crawler) (bench.Cost, float64) {
		job := floor{Output: filepath.Join(c.dir, "floor.gz")}
		for _, home := range homePages(hosts) {
			job.Homes = append(job.Homes, s.url(home))
		}
		return bench.Run(b, bench.Command(b.Context(), bench.Pinned(b, bench.Child(b, job)...)...)), diskUse(b, job.Output)
	}})
}
