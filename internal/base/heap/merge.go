package heap

import "iter"

// Merge yields the items of several sorted runs, in order. Each run is a function that
// gives its next item, and is not called again until the one before has been yielded.
func Merge[T any](less func(a, b T) bool, runs ...func() (T, bool)) iter.Seq[T] {
	type run struct {
		next func() (T, bool)
		head T
	}
	return func(yield func(T) bool) {
		heads := New(func(a, b *run) bool { return less(a.head, b.head) }, nil)
		for _, next := range runs {
			if head, ok := next(); ok {
				heads.Push(&run{next, head})
			}
		}
		for heads.Len() > 0 && yield(heads.Min().head) {
			first := heads.Min()
			if head, ok := first.next(); ok {
				first.head = head
				heads.Fix(0)
			} else {
				heads.Remove(0)
			}
		}
	}
}
