package bvgraph

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func decode(graph io.Reader, properties string) (lists [][]int64, err error) {
	p, err := ParseProperties(properties)
	if err != nil {
		return nil, err
	}
	err = Read(graph, p, func(_ int64, list []int64) error {
		lists = append(lists, slices.Clone(list))
		return nil
	})
	return lists, err
}

func encode(lists [][]int64) (graph, offsets []byte, properties string) {
	var g, o bytes.Buffer
	w := NewWriter(&g, &o)
	for _, list := range lists {
		w.Add(list)
	}
	properties = testkit.Must(w.Finish())
	return g.Bytes(), o.Bytes(), properties
}

func same(a, b [][]int64) bool { return slices.EqualFunc(a, b, slices.Equal) }

// webLike returns lists with runs, and with much in common with their neighbours.
func webLike(seed uint64) [][]int64 {
	random := rand.New(rand.NewPCG(seed, 0))
	lists := make([][]int64, random.IntN(80))
	for node := range lists {
		var list []int64
		if node > 0 && random.IntN(2) == 0 {
			list = slices.DeleteFunc(slices.Clone(lists[random.IntN(node)]), func(int64) bool { return random.IntN(5) == 0 })
		}
		for range random.IntN(4) {
			for to, n := random.IntN(len(lists)), random.IntN(7); n > 0 && to < len(lists); to, n = to+1, n-1 {
				list = append(list, int64(to))
			}
		}
		slices.Sort(list)
		lists[node] = slices.Compact(list)
	}
	return lists
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(200) {
		lists := webLike(seed)
		graph, _, properties := encode(lists)
		if got, err := decode(iotest.DataErrReader(iotest.HalfReader(bytes.NewReader(graph))), properties); err != nil || !same(got, lists) {
			t.Fatalf("seed %d: got %v, %v; want %v", seed, got, err, lists)
		}
	}
}

func TestIDsPast32Bits(t *testing.T) {
	want := []int64{3, 1 << 33, 1<<33 + 1, 1<<33 + 2, 1<<33 + 3, 1 << 45}
	graph, _, _ := encode([][]int64{want})
	p, stop := defaults(), errors.New("stop")
	p.Nodes, p.Arcs = 1<<46, 6
	var got []int64
	err := Read(bytes.NewReader(graph), p, func(_ int64, list []int64) error { got = list; return stop })
	if !errors.Is(err, stop) || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOtherCodes(t *testing.T) {
	var graph bytes.Buffer
	w := bitWriter{out: bufio.NewWriter(&graph)}
	w.bits(0b0101, 4) // delta(2): node 0 has two successors
	w.gamma(natural(1))
	w.gamma(0)
	w.bits(0b11, 2) // delta(0), twice
	if err := w.flush(); err != nil {
		t.Fatal(err)
	}
	got, err := decode(&graph, "graphclass = "+bigGraphClass+"\r\nnodes=3\r\narcs=2\r\nwindowsize=0\nminintervallength=0\ncompressionflags=OUTDEGREES_DELTA | RESIDUALS_GAMMA")
	if err != nil || !same(got, [][]int64{{1, 2}, nil, nil}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBadProperties(t *testing.T) {
	for line, want := range map[string]string{
		"graphclass=EFGraph": "graphclass", "nodes=-1": "nodes", "arcs=": "arcs", "zetak=0": "zetak",
		"version=1": "version", "compressionflags=RESIDUALS_GOLOMB": "RESIDUALS_GOLOMB",
	} {
		if _, err := ParseProperties(formatProperties(1, 0, 1) + line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestDamage(t *testing.T) {
	lists := webLike(3)
	graph, _, properties := encode(lists)
	for i := range graph {
		if _, err := decode(bytes.NewReader(graph[:i]), properties); !errors.Is(err, errShort) {
			t.Fatalf("cut at %d: got %v", i, err)
		}
		for bit := range 8 {
			damaged := slices.Clone(graph)
			damaged[i] ^= 1 << bit
			got, _ := decode(bytes.NewReader(damaged), properties) // the format has no checksum, so some flips give another graph
			for _, list := range got {
				if len(list) > 0 && (!slices.IsSorted(list) || list[0] < 0 || list[len(list)-1] >= int64(len(lists))) {
					t.Fatalf("byte %d, bit %d: got %v", i, bit, list)
				}
			}
		}
	}
}

func TestCNR2000(t *testing.T) {
	prefix := testkit.Shared(t, "bvgraph/cnr-2000") + "/cnr-2000"
	original := testkit.Must(os.ReadFile(prefix + ".graph"))
	lists := testkit.Must(decode(bytes.NewReader(original), string(testkit.Must(os.ReadFile(prefix+".properties")))))
	sum := sha256.New()
	var lines []byte
	for from, list := range lists {
		start := strconv.Itoa(from) + "\t"
		for _, to := range list {
			lines = append(strconv.AppendInt(append(lines, start...), to, 10), '\n')
		}
		sum.Write(lines)
		lines = lines[:0]
	}
	if got := fmt.Sprintf("%x", sum.Sum(nil)); got != "db55a42aeba48ffea2a740285d9df875112869cd8fc7d7af65867f9414d72f41" {
		t.Errorf("the arcs have SHA-256 %s", got)
	}
	graph, _, properties := encode(lists)
	t.Logf("%d bytes; the original has %d", len(graph), len(original))
	if len(graph) > len(original)*105/100 {
		t.Error("that is over 5% more")
	}
	if !same(testkit.Must(decode(bytes.NewReader(graph), properties)), lists) {
		t.Error("our encoding decodes to other arcs")
	}
}

func TestWritesWhatWebGraphWrites(t *testing.T) {
	prefix := testkit.Shared(t, "derived/uk-1996") + "/uk-1996-host"
	original := testkit.Must(os.ReadFile(prefix + ".graph"))
	graph, offsets, _ := encode(testkit.Must(decode(bytes.NewReader(original), string(testkit.Must(os.ReadFile(prefix+".properties"))))))
	if !bytes.Equal(graph, original) || !bytes.Equal(offsets, testkit.Must(os.ReadFile(prefix+".offsets"))) {
		t.Errorf("got %d bytes of graph and %d of offsets, which differ from WebGraph's", len(graph), len(offsets))
	}
}
