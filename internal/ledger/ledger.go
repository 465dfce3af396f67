package ledger

import (
	"errors"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/cookie"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/schedule/known"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Ledger is the open state of a crawl folder.
type Ledger struct {
	Log     *Log
	Planner *Planner
	Budget  *budget.Account
	View    *View

	*parts
	discovery *Discovery
	plug      Plug
}

// parts are the owners of a crawl's rows. The ledger changes them, and [Discovery] queues
// URLs in them; the [Planner] and the [View] read them.
type parts struct {
	totals     Totals
	rules      rules
	queue      queue
	pages      *pages.Table
	hosts      *polite.Hosts
	robots     *robots.Cache
	cookies    *cookie.Jars
	guard      *trap.Guard
	duplicates *duplicate.Index
	learner    *focus.Learner
	tracker    *refresh.Tracker
	known      *known.Pages
	listings   *budget.Listings
	router     Router
}

// Open opens a folder for writing and recovers from any crash. The caller must hold the
// folder's lock. plug is called if the folder is, or becomes, one of several that share a crawl.
func Open(dir folder.Dir, plug Plug) (*Ledger, error) { return open(dir, plug, false) }

// OpenReadOnly opens a folder in which no crawl runs, and changes nothing in it. After
// a kill it shows the state that recovery will give.
func OpenReadOnly(dir folder.Dir, plug Plug) (*Ledger, error) {
	if err := dir.Check(); err != nil {
		return nil, err
	}
	return open(dir, plug, true)
}

func open(dir folder.Dir, plug Plug, readOnly bool) (*Ledger, error) {
	log, err := openLog(dir, readOnly)
	if err != nil {
		return nil, err
	}
	l := assemble(log)
	l.plug = plug
	l.loadTotals()
	l.configure()
	if !codec.IsNull(l.totals.Router) {
		l.plugIn()
	}
	l.recount()
	if err := l.recover(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// assemble gives each part its rows, and its section of the config in force.
func assemble(log *Log) *Ledger {
	p, db := new(parts), log.db
	c := &p.rules.Config
	l := &Ledger{Log: log, parts: p}

	p.queue.Frontier = frontier.Attach(db)
	p.router = alone{p.queue.Frontier, &p.totals.Outcomes}
	p.pages = pages.NewTable(db, p.rules.key)
	p.hosts = polite.NewHosts(db, &c.Politeness, &p.totals.Traffic)
	p.cookies = cookie.NewJars(db, &p.totals.HasCookies)
	p.robots = robots.NewCache(db, robots.Options{
		Identity: &c.Identity, Network: &c.Network, Expiry: &p.totals.Expiry, Hosts: p.hosts, VisitAt: log.Visit,
		IsRemote: func(from, to string) bool { return p.router.IsRemote(from, to) },
	})
	p.duplicates = duplicate.NewIndex(db, log.Visit)
	p.known = known.NewPages(db)
	p.learner = focus.NewLearner(db, c)
	p.tracker = refresh.NewTracker(&c.Refresh, &p.totals.Counters, p.pages)
	p.listings = budget.NewListings(db, &c.Scope)

	l.Budget = budget.NewAccount(&c.Scope, p.spending)
	l.discovery = &Discovery{parts: p, visitAt: log.Visit}
	p.guard = trap.NewGuard(db, &c.Traps, l.discovery)
	l.Planner = &Planner{parts: p, rounds: map[line]*round{}, visitAt: log.Visit, budget: l.Budget}
	l.View = &View{parts: p, log: log, planner: l.Planner, budget: l.Budget}
	p.rules = rules{steering: &p.totals.Steering, seedSet: &p.totals.SeedSet, guard: p.guard, seeds: l.View.Seeds, moves: scope.NewMoves(db), distances: scope.NewDistances(db), fail: log.Fail}
	return l
}

func (p *parts) spending(now time.Time) budget.Spending {
	spent := p.router.PeersSpending()
	spent.Pages += p.totals.Pages
	spent.Bytes += p.totals.Bytes
	spent.Elapsed += p.totals.ElapsedAt(now)
	return spent
}

func (l *Ledger) loadTotals() {
	table := store.NewTable[Totals](l.Log.db, "ledger")
	l.totals, _ = table.Get("totals")
	l.Log.db.BeforeFreeze(func() {
		l.totals.Router = l.router.Encode()
		table.Put("totals", &l.totals)
	})
}

// configure puts the config of the latest run in force.
func (l *Ledger) configure() {
	l.rules.load(&l.totals.Start)
	l.robots.Reconfigure()
	l.learner.Reconfigure(l.totals.Start.Examples)
	l.queue.order = order.New(&l.rules.Discovery, l.discovery, l.learner)
}

// recover applies the entries that came after the last checkpoint, cuts off what a
// crash left half written, and seals the WARC file that was open.
func (l *Ledger) recover() error {
	err := l.Log.replay(l.totals.Applied, func(e *journal.Entry, offset, end int64) { l.apply(e, offset, end) })
	if err != nil || l.Log.readOnly {
		return err
	}
	if err := l.Log.resumeAt(&l.totals); err != nil {
		return err
	}
	return l.Seal()
}

// Close closes the files without a checkpoint, which loses nothing but time.
func (l *Ledger) Close() error { return l.Log.close() }

// Config returns the config in force.
func (l *Ledger) Config() *config.Config { return &l.rules.Config }

// Totals returns the crawl's totals, which share their maps with the ledger.
func (l *Ledger) Totals() *Totals { return &l.totals }

// Record appends an entry to the journal and applies it.
func (l *Ledger) Record(e *journal.Entry) error {
	_, err := l.record(e)
	return err
}

func (l *Ledger) record(e *journal.Entry) (urls int64, err error) {
	offset, err := l.Log.append(e)
	if err != nil {
		return 0, err
	}
	urls = l.apply(e, offset, l.Log.Size())
	return urls, l.Log.Err()
}

// Broadcast is [Ledger.Record] for an entry that is about the whole crawl, and not one host.
func (l *Ledger) Broadcast(e *journal.Entry) error {
	l.router.Broadcast(e)
	return l.Record(e)
}

// Store records a visit, after appending its composed records, if it has any, to the archive.
func (l *Ledger) Store(v *journal.Visit, records []byte, now time.Time) error {
	if err := l.AnnounceMove(v, now); err != nil {
		return err
	}
	if len(records) > 0 {
		if err := l.ensureWARC(now); err != nil {
			return err
		}
		if err := l.Log.warc.Append(records, &v.Stored); err != nil {
			return err
		}
	}
	v.SeedSet = l.totals.SeedSet
	if err := l.Record(&journal.Entry{Time: now, Visit: v}); err != nil {
		return err
	}
	return l.router.Stored(v, now)
}

// Original returns the stored response that has a visit's payload, or nil. Any goroutine may call it.
func (l *Ledger) Original(v *journal.Visit) *journal.Original { return l.duplicates.Original(v) }

func (l *Ledger) ensureWARC(now time.Time) error {
	if l.Log.hasRoom(int64(l.rules.Archive.FileSize)) {
		return nil
	}
	if err := l.Seal(); err != nil {
		return err
	}
	name := archive.NewName(l.totals.Files, now)
	if err := l.Record(&journal.Entry{Time: now, Opened: name}); err != nil {
		return err
	}
	return l.Log.createWARC(name, archive.Info{UserAgent: l.totals.Start.UserAgent, Operator: l.rules.Identity.Contact}, now)
}

// Seal ends the current WARC file after its last visit that the journal holds.
func (l *Ledger) Seal() error {
	if l.totals.File == "" {
		return nil
	}
	return l.Log.sealWARC(l.totals.File, l.totals.FileLength)
}

// Plan returns a host's next request, or nil if it has none for now; the host is then
// woken when it has. URLs that may not be requested are recorded as skipped on the
// way. Planning again before the visit is stored gives the same job.
func (l *Ledger) Plan(host string, addr netip.Addr, now time.Time) (*Job, error) {
	const mostSkips = 1000 // bounds the time that one host's refused URLs can hold up the others
	for range mostSkips {
		job, refusal := l.Planner.next(host, addr, now)
		if job == nil || refusal.Rule == "" {
			return job, l.Log.Err()
		}
		job.Visit.Start = now
		job.Visit.Rule = refusal.Rule
		job.Visit.Detail = refusal.Detail
		if err := l.Store(&job.Visit, nil, now); err != nil {
			return nil, err
		}
	}
	l.queue.wake(host)
	return nil, nil
}
