package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Log is the files of a crawl folder. Nothing else appends to them or syncs them.
type Log struct {
	dir      folder.Dir
	readOnly bool
	journal  *journal.File
	locator  *locator.Writer // nil if read-only, and until recovery has ended
	db       *store.DB
	warc     *archive.Writer // nil between files
}

func openLog(dir folder.Dir, readOnly bool) (*Log, error) {
	if dir.IsImported() {
		return nil, fmt.Errorf("%s was made by graph build and holds no crawl; the graph commands, backlinks and verify read it", dir)
	}
	open := journal.OpenAppend
	if readOnly {
		open = journal.Open
	}
	file, err := open(dir.Journal())
	if err != nil {
		return nil, err
	}
	db, err := store.Open(dir.State("state.db"), readOnly)
	if err != nil {
		return nil, errors.Join(withRemedy(err), file.Close())
	}
	return &Log{dir: dir, readOnly: readOnly, journal: file, db: db}, nil
}

// replay applies the entries from an offset on, as far as they and their records are whole.
func (g *Log) replay(from int64, apply func(e *journal.Entry, offset, end int64)) error {
	if g.journal.Size() < from {
		return fmt.Errorf("%s is shorter than state.db expects; %w", g.dir.Journal(), folder.ErrDamaged)
	}
	for e, err := range g.journal.From(from) {
		isLost := errors.Is(err, journal.ErrTorn)
		if err == nil && e.Visit != nil {
			isLost, err = archive.IsLost(g.dir.WARC(), e.Visit.Stored)
		}
		if isLost {
			break
		}
		if err == nil {
			apply(&e.Entry, e.Offset, e.End)
			err = g.Err()
		}
		if err == nil && !g.readOnly && g.IsFull() {
			err = g.Checkpoint()()
		}
		if err != nil {
			return err
		}
	}
	return g.Err()
}

// resumeAt cuts off what a crash left half written, and makes the log ready for more.
func (g *Log) resumeAt(t *Totals) (err error) {
	if err := g.checkArchive(t); err != nil {
		return err
	}
	if g.journal.Size() > t.Applied {
		if err := g.journal.Truncate(t.Applied); err != nil {
			return err
		}
	}
	g.locator, err = locator.Open(g.dir, g.journal)
	return err
}

func (g *Log) append(e *journal.Entry) (offset int64, err error) {
	offset, err = g.journal.Append(e)
	if err == nil {
		g.locator.Add(e, offset)
	}
	return offset, err
}

// hasRoom reports whether a WARC file is open, and smaller than size.
func (g *Log) hasRoom(size int64) bool { return g.warc != nil && g.warc.Size() < size }

// createWARC starts a file whose name is in the journal, so that recovery knows every file it may find.
func (g *Log) createWARC(name string, info archive.Info, now time.Time) (err error) {
	if err := g.journal.Sync(); err != nil {
		return err
	}
	g.warc, err = archive.Create(g.dir.WARC(), name, info, now)
	return err
}

// sealWARC ends the latest file at a length.
func (g *Log) sealWARC(name string, length int64) error {
	if err := errors.Join(g.closeWARC(), g.journal.Sync()); err != nil {
		return err
	}
	if err := archive.Seal(g.dir.WARC(), name, length); err != nil {
		return err
	}
	return NoteSealed(g.dir, name)
}

func (g *Log) closeWARC() error {
	warc := g.warc
	if warc == nil {
		return nil
	}
	g.warc = nil
	return warc.Close()
}

func (g *Log) close() error {
	return errors.Join(g.closeWARC(), g.locator.Close(), g.db.Close(), g.journal.Close())
}

// Err returns the first failure to read the state. Answers given since may be wrong.
func (g *Log) Err() error { return withRemedy(g.db.Err()) }

// Fail notes such a failure, if err is one.
func (g *Log) Fail(err error) { g.db.Fail(err) }

// Size returns the length of the journal, which is the offset of the next entry.
func (g *Log) Size() int64 { return g.journal.Size() }

// IsFull reports whether enough has changed to call for a checkpoint.
func (g *Log) IsFull() bool { return g.db.Size() > 48<<20 }

// Checkpoint takes the state as it is, and returns the function that makes it
// durable. That may run on another goroutine, and must return before the next call.
func (g *Log) Checkpoint() (commit func() error) {
	g.db.Freeze()
	sync := g.Syncer()
	return func() error {
		if err := sync(); err != nil {
			return err
		}
		return withRemedy(g.db.Commit())
	}
}

// Syncer returns the function that makes every entry so far durable, on any goroutine.
func (g *Log) Syncer() func() error {
	warc := g.warc
	return func() error {
		if warc != nil {
			if err := warc.Sync(); err != nil {
				return err
			}
		}
		return g.journal.Sync()
	}
}

// Entry returns the journal entry at offset. Any goroutine may call it. A failure
// gives the zero entry and shows in [Log.Err].
func (g *Log) Entry(offset int64) journal.Entry {
	e, err := g.journal.At(offset)
	g.Fail(err)
	return e
}

// Visit is [Log.Entry] for an entry that is a visit. It is never nil.
func (g *Log) Visit(offset int64) *journal.Visit {
	if e := g.Entry(offset); e.AnyVisit() != nil {
		return e.AnyVisit()
	}
	g.Fail(fmt.Errorf("the journal has no visit at offset %d; %w", offset, folder.ErrDamaged))
	return new(journal.Visit)
}
