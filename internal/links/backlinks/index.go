package backlinks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	sortMemory = 64 << 20
	// segmentName holds the version of the records, where the stretch of journal
	// starts, and the mark of its last entry.
	segmentName = "v1-%d-%d-%d-%x"
	lockName    = "lock"
)

// Index is the links of a journal as it was when the index was opened. It is for one
// goroutine; any number may be open on one folder.
type Index struct {
	journal  *journal.File
	segments []segment // oldest first, each starting where the last ends
	home     string    // where segments are looked for
	scratch  string    // where they are written, if home is read-only
}

type segment struct {
	*sstable.Table
	from int64
	last journal.Mark
}

func (s segment) name() string {
	return fmt.Sprintf(segmentName, s.from, s.last.Offset, s.last.End, s.last.Checksum)
}

func (s segment) span() int64 { return s.last.End - s.from }

// Open brings a folder's index up to date and opens it. Progress goes to log, which
// may be nil. The index must be closed.
func Open(ctx context.Context, dir folder.Dir, log io.Writer) (*Index, error) {
	if err := dir.Check(); err != nil {
		return nil, err
	}
	x := &Index{home: dir.State("backlinks")}
	lock := flock.New(filepath.Join(x.home, lockName), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	defer lock.Close()
	err := os.MkdirAll(x.home, 0o777)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 5*time.Millisecond)
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		x.scratch, err = os.MkdirTemp("", "sidecrawl-backlinks-")
	}
	if err == nil { // only now, lest the last holder of the lock have indexed more than we see
		x.journal, err = journal.Open(dir.Journal())
	}
	if err == nil {
		x.openSegments()
		err = x.extend(ctx, log)
	}
	if err != nil {
		return nil, errors.Join(err, x.Close())
	}
	x.sweep()
	return x, nil
}

// Close frees the index's files.
func (x *Index) Close() (err error) {
	if x.journal != nil {
		err = x.journal.Close()
	}
	for _, s := range x.segments {
		err = errors.Join(err, s.Close())
	}
	if x.scratch != "" {
		err = errors.Join(err, os.RemoveAll(x.scratch))
	}
	return err
}

// end returns the offset in the journal up to which the segments reach.
func (x *Index) end() int64 {
	if len(x.segments) == 0 {
		return 0
	}
	return x.segments[len(x.segments)-1].last.End
}

// openSegments chains the longest segments that open and still match the journal.
// Whatever is left uncovered is simply indexed again.
func (x *Index) openSegments() {
	var found []segment
	entries, _ := os.ReadDir(x.home)
	for _, entry := range entries {
		var s segment
		if _, err := fmt.Sscanf(entry.Name(), segmentName, &s.from, &s.last.Offset, &s.last.End, &s.last.Checksum); err == nil {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b segment) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(b.span(), a.span())) })
	for _, s := range found {
		if s.from == x.end() && x.journal.Holds(s.last) {
			s.Table, _ = sstable.Open(filepath.Join(x.home, s.name()))
			if s.Table != nil {
				x.segments = append(x.segments, s)
			}
		}
	}
}

// sweep removes segments that were merged or are stale, and what a kill left behind.
// One that cannot go, as while it is being read on Windows, waits for the next sweep.
func (x *Index) sweep() {
	entries, _ := os.ReadDir(cmp.Or(x.scratch, x.home))
	for _, entry := range entries {
		if entry.Name() != lockName && !slices.ContainsFunc(x.segments, func(s segment) bool { return s.name() == entry.Name() }) {
			_ = os.Remove(filepath.Join(cmp.Or(x.scratch, x.home), entry.Name()))
		}
	}
}

// extend indexes the rest of the journal, then merges until each segment spans more
// than twice what all later ones do.
func (x *Index) extend(ctx context.Context, log io.Writer) error {
	if err := x.indexTail(ctx, log); err != nil || len(x.segments) == 0 {
		return err
	}
	first := 0
	for x.segments[first].span() > 2*(x.end()-x.segments[first].last.End) {
		first++
		if first == len(x.segments) {
			return nil
		}
	}
	merged := segment{from: x.segments[first].from, last: x.segments[len(x.segments)-1].last}
	if err := x.write(ctx, &merged, scan(x.segments[first:], []byte{}), x.err); err != nil {
		return err
	}
	for _, s := range x.segments[first:] {
		_ = s.Close() // it was only read
	}
	x.segments = append(x.segments[:first], merged)
	return nil
}

func (x *Index) indexTail(ctx context.Context, log io.Writer) (err error) {
	sorter := extsort.New(cmp.Or(x.scratch, x.home), sortMemory)
	defer sorter.Close()
	s, last := segment{from: x.end()}, int64(-1)
	bar := progress.Bytes(log, "Indexing links", x.journal.Size()-s.from)
	defer bar.Close()
	for e, err := range x.journal.From(s.from) {
		if err := cmp.Or(err, ctx.Err(), sorter.Err()); err != nil {
			return err
		}
		last = e.Offset
		if e.Visit != nil {
			addRecords(e.Visit, e.Offset, sorter.Add)
		}
		bar.Add(e.End - e.Offset)
	}
	if last < 0 {
		return nil
	}
	if s.last, err = x.journal.MarkAt(last); err != nil {
		return err
	}
	if err := x.write(ctx, &s, sorter.All(), sorter.Err); err != nil {
		return err
	}
	x.segments = append(x.segments, s)
	return nil
}

// write saves records as s and opens it, unless failure says that they ended early.
func (x *Index) write(ctx context.Context, s *segment, records iter.Seq[[]byte], failure func() error) error {
	path := filepath.Join(cmp.Or(x.scratch, x.home), s.name())
	err := atomicfile.Write(path, func(w io.Writer) error {
		err := sstable.Write(w, func(yield func([]byte) bool) {
			thin(records)(func(record []byte) bool { return ctx.Err() == nil && yield(record) })
		})
		return cmp.Or(err, ctx.Err(), failure())
	})
	if err == nil {
		s.Table, err = sstable.Open(path)
	}
	return err
}

// err returns the first failure to read a segment.
func (x *Index) err() error {
	for _, s := range x.segments {
		if err := s.Err(); err != nil {
			return err
		}
	}
	return nil
}

// scan yields the records that start with any of the prefixes. With one prefix they
// come in byte order; with several, in the order of what follows their section.
func scan(segments []segment, prefixes ...[]byte) iter.Seq[[]byte] {
	var cursors []sstable.Cursor
	for _, s := range segments {
		for _, prefix := range prefixes {
			cursors = append(cursors, s.Seek(prefix))
		}
	}
	return sstable.Merge(int(bit(len(prefixes) > 1)), cursors...)
}
