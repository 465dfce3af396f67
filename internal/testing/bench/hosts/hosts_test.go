//go:build linux

// Package hosts_test measures the host commands on generated releases of two sizes.
package hosts_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/dataset"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// mirror is a generated release on a loopback server, and a cache for it.
type mirror struct {
	generated
	*testing.B
	url, binary, scratch string
}

func serve(b *testing.B, hosts int) mirror {
	g := generate(b, hosts)
	server := httptest.NewServer(http.FileServer(http.Dir(g.dir)))
	b.Cleanup(server.Close)
	return mirror{g, b, server.URL, testkit.Binary(b), b.TempDir()}
}

func (m mirror) run(stdout io.Writer, args ...string) bench.Cost {
	command := exec.CommandContext(m.Context(), m.binary, append([]string{"host"}, args...)...)
	command.Env, command.Stdout = append(os.Environ(), "SIDECRAWL_MIRROR="+m.url, "SIDECRAWL_CACHE="+filepath.Join(m.scratch, "cache")), stdout
	return bench.Run(m, command)
}

func (m mirror) log(what string, cost bench.Cost) {
	m.Logf("%8d hosts  %-9s %8.3f s CPU %8.3f s wall %5.0f MB", m.hosts, what, cost.CPU.Seconds(), cost.Wall.Seconds(), float64(cost.PeakMemory)/1e6)
}

// grow measures a command on a release, and on one of ten times the hosts. Linear time is a growth of 10.
func grow(b *testing.B, measure func(mirror) bench.Cost) {
	hosts := bench.Pick(16_000, 20_000_000, 20_000_000)
	before, after := measure(serve(b, hosts/10)), measure(serve(b, hosts))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(after.CPU.Seconds()/before.CPU.Seconds(), "cpu-growth")
	b.ReportMetric(float64(after.PeakMemory)/1e6, "peak-MB")
	b.ReportMetric(float64(after.PeakMemory)/float64(hosts), "bytes/host")
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

func BenchmarkHostDegrees(b *testing.B) {
	grow(b, func(m mirror) bench.Cost {
		var lines lineCounter
		cost := m.run(&lines, "degrees", "-o", "csv")
		m.log("degrees", cost)
		if int(lines) != m.hosts+1 {
			b.Fatalf("degrees printed %d lines for %d hosts", lines, m.hosts)
		}
		return cost
	})
}

func BenchmarkHostDataset(b *testing.B) {
	grow(b, func(m mirror) bench.Cost {
		var (
			listed bytes.Buffer
			shards []dataset.Shard
			rows   int
		)
		cost := m.run(&listed, "dataset", "--work-dir", filepath.Join(m.scratch, "work"), "--out-dir", filepath.Join(m.scratch, "out"), "-o", "json")
		err := json.Unmarshal(listed.Bytes(), &shards)
		for _, shard := range shards {
			rows += int(shard.Rows)
		}
		m.log("dataset", cost)
		if err != nil || rows != m.hosts {
			b.Fatalf("the shards hold %d rows for %d hosts: %v", rows, m.hosts, err)
		}
		return cost
	})
}

// BenchmarkHostGet times whole runs of the program, after the one that fills the cache.
func BenchmarkHostGet(b *testing.B) {
	m := serve(b, bench.Pick(1600, 20_000_000, 20_000_000))
	get := func(id int) bench.Cost { return m.run(nil, "get", release.Reverse(string(m.name(nil, id)))) }
	m.log("first get", get(0))
	var later []bench.Cost
	for i := range 11 {
		later = append(later, get(i*m.hosts/11))
	}
	slices.SortFunc(later, func(x, y bench.Cost) int { return cmp.Compare(x.Wall, y.Wall) })
	m.log("get", later[5])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(later[5].Wall.Seconds()*1000, "median-ms")
	b.ReportMetric(later[10].Wall.Seconds()*1000, "worst-ms")
}
