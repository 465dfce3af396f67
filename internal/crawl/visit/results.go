package visit

import (
	"golang.org/x/sync/semaphore"

	"github.com/sidecrawl/sidecrawl/internal/base/ram"
)

// resultsBudget bounds the records and links that wait for the loop. Each wait for memory
// is for a later stage, and the loop, which is the last, waits for none.
const resultsBudget = 32 << 20

// results is the budget of the tasks that are done and not yet released.
type results struct {
	room   *semaphore.Weighted
	budget int64
}

func newResults() *results {
	budget := ram.Budget(resultsBudget)
	return &results{semaphore.NewWeighted(budget), budget}
}

// admit waits until there is room for a task, or it is aborted. Its worker should still hold
// the processor, so that no more are made meanwhile.
func (r *results) admit(t *Task) {
	const perLink = 80
	v := &t.Job.Visit
	size := t.records.Cap() + len(v.Robots)
	for i := range v.Links {
		size += perLink + len(v.Links[i].URL) + len(v.Links[i].Text)
	}
	weight := min(int64(size), r.budget)
	if r.room.Acquire(t.Ctx, weight) == nil {
		t.results = r
		t.weight = weight
	}
}

func (r *results) release(t *Task) {
	if r != nil {
		r.room.Release(t.weight)
	}
}
