package heap

import (
	"cmp"
	"iter"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestMergeSortsAnyRuns(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		lists := rapid.SliceOf(rapid.SliceOf(rapid.IntRange(0, 20))).Draw(t, "runs")
		var runs []func() (int, bool)
		for _, list := range lists {
			next, stop := iter.Pull(slices.Values(slices.Sorted(slices.Values(list))))
			defer stop()
			runs = append(runs, next)
		}
		got := slices.Collect(Merge(cmp.Less[int], runs...))
		if want := slices.Sorted(slices.Values(slices.Concat(lists...))); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
