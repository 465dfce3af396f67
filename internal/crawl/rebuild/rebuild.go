package rebuild

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Report says what a rebuild found.
type Report struct {
	LostBytes int64  // of the journal, that were no entry
	Recovered int64  // visits that were read back from their records
	Dropped   int64  // visits whose records are lost
	Worker    string // whose folder it is, in a cluster
}

func (r Report) isExact() bool { return r.LostBytes+r.Recovered+r.Dropped == 0 }

type rebuilder struct {
	Report
	dir    folder.Dir
	ledger *ledger.Ledger
	reader visit.Rereader

	start    journal.Start // stands in for one that is lost
	lostFile string        // the WARC file that was open, and is gone
	archive  cursor

	// The entry of each stored response, by the hash of its record's id.
	responses hashtable.Table // one more than the index in entries
	entries   []int64

	hasLostSeeds bool // maybe: the latest gap may lie among the entries of a source of seeds
}

// Run rebuilds the state of a folder, whose lock the caller holds. open opens a ledger for writing.
func Run(dir folder.Dir, open func(folder.Dir) (*ledger.Ledger, error)) (_ Report, err error) {
	old, err := journal.OpenAppend(dir.Journal())
	if err != nil {
		return Report{}, err
	}
	fresh := folder.Dir(dir.State("rebuilding"))
	defer func() { err = errors.Join(err, os.RemoveAll(string(fresh))) }()
	r := &rebuilder{dir: dir, archive: cursor{dir: dir.WARC()}}
	if err := errors.Join(r.fill(fresh, old, open), old.Close()); err != nil {
		return Report{}, err
	}
	return r.Report, r.install(fresh)
}

// fill makes a ledger in fresh.
func (r *rebuilder) fill(fresh folder.Dir, old *journal.File, open func(folder.Dir) (*ledger.Ledger, error)) (err error) {
	if err := errors.Join(r.survey(old), os.RemoveAll(string(fresh)), os.MkdirAll(fresh.State(), 0o777)); err != nil {
		return err
	}
	phrases, err := shingle.LoadMemory(fresh.State("phrases"))
	if err != nil {
		return err
	}
	if r.ledger, err = open(fresh); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.ledger.Close()) }()
	r.reader = visit.NewRereader(r.ledger.Config(), phrases)

	for e, err := range old.Survivors() {
		if errors.Is(err, journal.ErrTorn) {
			r.LostBytes += e.End - e.Offset
			r.hasLostSeeds = true
			continue
		}
		if err == nil {
			err = r.take(&e.Entry)
		}
		if err != nil {
			return err
		}
	}
	if err := errors.Join(r.recoverUpTo(endOfArchive, 0), r.leaveUnfinished()); err != nil {
		return err
	}
	return r.ledger.Log.Checkpoint()()
}

// survey learns what must be known before the first entry is taken.
func (r *rebuilder) survey(old *journal.File) (err error) {
	var lastFile string
	var isRunning bool
	files := map[int]string{} // by serial
	for e, err := range old.Survivors() {
		switch {
		case errors.Is(err, journal.ErrTorn):
		case err != nil:
			return err
		case e.Start != nil:
			r.start, isRunning = *e.Start, true
		case e.Stop != "":
			isRunning = false
		case e.Joined != nil:
			r.Worker = e.Joined.Worker
		case e.Broadcast != nil && r.Worker == "":
			return fmt.Errorf("%s has lost its place in its cluster: start the worker in a new folder; "+
				"to index this one's WARC files, move %s away and run verify --repair again", r.dir, r.dir.State())
		case e.Visit != nil && e.Visit.Stored.File != "" && e.Visit.Stored.File != lastFile:
			lastFile = e.Visit.Stored.File
			serial, _ := archive.SerialOf(lastFile)
			files[serial] = lastFile
		}
	}
	if start, ok := ledger.LastStart(r.dir); ok {
		r.start = start
	} else if r.start.Config == "" {
		r.start.Keys = uint8(urlkey.Latest)
	}
	if lastFile != "" && ledger.HasLostFile(r.dir, lastFile, isRunning) {
		r.lostFile = lastFile
	}
	return r.archive.list(files, lastFile)
}

