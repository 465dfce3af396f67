package graph

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDescendingTellsNeighbouringValuesApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for size := range 300 {
		var values []float64
		var want []uint64
		for place := range uint64(size) {
			base := []float64{0, 1e-9, 1, 3e7}[random.IntN(4)]
			values = append(values, math.Float64frombits(math.Float64bits(base)+random.Uint64N(1<<random.IntN(12))))
			want = append(want, place)
		}
		slices.SortStableFunc(want, func(a, b uint64) int { return cmp.Compare(values[b], values[a]) })
		if got := descending(values); !slices.Equal(got, want) {
			t.Fatalf("%v: got %v, want %v", values, got, want)
		}
	}
}
