package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// apply changes the state by the entry that lies from offset to end. For an operator's
// command it returns how many waiting URLs were affected.
func (l *Ledger) apply(e *journal.Entry, offset, end int64) (urls int64) {
	t := &l.totals
	t.advance(e, end)
	if e.Joined != nil {
		l.plugIn()
	}
	l.router.Apply(e, offset)
	switch {
	case e.Visit != nil:
		l.uncountKnown(e.Visit)
		t.count(e.Visit)
		l.countListings(e.Visit)
		l.applyVisit(e.Visit, offset, e.Time)
	case e.Start != nil:
		l.applyStart(e.Start, offset, e.Time)
	case e.Stop != "":
		t.Running = false
		t.Stop = e.Stop
		t.HasNewWork = false
		l.settleMarks()
	case e.Opened != "":
		t.Files++
		t.File, t.FileLength = e.Opened, 0
	case e.Seeds != nil:
		l.applySeeds(e.Seeds, offset, e.Time)
	case e.Control != nil:
		return l.applyControl(e, offset)
	case e.Pass != nil:
		l.applyPass(e.Pass, e.Made())
	case e.Reoffer > 0:
		l.applyReoffer(e.Reoffer)
	case e.Moved != "":
		l.applyMove(e.Moved)
	}
	l.catchUpWithMoves(end)
	return 0
}

func (l *Ledger) applyStart(start *journal.Start, offset int64, now time.Time) {
	t := &l.totals
	t.Moment.RunBegan = now
	if t.Began.IsZero() {
		t.Began = now
		t.Moment.RunBegan = now.Add(-time.Nanosecond) // a failure at that very instant is this run's
	}
	if t.Running {
		t.KilledAt = now
	}
	gotNothing := !l.hasPages() && t.Stop != ""
	t.Start = *start
	t.Running, t.Stop = true, ""

	before, after := l.rules.Config, &l.rules.Config
	l.configure()
	if before.Identity.Agent != after.Identity.Agent {
		t.RulesBefore = now
	}
	if t.Seeds == 0 {
		return
	}
	if !ordersAlike(&before.Discovery, &after.Discovery) {
		t.IsRebanding, t.RebandAt = true, 0
	}
	if gotNothing || !admitsAlike(before, *after) {
		l.reoffer(offset, now)
	}
}

func (l *Ledger) hasPages() bool { return l.totals.Pages > 0 || l.router.HasAdopted() }

func (l *Ledger) applyPass(pass *journal.Pass, now time.Time) {
	isNew := l.tracker.Begin(pass, now)
	if isNew && pass.RereadsRobots {
		l.totals.RulesBefore = now
	}
	for _, u := range pass.URLs {
		if page, ok := l.pages.Get(u); ok {
			l.discovery.makeDue(&page, pass.Band)
		}
	}
}

// countListings charges a visit, before it is applied, to the account of sitemaps and feeds.
func (l *Ledger) countListings(v *journal.Visit) {
	switch {
	case v.Purpose == journal.Robots:
		l.listings.NoteRobots(v)
	case isListing(v.Purpose) && v.Stored.File != "" && l.labelOf(v.URL).State == frontier.Queued:
		l.listings.NoteRequest(v)
	}
}
