//go:build linux

// Package hosts_test measures the host commands on generated releases of two sizes.
package hosts_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/bench"
	"github.com/sidecrawl/sidecrawl/internal/dataset"
	"github.com/sidecrawl/sidecrawl/internal/release"
	"github.com/sidecrawl/sidecrawl/internal/testkit"
)

// BenchmarkHosts runs degrees, dataset and get against a loopback mirror of a release,
// and again with ten times the hosts. Linear time is a growth of 10.
func BenchmarkHosts(b *testing.B) {
	small := bench.Pick(3_200, 200_000, 2_000_000)
	before, after := measure(b, small), measure(b, 10*small)
	for _, name := range []string{"degrees", "dataset"} {
		b.ReportMetric(after[name].CPU.Seconds()/before[name].CPU.Seconds(), name+"-cpu-growth")
		b.ReportMetric(float64(after[name].PeakMemory)/1e6, name+"-peak-MB")
	}
	b.ReportMetric(float64(after["degrees"].PeakMemory)/float64(10*small), "degrees-bytes/node")
	b.ReportMetric(after["get"].Wall.Seconds()*1000, "get-ms")
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

func measure(b *testing.B, hosts int) map[string]bench.Cost {
	g, scratch, binary := generate(b, hosts), b.TempDir(), testkit.Binary(b)
	server := httptest.NewServer(http.FileServer(http.Dir(g.dir)))
	defer server.Close()
	host := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(b.Context(), binary, append([]string{"host"}, args...)...)
		command.Env = append(os.Environ(), "SIDECRAWL_MIRROR="+server.URL, "SIDECRAWL_CACHE="+filepath.Join(scratch, "cache"))
		return command
	}
	costs := map[string]bench.Cost{}
	record := func(name string, cost bench.Cost) {
		costs[name] = cost
		b.Logf("%8d hosts  %-9s %8.3f s CPU %8.3f s wall %5.0f MB", hosts, name, cost.CPU.Seconds(), cost.Wall.Seconds(), float64(cost.PeakMemory)/1e6)
	}

	var lines lineCounter
	degrees := host("degrees", "-o", "csv")
	degrees.Stdout = &lines
	if record("degrees", bench.Run(b, degrees)); int(lines) != hosts+1 {
		b.Fatalf("degrees printed %d lines for %d hosts", lines, hosts)
	}

	var listed bytes.Buffer
	build := host("dataset", "--work-dir", filepath.Join(scratch, "work"), "--out-dir", filepath.Join(scratch, "out"), "-o", "json")
	build.Stdout = &listed
	record("dataset", bench.Run(b, build))
	var shards []dataset.Shard
	err := json.Unmarshal(listed.Bytes(), &shards)
	rows := 0
	for _, shard := range shards {
		rows += int(shard.Rows)
	}
	if err != nil || rows != hosts {
		b.Fatalf("the shards hold %d rows for %d hosts: %v", rows, hosts, err)
	}

	get := func(id int) bench.Cost { return bench.Run(b, host("get", release.Reverse(string(g.name(nil, id))))) }
	record("first get", get(0))
	var later []bench.Cost
	for i := range 11 {
		later = append(later, get(i*hosts/11))
	}
	slices.SortFunc(later, func(x, y bench.Cost) int { return int((x.Wall - y.Wall) / time.Microsecond) })
	record("get", later[len(later)/2])
	return costs
}
