//go:build linux

// Package importing measures graph build and backlinks on generated WAT files.
package importing

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/links/ingest"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func run(b *testing.B, binary string, args ...string) (bench.Cost, []byte) {
	var out bytes.Buffer
	command := exec.CommandContext(b.Context(), binary, args...)
	command.Stdout = &out
	cost := bench.Run(b, command)
	return cost, out.Bytes()
}

// importPages makes a folder of so many pages, without its graph files.
func importPages(b *testing.B, binary string, pages int) (dir, inputs string, cost bench.Cost, result ingest.Result) {
	dir, inputs = filepath.Join(b.TempDir(), "out"), writeWATs(b, pages)
	cost, out := run(b, binary, "graph", "build", "--json", "--no-graphs", "--out", dir, inputs)
	if err := json.Unmarshal(out, &result); err != nil || result.Visits != int64(pages) || result.Links < int64(pages)*linksPerPage*99/100 {
		b.Fatalf("%s: %v", out, err)
	}
	return dir, inputs, cost, result
}

// BenchmarkWATImport also has gzip merely inflate the same files, as a yardstick for the machine.
func BenchmarkWATImport(b *testing.B) {
	binary, pages := testkit.Binary(b), bench.Pick(1000, 100_000, 1_000_000)
	dir, inputs, reading, _ := importPages(b, binary, pages)
	inflating, _ := run(b, testkit.Program(b, "gzip", "gzip"), "-t", "-r", inputs)
	writing, _ := run(b, binary, "graph", "build", "--out", dir, inputs)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(pages)/reading.CPU.Seconds(), "pages/CPU-s")
	b.ReportMetric(reading.CPU.Seconds()/inflating.CPU.Seconds(), "x-gzip-cpu")
	b.ReportMetric(float64(reading.PeakMemory)/1e6, "MB")
	b.ReportMetric(float64(pages)/(reading.CPU+writing.CPU).Seconds(), "pages/CPU-s-with-graphs")
	b.ReportMetric(float64(max(reading.PeakMemory, writing.PeakMemory))/1e6, "MB-with-graphs")
}

// BenchmarkBacklinks times whole runs of the program, from its start to its last row.
func BenchmarkBacklinks(b *testing.B) {
	binary := testkit.Binary(b)
	dir, _, _, result := importPages(b, binary, bench.Pick(1000, 101_000, 1_010_000))
	indexing, _ := run(b, binary, "backlinks", dir, domain(0), "-n", "1")
	b.Logf("%d links indexed in %.1f CPU-s, with %d MB", result.Links, indexing.CPU.Seconds(), indexing.PeakMemory/1e6)
	for _, query := range []struct {
		name   string
		target func(n int) string
		limit  string
		from   int // the rank of the first of 21 domains, by links
	}{
		{"URL", func(n int) string { return "https://www." + domain(n) + "/" }, "0", 100},
		{"host", func(n int) string { return "www." + domain(n) }, "0", 100},
		{"domain", domain, "0", 100},
		{"top-domains-first-1000", domain, "1000", 0},
	} {
		b.Run(query.name, func(b *testing.B) {
			var (
				walls []time.Duration
				cpu   time.Duration
				rows  int
			)
			for n := range 21 {
				cost, out := run(b, binary, "backlinks", dir, query.target(query.from+n), "-n", query.limit, "-o", "jsonl")
				walls, cpu, rows = append(walls, cost.Wall), cpu+cost.CPU, rows+bytes.Count(out, []byte("\n"))
			}
			if rows == 0 {
				b.Fatal("no link was found")
			}
			slices.Sort(walls)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(rows)/21, "rows")
			b.ReportMetric(cpu.Seconds()*1000/21, "CPU-ms")
			b.ReportMetric(walls[10].Seconds()*1000, "median-ms")
			b.ReportMetric(walls[20].Seconds()*1000, "worst-ms")
		})
	}
}
