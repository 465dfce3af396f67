//go:build linux

package crawl

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestMain(m *testing.M) { bench.Main(m, floor.run) }

// crawler is one crawl of a server. Its config starts as the defaults, but for what
// reaches the server, delays of zero and no hop limit to speak of.
type crawler struct {
	config.Config
	dir string
}

func newCrawler(b *testing.B, s *server, seeds []page) *crawler {
	b.Helper()
	c := &crawler{Config: config.Default(), dir: b.TempDir()}
	names, err := s.web.ListenDNS(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	var list strings.Builder
	for _, seed := range seeds {
		list.WriteString(s.url(seed) + "\n")
	}
	c.Output, c.Identity.Contact = filepath.Join(c.dir, "out"), "bench@example.org"
	c.Seeds.File, c.Scope.MaxHops = c.write(b, "seeds.txt", []byte(list.String())), 100
	c.Network.AllowPrivate, c.Network.DNSServers = true, []string{names}
	if s.scheme == "https" {
		c.Network.CAFile = c.write(b, "root.pem", s.web.RootPEM())
	}
	c.Politeness.HostDelay.Duration, c.Politeness.IPDelay.Duration, c.Politeness.LatencyFactor = 0, 0, 0
	return c
}

func (c *crawler) write(b *testing.B, name string, content []byte) (path string) {
	b.Helper()
	path = filepath.Join(c.dir, name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

// remove frees the disk before the benchmark ends.
func (c *crawler) remove(b *testing.B) {
	b.Helper()
	if err := os.RemoveAll(c.dir); err != nil {
		b.Fatal(err)
	}
}

// logSizes gives what a page of a finished crawl has cost.
func (c *crawler) logSizes(b *testing.B, cost bench.Cost, status api.Status) {
	b.Helper()
	pages := float64(status.Pages)
	each := func(name string) float64 { return diskUse(b, c.Output, name) / pages }
	b.Logf("%7.0f pages: %.0f µs of CPU each, %.0f s, %.0f MB; bytes a page: %.0f fetched, %.0f WARC, %.0f index, %.0f graph, %.0f state",
		pages, cost.CPU.Seconds()*1e6/pages, cost.Wall.Seconds(), float64(cost.PeakMemory)/1e6,
		float64(status.Bytes)/pages, each("warc"), each("index.cdxj"), each("graph"), each("state"))
}

// args returns the command line of the crawl.
func (c *crawler) args(b *testing.B) []string {
	b.Helper()
	text, err := toml.Marshal(c.Config)
	if err != nil {
		b.Fatal(err)
	}
	return bench.Profiled(testkit.Binary(b), "crawl", "--json", c.write(b, "crawl.toml", text))
}

// crawl runs a crawl's command line to its end, final outputs included.
func crawl(b *testing.B, args []string) (cost bench.Cost, status api.Status) {
	b.Helper()
	var summary bytes.Buffer
	command := bench.Command(b.Context(), args...)
	command.Stdout = &summary
	cost = bench.Run(b, command)
	if err := json.Unmarshal(summary.Bytes(), &status); err != nil {
		b.Fatal(err)
	}
	return cost, status
}

// crawlUntil runs a crawl's command line, and kills it once wait has returned.
func crawlUntil(b *testing.B, args []string, wait func()) bench.Cost {
	b.Helper()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	go func() {
		wait()
		stop()
	}()
	command := bench.Command(ctx, args...)
	cost, err := bench.Measure(command)
	if ctx.Err() == nil {
		b.Fatalf("the crawl ended too soon: %v\n%s", err, command.Stderr)
	}
	return cost
}

// homePages returns the first page of each of so many hosts.
func homePages(hosts int) []page {
	pages := make([]page, hosts)
	for i := range pages {
		pages[i].host = i
	}
	return pages
}

// diskUse returns the size of a file, or of all the files in a folder.
func diskUse(b *testing.B, path ...string) (size float64) {
	b.Helper()
	err := filepath.WalkDir(filepath.Join(path...), func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += float64(info.Size())
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return size
}
