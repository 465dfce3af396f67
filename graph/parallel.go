package graph

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel covers 0 to n with ranges of the given size, on all cores. The ranges do
// not depend on how many cores there are.
func inParallel(n, size int, work func(start, end int)) {
	var (
		taken atomic.Int64
		group sync.WaitGroup
	)
	run := func() {
		for {
			start := int(taken.Add(1)-1) * size
			if start >= n {
				return
			}
			work(start, min(start+size, n))
		}
	}
	for range min(runtime.GOMAXPROCS(0), (n+size-1)/size) - 1 {
		group.Go(run)
	}
	run()
	group.Wait()
}
