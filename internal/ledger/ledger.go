package ledger

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// activeHosts is how many hosts' rows and robots rules are kept decoded in memory.
const activeHosts = 20_000

// Ledger is the open state of a crawl folder.
type Ledger struct {
	dir      folder.Dir
	readOnly bool
	journal  *journal.File
	locator  *locator.Writer // nil if read-only
	db       *store.DB
	warc     *archive.Writer // nil between files

	totals    Totals
	rules     *rules
	frontier  shardedFrontier
	hosts     *store.Cache[Host]
	origins   *store.Cache[origin]
	pages     store.Table[Page]
	originals *store.Map // by payload digest: the entry of the visit that stored it
	sites     *store.Cache[site]
	seedSites *store.Set
	traps     *store.Cache[Trap]
	mirrors   *store.Cache[Mirror]
	lessons   *store.Cache[lessons]
	sketches  *shingle.Index
	robots    *simplelru.LRU[int64, *parser.Robots]

	woken              []string                   // a host may be there twice
	held               map[string]map[string]bool // by site: the hosts that its budget holds back
	lastHost, lastSite string
	affected           int64 // URLs, by the command being applied

	// In a cluster:
	isMuted     bool     // the entry being applied sends no mail
	unsent      int      // links in the outbox
	offered     []uint64 // digests of recent offers
	errandsSent map[string]bool
}

// Open opens a folder for writing and recovers from any crash. The caller must hold
// the folder's lock.
func Open(dir folder.Dir) (*Ledger, error) {
	file, err := journal.OpenAppend(dir.Journal())
	if err != nil {
		return nil, err
	}
	return open(dir, file, false)
}

// OpenReadOnly opens a folder in which no crawl runs, and changes nothing in it. After
// a kill it shows the state that recovery will give.
func OpenReadOnly(dir folder.Dir) (*Ledger, error) {
	if err := dir.Check(); err != nil {
		return nil, err
	}
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return nil, err
	}
	return open(dir, file, true)
}