// take records an entry of the old journal, after whatever the archive shows to be missing before it.
func (r *rebuilder) take(e *journal.Entry) error {
	switch {
	case r.LostBytes > 0 && (e.Delivery != nil || e.Broadcast != nil):
		return nil // the worker reads them from its cluster again, and the lost one with them
	case e.Visit != nil:
		return r.takeVisit(e)
	case e.Opened != "":
		if e.Opened == r.lostFile {
			return nil
		}
		return errors.Join(r.recoverUpTo(e.Opened, 0), r.enterFile(e.Opened, e.Time))
	case e.Seeds != nil && r.hasLostSeeds:
		e.Seeds.Completes = "" // so the next run reads the source again
	}
	if e.Seeds != nil || e.Pass != nil || e.Joined != nil {
		if err := r.ensureRun(e.Time); err != nil {
			return err
		}
	}
	return r.record(e)
}

func (r *rebuilder) takeVisit(e *journal.Entry) error {
	stored := e.Visit.Stored
	isLost, err := archive.IsLost(r.dir.WARC(), stored)
	if err != nil {
		return err
	}
	// A file that is open is the last, and is sealed after its last visit that has no hole before it.
	if isLost || r.Dropped > 0 || stored.File != "" && stored.File == r.lostFile {
		r.Dropped++
		return nil
	}
	if stored.File != "" {
		if err := errors.Join(r.recoverUpTo(stored.File, stored.Offset), r.enterFile(stored.File, e.Time)); err != nil {
			return err
		}
		r.archive.pass(stored)
	}
	return r.recordVisit(e.Visit, e.Time)
}

func (r *rebuilder) recordVisit(v *journal.Visit, now time.Time) error {
	r.hasLostSeeds = false
	if err := errors.Join(r.ensureRun(now), r.ensureSeed(v, now)); err != nil {
		return err
	}
	if v.Original != nil {
		v.Original.Entry = r.entryOf(v.Original.ID)
	}
	if !r.isExact() {
		if err := r.ledger.AnnounceMove(v, now); err != nil {
			return err
		}
	}
	if v.Original == nil && v.Stored.ResponseID != "" {
		r.entries = append(r.entries, r.ledger.Log.Size())
		r.responses.Put(xxh3.HashString(v.Stored.ResponseID), uint32(len(r.entries)))
	}
	return r.record(&journal.Entry{Time: now, Visit: v})
}

// entryOf returns the new entry of the visit that stored a response, or 0 if that is lost.
func (r *rebuilder) entryOf(responseID string) int64 {
	if place := r.responses.Get(xxh3.HashString(responseID)); place > 0 {
		return r.entries[place-1]
	}
	return 0
}

// ensureRun, ensureSeed and enterFile each record an entry that must have been lost, if there is one.
func (r *rebuilder) ensureRun(now time.Time) error {
	if r.isExact() || r.ledger.Totals().Running {
		return nil
	}
	return r.record(&journal.Entry{Time: now, Start: &r.start})
}

func (r *rebuilder) ensureSeed(v *journal.Visit, now time.Time) error {
	wasSeed := v.Purpose == journal.Page && v.Hop == 0 && v.Chain == 0 && v.Fallback <= 1
	if r.isExact() || r.Worker != "" || !wasSeed || r.ledger.View.IsSeed(v.URL) {
		return nil
	}
	return r.record(&journal.Entry{Time: now, Seeds: &journal.Seeds{List: []journal.Seed{{URL: v.URL, Bare: v.Fallback == 1}}}})
}

func (r *rebuilder) enterFile(name string, now time.Time) error {
	if r.ledger.Totals().File == name {
		return nil
	}
	return r.record(&journal.Entry{Time: now, Opened: name})
}

// leaveUnfinished keeps the next run from trusting a "finished" that spoke of other entries.
func (r *rebuilder) leaveUnfinished() error {
	t := r.ledger.Totals()
	if r.isExact() || t.Running || t.Began.IsZero() {
		return nil
	}
	return r.record(&journal.Entry{Time: t.Last, Stop: api.Stopped})
}

func (r *rebuilder) record(e *journal.Entry) error {
	if err := r.ledger.Record(e); err != nil || !r.ledger.Log.IsFull() {
		return err
	}
	return r.ledger.Log.Checkpoint()()
}
