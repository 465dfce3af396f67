//go:build linux

package graph

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/bvgraph"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
)

// web is a generated host graph. As in a release, a quarter of the hosts have edges out,
// here 40 on average, and targets crowd towards a few popular hosts.
type web struct{ hosts int64 }

func (web) name(id int64) string { return fmt.Sprintf("com.site-%09d.www", id) }

// successors reuses list.
func (w web) successors(list []int64, id int64) []int64 {
	list = list[:0]
	if id%4 != 0 {
		return list
	}
	random := rand.NewPCG(uint64(id), 7)
	for range 1 + random.Uint64()%80 {
		x := float64(random.Uint64()>>11) / (1 << 53)
		if to := int64(x*x*x*float64(w.hosts)) * 1_000_003 % w.hosts; to != id {
			list = append(list, to)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// write writes vertices, a BVGraph and perhaps a table of made-up ranks, and returns the number of edges.
func (w web) write(tb testing.TB, prefix string, withRanks bool) (edges int64) {
	lines := func(suffix string, line func(out []byte, id int64) []byte) {
		check(tb, release.WriteFile(prefix+suffix, func(out io.Writer) (err error) {
			var buffer []byte
			for id := int64(0); id < w.hosts && err == nil; id++ {
				buffer = line(buffer[:0], id)
				_, err = out.Write(buffer)
			}
			return err
		}))
	}
	lines("-vertices.txt.gz", func(out []byte, id int64) []byte { return release.AppendVertex(out, id, w.name(id), 0) })
	if withRanks {
		lines("-ranks.txt.gz", func(out []byte, i int64) []byte {
			value := float64(w.hosts - i)
			return release.AppendRank(out, release.Rank{HarmonicPos: i + 1, Harmonic: value, PageRankPos: i + 1, PageRank: value, Name: w.name(w.hosts - 1 - i)})
		})
	}
	check(tb, atomicfile.Write(prefix+".graph", func(out io.Writer) error {
		writer := bvgraph.NewWriter(out, io.Discard)
		var list []int64
		for id := range w.hosts {
			list = w.successors(list, id)
			writer.Add(list)
			edges += int64(len(list))
		}
		properties, err := writer.Finish()
		check(tb, atomicfile.WriteBytes(prefix+".properties", []byte(properties)))
		return err
	}))
	return edges
}
