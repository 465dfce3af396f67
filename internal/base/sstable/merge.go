package sstable

import (
	"bytes"
	"errors"
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// Merge yields the records of all the cursors, in the order of what follows their first skip bytes.
func Merge(skip int, cursors ...Cursor) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var (
			runs      []func() ([]byte, bool)
			hasFailed bool // going on would then pass off the rest as complete
		)
		for _, c := range cursors {
			runs = append(runs, func() ([]byte, bool) {
				record, ok := c.Next()
				hasFailed = hasFailed || c.table.err != nil
				return record, ok
			})
		}
		for record := range heap.Merge(func(a, b []byte) bool { return bytes.Compare(a[skip:], b[skip:]) < 0 }, runs...) {
			if hasFailed || !yield(record) {
				return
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
