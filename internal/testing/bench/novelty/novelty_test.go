//go:build linux

package novelty_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/novelty"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Every host is in the crawl and in the index, so every block is read: the worst case.
const (
	pagesPerHost = 100
	linesPerHost = 2000
)

func path(n int) string { return fmt.Sprintf("/articles/%05d/on-the-retreat-of-glaciers", n) }

func check(b *testing.B, errs ...error) {
	if err := errors.Join(errs...); err != nil {
		b.Fatal(err)
	}
}

// writeIndex writes the even paths of each host, in lines and blocks of the real shape.
func writeIndex(b *testing.B, hosts int) (dir, shard string) {
	const linesPerBlock = 3000
	dir = b.TempDir()
	shard = filepath.Join(dir, "cdx-00000.gz")
	file := testkit.Must(os.Create(shard))
	packer := testkit.Must(gzip.NewWriterLevel(nil, gzip.BestSpeed))
	random := rand.New(rand.NewPCG(1, 1))
	var summary, block, packed bytes.Buffer
	var offset int
	for line := range hosts * linesPerHost {
		host, path := line/linesPerHost, path(2*(line%linesPerHost))
		fmt.Fprintf(&block, `org,site%06d)%s 20260714%06d {"url": "https://www.site%06[1]d.org%[2]s", "mime": "text/html", "mime-detected": "text/html", "status": "200", "digest": "%016[4]X%016X", `+
			`"length": "%d", "offset": "%d", "filename": "crawl-data/CC-MAIN-2026-30/segments/1720763514759.%d/warc/CC-MAIN-20260714142214-20260714172214-%05d.warc.gz", "charset": "UTF-8", "languages": "eng"}`+"\n",
			host, path, random.IntN(60), random.Uint64(), random.Uint64(), random.IntN(90_000), random.IntN(1e9), random.IntN(100), random.IntN(900))
		if (line+1)%linesPerBlock != 0 && line+1 < hosts*linesPerHost {
			continue
		}
		first, _, _ := bytes.Cut(block.Bytes(), []byte(" {"))
		packer.Reset(&packed)
		_, err := packer.Write(block.Bytes())
		check(b, err, packer.Close())
		fmt.Fprintf(&summary, "%s\tcdx-00000.gz\t%d\t%d\t%d\n", first, offset, packed.Len(), line/linesPerBlock+1)
		offset += int(testkit.Must(packed.WriteTo(file)))
		block.Reset()
	}
	check(b, file.Close(), os.WriteFile(filepath.Join(dir, "cluster.idx"), summary.Bytes(), 0o666))
	return dir, shard
}

// writeCrawl records a crawl in which each host's first page links to its others. Half have odd paths.
func writeCrawl(b *testing.B, hosts int) folder.Dir {
	dir := folder.Dir(b.TempDir())
	defer testkit.Must(dir.Lock())()
	l := testkit.Must(crawl.OpenLedger(dir))
	c, now := config.Default(), time.Now()
	c.Discovery.Order = "breadth-first"
	check(b, l.Record(&journal.Entry{Time: now, Start: &journal.Start{Config: testkit.Must(ledger.EncodeConfig(c))}}))
	for host := range hosts {
		var links journal.Links
		for page := range pagesPerHost {
			links = append(links, parser.Link{URL: parser.URL(fmt.Sprintf("https://site%06d.org%s", host, path(39*page)))})
		}
		check(b, l.Record(&journal.Entry{Time: now, Seeds: &journal.Seeds{List: []journal.Seed{{URL: links[0].URL}}}}))
		for page, link := range links {
			v := &journal.Visit{URL: link.URL, Hop: uint8(min(page, 1)), Start: now, Status: 200, MediaType: "text/html"}
			if page == 0 {
				v.Links = links
			}
			check(b, l.Record(&journal.Entry{Time: now, Visit: v}))
		}
		if l.Log.IsFull() {
			check(b, l.Log.Checkpoint()())
		}
	}
	check(b, l.Record(&journal.Entry{Time: now, Stop: "finished"}), l.Log.Checkpoint()(), l.Close())
	return dir
}

// BenchmarkNovelty's peer is unpacking the index once, which no lookup of every block can do without.
func BenchmarkNovelty(b *testing.B) {
	hosts := bench.Pick(20, 10_000, 10_000)
	index, shard := writeIndex(b, hosts)
	dir := writeCrawl(b, hosts)

	var printed bytes.Buffer
	command := bench.Command(b.Context(), testkit.Binary(b), "novelty", string(dir), "--against", index, "--out", b.TempDir(), "--json")
	command.Env = append(os.Environ(), "SIDECRAWL_CACHE="+b.TempDir())
	command.Stdout = &printed
	cost := bench.Run(b, command)
	var result novelty.Result
	half := int64(hosts * pagesPerHost / 2)
	if err := json.Unmarshal(printed.Bytes(), &result); err != nil || result.Pages.Split != (novelty.Split{New: half, Known: half}) {
		b.Fatalf("%s: %v", &printed, err)
	}

	file := testkit.Must(os.Open(shard))
	defer file.Close()
	before := bench.CPUTime()
	size := testkit.Must(io.Copy(io.Discard, testkit.Must(gzip.NewReader(bufio.NewReaderSize(file, 1<<20)))))
	unpacking := bench.CPUTime() - before

	b.Logf("%d pages against %d lines (%.1f GB unpacked): %.1f s CPU, %.1f s wall, %.0f MB; unpacking alone takes %.1f s CPU",
		2*half, hosts*linesPerHost, float64(size)/1e9, cost.CPU.Seconds(), cost.Wall.Seconds(), float64(cost.PeakMemory)/1e6, unpacking.Seconds())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cost.CPU.Seconds()/unpacking.Seconds(), "x-unpacking")
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "peak-MB")
}
