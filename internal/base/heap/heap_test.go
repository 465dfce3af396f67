package heap

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestHeapMatchesList(t *testing.T) {
	type item struct{ value, index int }
	testkit.Property(t, func(t *rapid.T) {
		h := New(func(a, b *item) bool { return a.value < b.value }, func(it *item, i int) { it.index = i })
		var list []*item
		values := rapid.IntRange(0, 50)
		for _, value := range rapid.SliceOfN(values, 1, 60).Draw(t, "values") {
			list = append(list, &item{value: value})
			h.Push(list[len(list)-1])
		}
		for len(list) > 0 {
			if want := slices.MinFunc(list, func(a, b *item) int { return a.value - b.value }); h.Min().value != want.value || h.Len() != len(list) {
				t.Fatalf("the least of %d is %d, want %d of %d", h.Len(), h.Min().value, want.value, len(list))
			}
			i := rapid.IntRange(0, len(list)-1).Draw(t, "item")
			if it := list[i]; rapid.Bool().Draw(t, "change") {
				it.value = values.Draw(t, "value")
				h.Fix(it.index)
			} else {
				list = slices.Delete(list, i, i+1)
				if h.Remove(it.index) != it {
					t.Fatal("Remove took another item")
				}
			}
		}
	})
}
