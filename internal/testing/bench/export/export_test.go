//go:build linux

package export

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// BenchmarkPages lists a crawl whose pages have 40 links each: 4 to new pages, and the rest to earlier ones.
func BenchmarkPages(b *testing.B) {
	hosts, each := bench.Pick(10, 1000, 5000), bench.Pick(100, 1000, 1000)
	random := rand.New(rand.NewPCG(1, 2))
	dir := record(b, hosts, each, func(v *journal.Visit, host, page int) []byte {
		v.Title = fmt.Sprintf("Page %d of the site that is number %d", page, host)
		for i := range 40 {
			to := 4*page + 1 + i
			if i >= 4 {
				to = random.IntN(page + 1)
			}
			v.Links = append(v.Links, parser.Link{URL: pageURL(host, to), Text: "a few words"})
		}
		// No WARC file is read, so none is written.
		v.Stored = journal.Stored{File: "sidecrawl-20260101000000-00000-abcdef.warc.gz", Offset: 1 << 29, Length: 9000, ResponseOffset: 1<<29 + 500, ResponseLength: 8000}
		v.Stored.ResponseID = "<urn:uuid:00000000-0000-4000-8000-000000000000>"
		return nil
	})
	binary := testkit.Binary(b)
	for _, format := range []string{"jsonl", "parquet", "csv"} {
		var lines lineCounter
		command := bench.Command(b.Context(), binary, "pages", string(dir), "-o", format)
		command.Stdout = &lines
		cost := bench.Run(b, command)
		if format == "jsonl" && int(lines) != hosts*each {
			b.Fatalf("%d rows, want %d", lines, hosts*each)
		}
		b.Logf("%-8s %8d rows  %6.2f s wall  %6.2f s CPU  %4d MB", format, hosts*each, cost.Wall.Seconds(), cost.CPU.Seconds(), cost.PeakMemory>>20)
	}
}

// BenchmarkExport exports the labelled news pages, each many times over, from a crawl and from one four times as large.
func BenchmarkExport(b *testing.B) {
	var bodies [][]byte
	for _, path := range testkit.Must(filepath.Glob(filepath.Join(testkit.Shared(b, "pages"), "*.html.gz"))) {
		packed := bytes.NewReader(testkit.Must(os.ReadFile(path)))
		bodies = append(bodies, testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(packed)))))
	}
	binary := testkit.Binary(b)
	for _, hosts := range bench.Pick([]int{1}, []int{5, 20}, []int{100, 400}) {
		dir := record(b, hosts, len(bodies), func(_ *journal.Visit, _, page int) []byte { return bodies[page] })
		var lines lineCounter
		command := bench.Command(b.Context(), binary, "export", string(dir), "--to", "jsonl", "--out", "-", "--include-reserved")
		command.Stdout = &lines
		cost := bench.Run(b, command)
		if int(lines) != hosts*len(bodies) {
			b.Fatalf("%d pages, want %d", lines, hosts*len(bodies))
		}
		b.Logf("%6d pages  %5.0f a CPU-second  %6.2f s wall  %4d MB", lines, float64(lines)/cost.CPU.Seconds(), cost.Wall.Seconds(), cost.PeakMemory>>20)
	}
}

func pageURL(host, page int) parser.URL {
	return parser.URL(fmt.Sprintf("https://www.site%d.example/section/an-article-with-the-number-%d", host, page))
}

// record makes a crawl through the ledger, with the hosts taking turns. fill returns a visit's body, or nil for none to be stored.
func record(b *testing.B, hosts, each int, fill func(v *journal.Visit, host, page int) []byte) folder.Dir {
	dir := folder.Dir(b.TempDir())
	defer testkit.Must(dir.Lock())()
	l := testkit.Must(ledger.Open(dir, sharded.New))
	c := config.Default()
	c.Scope.MaxHops = 100
	c.Traps.Enabled = false
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	testkit.Must(0, l.Record(&journal.Entry{Time: now, Start: &journal.Start{Config: testkit.Must(ledger.EncodeConfig(c))}}))
	for host := range hosts {
		testkit.Must(0, l.Record(&journal.Entry{Time: now, Seeds: &journal.Seeds{List: []journal.Seed{{URL: pageURL(host, 0)}}}}))
	}
	composer, records := archive.NewComposer(), new(bytes.Buffer)
	const header = "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
	for n := range hosts * each {
		now = now.Add(time.Millisecond)
		v := journal.Visit{URL: pageURL(n%hosts, n/hosts), Start: now, Took: time.Millisecond, Status: 200, MediaType: "text/html", Hop: 100}
		v.Digest = archive.Digest([]byte(v.URL))
		records.Reset()
		if body := fill(&v, n%hosts, n/hosts); body != nil {
			composer.Compose(records, &v, archive.Capture{Request: []byte("GET / HTTP/1.1\r\n\r\n"), Response: append([]byte(header), body...), HeaderLen: len(header)})
		}
		testkit.Must(0, l.Store(&v, records.Bytes(), now))
		if l.Log.IsFull() {
			testkit.Must(0, l.Log.Checkpoint()())
		}
	}
	testkit.Must(0, l.Log.Checkpoint()())
	testkit.Must(0, l.Close())
	return dir
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}
