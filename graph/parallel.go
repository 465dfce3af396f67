package graph

import (
	"runtime"
	"sync"
	"sync/atomic"
)

const maxWorkers = 256

// inParallel covers 0 to n with ranges of the given size, on all cores. The ranges do
// not depend on how many cores there are; worker, which is below maxWorkers, does.
func inParallel(n, size int, work func(worker, start, end int)) {
	var (
		taken atomic.Int64
		group sync.WaitGroup
	)
	run := func(worker int) {
		for {
			start := int(taken.Add(1)-1) * size
			if start >= n {
				return
			}
			work(worker, start, min(start+size, n))
		}
	}
	for worker := 1; worker < min(runtime.GOMAXPROCS(0), maxWorkers, (n+size-1)/size); worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
}
