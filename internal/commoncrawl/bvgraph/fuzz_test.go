package bvgraph

import (
	"bytes"
	"slices"
	"testing"
)

func FuzzRead(f *testing.F) {
	for seed := range uint64(3) {
		graph, _, properties := encode(webLike(seed))
		f.Add(graph, properties)
		f.Add(graph, properties+"compressionflags=RESIDUALS_DELTA|OUTDEGREES_UNARY|BLOCKS_ZETA\nzetak=16\nwindowsize=1\n")
	}
	f.Fuzz(func(t *testing.T, graph []byte, properties string) {
		if p, _ := ParseProperties(properties); p.Nodes > 10_000 { // a few bits can rightly link a node to every other
			return
		}
		lists, err := decode(bytes.NewReader(graph), properties)
		for _, list := range lists {
			if !slices.IsSorted(list) || len(list) > 0 && (list[0] < 0 || err == nil && list[len(list)-1] >= int64(len(lists))) {
				t.Fatalf("%v among %d nodes", list, len(lists))
			}
		}
		if err != nil {
			return
		}
		graph, _, properties = encode(lists)
		if again, err := decode(bytes.NewReader(graph), properties); err != nil || !same(again, lists) {
			t.Errorf("%v came back as %v, %v", lists, again, err)
		}
	})
}
