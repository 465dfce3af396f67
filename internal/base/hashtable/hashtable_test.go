package hashtable

import (
	"math/rand/v2"
	"runtime"
	"testing"
)

func TestTableMatchesMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, key := range map[string]func(n uint64) uint64{
		"counted":   func(n uint64) uint64 { return n },
		"high bits": func(n uint64) uint64 { return n << 48 },
		"hashed":    func(n uint64) uint64 { return rand.NewPCG(n, 0).Uint64() },
	} {
		var table Table
		want := map[uint64]uint32{}
		for i := range 60_000 {
			if i == 40_000 {
				table.Reserve(50_000)
			}
			k, value := key(random.Uint64N(30_000)), 1+random.Uint32N(9)
			table.Prefetch([]uint64{k})
			if got, old := table.Get(k), table.Put(k, value); got != want[k] || old != want[k] {
				t.Fatalf("%s: key %#x had %d by Get and %d by Put, want %d", name, k, got, old, want[k])
			}
			want[k] = value
		}
	}
}

func TestLargeShardSurvivesGrowthAndCollection(t *testing.T) {
	const keys = 1000
	table := new(Table)
	for key := range uint64(keys) {
		table.Put(key, uint32(key)+1)
	}
	for _, size := range []int{100_000, 200_000} {
		table.shards[0].resize(size)
		runtime.GC()
		for key := range uint64(keys) {
			if got := table.Get(key); got != uint32(key)+1 {
				t.Fatalf("in %d slots, key %d has %d", size, key, got)
			}
		}
	}
}
