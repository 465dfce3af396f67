// Package ordered spreads work over every core, and gives the results in the order of the inputs.
package ordered

import (
	"iter"
	"runtime"
	"sync"
)

// Worker does one input at a time, and may keep what it likes between them.
type Worker[In, Out any] interface {
	Do(In) (Out, error)
}

// Map yields each input's result, and ends at the first error of either. The inputs are drawn on a
// goroutine of their own, at most ahead for each core before their turn. When the loop ends,
// no worker is running.
func Map[In, Out any, W Worker[In, Out]](inputs iter.Seq2[In, error], ahead int, newWorker func() W) iter.Seq2[Out, error] {
	return func(yield func(Out, error) bool) {
		cores := runtime.GOMAXPROCS(0)
		undone := make(chan *task[In, Out], cores*ahead+1)
		unused := make(chan *task[In, Out], cores*ahead)
		ended := make(chan struct{})
		var running sync.WaitGroup
		defer running.Wait()
		defer close(ended)

		running.Go(func() { feed(inputs, undone, unused, ended) })
		for range cores {
			worker := newWorker()
			running.Go(func() {
				for t := range undone {
					t.do(worker, ended)
				}
			})
		}
		for t := range unused {
			<-t.done
			if !yield(t.out, t.err) || t.err != nil {
				return
			}
		}
	}
}

type task[In, Out any] struct {
	in   In
	out  Out
	err  error
	done chan struct{}
}

func feed[In, Out any](inputs iter.Seq2[In, error], undone, unused chan<- *task[In, Out], ended <-chan struct{}) {
	defer close(undone)
	defer close(unused)
	for in, err := range inputs {
		t := &task[In, Out]{in: in, err: err, done: make(chan struct{})}
		select {
		case unused <- t:
			undone <- t
		case <-ended:
			return
		}
	}
}

func (t *task[In, Out]) do(worker Worker[In, Out], ended <-chan struct{}) {
	defer close(t.done)
	select {
	case <-ended:
	default:
		if t.err == nil {
			t.out, t.err = worker.Do(t.in)
		}
	}
}
