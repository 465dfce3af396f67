package crawl

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// tightenCollector keeps garbage from doubling a heap that has grown large, unless GOGC
// is set. A small heap is left alone, since collecting it more often would save nothing.
func tightenCollector() {
	const largeHeap, garbagePercent = 192 << 20, 40
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if metrics.Read(live); live[0].Value.Uint64() > largeHeap && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}