func open(dir folder.Dir, file *journal.File, readOnly bool) (*Ledger, error) {
	if dir.IsImported() {
		return nil, errors.Join(fmt.Errorf("%s was made by graph build and holds no crawl; the graph commands, backlinks and verify read it", dir), file.Close())
	}
	db, err := store.Open(dir.State("state.db"), readOnly)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	l := &Ledger{
		dir: dir, readOnly: readOnly, journal: file, db: db,
		hosts:     store.NewCache[Host](db, "hosts", activeHosts),
		origins:   store.NewCache[origin](db, "origins", activeHosts),
		pages:     store.NewTable[Page](db, "pages"),
		originals: store.NewMap(db, "originals"),
		sites:     store.NewCache[site](db, "sites", activeHosts),
		seedSites: store.NewSet(db, "seed-sites"),
		traps:     store.NewCache[Trap](db, "traps", 1000),
		mirrors:   store.NewCache[Mirror](db, "mirrors", 1000),
		lessons:   store.NewCache[lessons](db, "lessons", 1),
		sketches:  shingle.NewIndex(db),
		held:      map[string]map[string]bool{},

		errandsSent: map[string]bool{},
	}
	l.frontier = shardedFrontier{frontier.Attach(db), l}
	l.robots, _ = simplelru.NewLRU[int64, *parser.Robots](activeHosts, nil) // fails only on a size below one
	totals := store.NewTable[Totals](db, "ledger")
	l.totals, _ = totals.Get("totals")
	db.BeforeFreeze(func() { totals.Put("totals", &l.totals) })

	l.loadRules()
	if err := l.recover(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// recover applies the entries that came after the last checkpoint, cuts off what a
// crash left half written, and seals the WARC file that was open.
func (l *Ledger) recover() error {
	if l.journal.Size() < l.totals.Applied {
		return fmt.Errorf("%s is shorter than state.db expects; restore both from one backup", l.dir.Journal())
	}
	for e, err := range l.journal.From(l.totals.Applied) {
		lost := errors.Is(err, journal.ErrTorn)
		if err == nil && e.Visit != nil {
			lost, err = archive.IsLost(l.dir.WARC(), e.Visit.Stored)
		}
		if lost {
			break
		}
		if err == nil {
			l.apply(&e.Entry, e.Offset, e.End)
			err = l.db.Err()
		}
		if err == nil && !l.readOnly && l.IsFull() {
			err = l.Checkpoint()()
		}
		if err != nil {
			return err
		}
	}
	if l.readOnly {
		return l.db.Err()
	}
	if l.journal.Size() > l.totals.Applied {
		if err := l.journal.Truncate(l.totals.Applied); err != nil {
			return err
		}
	}
	var err error
	l.locator, err = locator.Open(l.dir, l.journal)
	return errors.Join(err, l.db.Err(), l.Seal())
}

// Close closes the files without a checkpoint, which loses nothing but time.
func (l *Ledger) Close() error {
	var err error
	if l.warc != nil {
		err = l.warc.Close()
	}
	return errors.Join(err, l.locator.Close(), l.db.Close(), l.journal.Close())
}

// Err returns the first failure to read the state. Answers given since may be wrong.
func (l *Ledger) Err() error { return l.db.Err() }

// Record appends an entry to the journal and applies it.
func (l *Ledger) Record(e *journal.Entry) error {
	offset, err := l.journal.Append(e)
	if err != nil {
		return err
	}
	l.locator.Add(e, offset)
	l.apply(e, offset, l.journal.Size())
	return l.db.Err()
}

// Store records a visit, after appending its composed records, if it has any, to the archive.
func (l *Ledger) Store(v *journal.Visit, records []byte, now time.Time) error {
	if len(records) > 0 {
		if err := l.ensureWARC(now); err != nil {
			return err
		}
		if err := l.warc.Append(records, &v.Stored); err != nil {
			return err
		}
	}
	if err := l.Record(&journal.Entry{Time: now, Visit: v}); err != nil {
		return err
	}
	return l.share(v, now)
}

func (l *Ledger) ensureWARC(now time.Time) (err error) {
	if l.warc != nil && l.warc.Size() < int64(l.rules.Archive.FileSize) {
		return nil
	}
	if err := l.Seal(); err != nil {
		return err
	}
	// The journal learns the name first, so that recovery knows every file it may find.
	name := archive.NewName(l.totals.Files, now)
	if err := errors.Join(l.Record(&journal.Entry{Time: now, Opened: name}), l.journal.Sync()); err != nil {
		return err
	}
	l.warc, err = archive.Create(l.dir.WARC(), name, archive.Info{UserAgent: l.totals.Start.UserAgent, Operator: l.rules.Identity.Contact}, now)
	return err
}

// Seal ends the current WARC file after its last visit that the journal holds.
func (l *Ledger) Seal() error {
	if l.totals.File == "" {
		return nil
	}
	if warc := l.warc; warc != nil {
		l.warc = nil
		if err := warc.Close(); err != nil {
			return err
		}
	}
	if err := l.journal.Sync(); err != nil {
		return err
	}
	return archive.Seal(l.dir.WARC(), l.totals.File, l.totals.FileLength)
}

// IsFull reports whether enough has changed to call for a checkpoint.
func (l *Ledger) IsFull() bool { return l.db.Size() > 48<<20 }

// Checkpoint takes the state as it is, and returns the function that makes it
// durable. That may run on another goroutine, and must return before the next call.
func (l *Ledger) Checkpoint() (commit func() error) {
	l.db.Freeze()
	sync := l.syncer()
	return func() error {
		if err := sync(); err != nil {
			return err
		}
		return l.db.Commit()
	}
}

// syncer returns the function that makes every visit so far durable, on any goroutine.
func (l *Ledger) syncer() func() error {
	warc := l.warc
	return func() error {
		if warc != nil {
			if err := warc.Sync(); err != nil {
				return err
			}
		}
		return l.journal.Sync()
	}
}

// Entry returns the journal entry at offset. Any goroutine may call it. A failure
// gives the zero entry and shows in [Ledger.Err].
func (l *Ledger) Entry(offset int64) journal.Entry {
	e, err := l.journal.At(offset)
	l.db.Fail(err)
	return e
}

// Visit is [Ledger.Entry] for an entry that is a visit. It is never nil.
func (l *Ledger) Visit(offset int64) *journal.Visit {
	if e := l.Entry(offset); e.AnyVisit() != nil {
		return e.AnyVisit()
	}
	l.db.Fail(fmt.Errorf("the journal has no visit at offset %d", offset))
	return new(journal.Visit)
}
