//go:build linux

// Package graph measures ranking and comparing.
package graph

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/links/compare"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const igraphScript = `
import array, igraph, sys, time
g = igraph.Graph.Read_Edgelist(sys.argv[1])
times = []
for _ in range(int(sys.argv[2])):
    wall, cpu = time.perf_counter(), time.process_time()
    ranks = g.pagerank(damping=0.85)
    times.append((time.perf_counter() - wall, time.process_time() - cpu))
sys.stdout.buffer.write(array.array("d", [min(t[0] for t in times), min(t[1] for t in times)] + ranks).tobytes())
`

// BenchmarkPageRank times only the solving, on both sides, and takes the best of some runs.
func BenchmarkPageRank(b *testing.B) {
	prefix, runs := filepath.Join(testkit.Shared(b, "bvgraph/cnr-2000"), "cnr-2000"), bench.Pick(1, 5, 20)
	testkit.Need(b, "/usr/lib/python3/dist-packages/igraph", "python3-igraph")
	source, err := graphfile.Open(b.Context(), prefix, graphfile.Options{Servers: release.Servers{Client: download.New(nil)}})
	check(b, err)
	defer source.Close()
	g, err := graph.Load(b.Context(), source)
	check(b, err)
	edges := filepath.Join(b.TempDir(), "edges.txt")
	check(b, graphfile.WriteEdges(b.Context(), g, edges))

	var ours []float64
	wall, cpu := math.Inf(1), math.Inf(1)
	for range runs {
		start, used := time.Now(), bench.CPUTime()
		ours, err = g.PageRank(b.Context())
		check(b, err)
		wall, cpu = min(wall, time.Since(start).Seconds()), min(cpu, (bench.CPUTime()-used).Seconds())
	}
	var output bytes.Buffer
	python := exec.CommandContext(b.Context(), "/usr/bin/python3", "-c", igraphScript, edges, fmt.Sprint(runs))
	python.Stdout = &output
	bench.Run(b, python)
	theirs := make([]float64, 2+len(ours))
	check(b, binary.Read(&output, binary.NativeEndian, theirs))
	var distance float64
	for id, rank := range theirs[2:] {
		distance += math.Abs(rank - ours[id])
	}
	if distance > 1e-6 {
		b.Fatalf("the ranks differ from igraph's by %g", distance)
	}
	b.Logf("sidecrawl %.3f s (%.3f s CPU), igraph %.3f s (%.3f s CPU); the ranks differ by %.1e in all", wall, cpu, theirs[0], theirs[1], distance)
	b.ReportMetric(theirs[0]/wall, "x-igraph")
	b.ReportMetric(theirs[1]/cpu, "x-igraph-cpu")
}

func BenchmarkRankMemory(b *testing.B) {
	w, prefix := web{bench.Pick[int64](20_000, 5_000_000, 5_000_000)}, filepath.Join(b.TempDir(), "web-host")
	edges := w.write(b, prefix, false)
	var summary bytes.Buffer
	command := exec.CommandContext(b.Context(), testkit.Binary(b), "graph", "rank", prefix, "--out", prefix+"-ranks.txt.gz")
	command.Stdout = &summary
	cost := bench.Run(b, command)
	b.Logf("%d hosts, %d edges\n%s", w.hosts, edges, &summary)
	b.ReportMetric(float64(cost.PeakMemory)/1e6, "peak-MB")
	b.ReportMetric(cost.CPU.Seconds(), "cpu-s")
}

// BenchmarkCompareMemory compares one graph with a release, and with one a tenth of its size.
func BenchmarkCompareMemory(b *testing.B) {
	hosts, binary, dir := bench.Pick[int64](200_000, 20_000_000, 20_000_000), testkit.Binary(b), b.TempDir()
	ours := web{hosts / 200}
	ourEdges := ours.write(b, filepath.Join(dir, "ours-host"), true)
	var peaks []float64
	for _, theirs := range []web{{hosts / 10}, {hosts}} {
		prefix := filepath.Join(dir, "cc-main-2026-gen-erat-ed-host")
		edges := theirs.write(b, prefix, true)
		var summary bytes.Buffer
		command := exec.CommandContext(b.Context(), binary, "compare", filepath.Join(dir, "ours-host"), prefix, "--json", "--out", filepath.Join(dir, "lists"))
		command.Stdout = &summary
		cost := bench.Run(b, command)
		var result compare.Result
		check(b, json.Unmarshal(summary.Bytes(), &result))
		if result.Hosts.Both != ours.hosts || result.Edges.Ours != ourEdges || result.Edges.Theirs != edges || result.Ranks.Shared != ours.hosts {
			b.Fatalf("the comparison is wrong: %s", &summary)
		}
		peaks = append(peaks, float64(cost.PeakMemory)/1e6)
		b.Logf("%d hosts and %d edges against %d and %d: %.0f MB, %.1f s CPU", ours.hosts, ourEdges, theirs.hosts, edges, peaks[len(peaks)-1], cost.CPU.Seconds())
	}
	b.ReportMetric(peaks[1], "peak-MB")
	b.ReportMetric(peaks[1]/peaks[0], "x-tenth")
}
