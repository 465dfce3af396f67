package sstable

import (
	"bytes"
	"errors"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// Merge yields the records of all the cursors, in the order of what follows their first skip bytes.
func Merge(skip int, cursors ...Cursor) iter.Seq[[]byte] {
	type run struct {
		Cursor
		head []byte
	}
	advance := func(r *run) (ok bool) {
		r.head, ok = r.Next()
		return ok
	}
	return func(yield func([]byte) bool) {
		runs := heap.New(func(a, b *run) bool { return bytes.Compare(a.head[skip:], b.head[skip:]) < 0 }, nil)
		for _, c := range cursors {
			if r := (&run{Cursor: c}); advance(r) {
				runs.Push(r)
			}
		}
		for runs.Len() > 0 && yield(runs.Min().head) {
			if advance(runs.Min()) {
				runs.Fix(0)
			} else if runs.Remove(0).table.err != nil {
				return // going on would pass off the rest as complete
			}
		}
	}
}

// Scan calls use, in byte order, for each record in any of the files that starts with prefix.
func Scan(paths []string, prefix []byte, use func(record []byte) error) (err error) {
	var cursors []Cursor
	defer func() {
		for _, c := range cursors {
			if closing := c.table.Close(); c.table.err != nil || closing != nil {
				err = errors.Join(c.table.err, closing) // what use made of a short scan no longer matters
			}
		}
	}()
	for _, path := range paths {
		t, err := Open(path)
		if err != nil {
			return err
		}
		cursors = append(cursors, t.Seek(prefix))
	}
	for record := range Merge(0, cursors...) {
		if err := use(record); err != nil {
			return err
		}
	}
	return nil
}
