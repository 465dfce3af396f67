package crawl

import (
	"errors"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl/revisit"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Refresh says which pages a run revisits. With nothing set, it is those that are due.
type Refresh struct {
	All    bool // every page, once
	Budget int  // the best so many, due or not
	Watch  bool // those that are due, again and again until the run is stopped
}

// refresher plans a run's passes. A nil one plans none.
type refresher struct {
	Refresh
	loop       *loop
	wasParked  bool // the last run did all that it could, so what it left must not hold up a new pass
	hasBegun   bool
	nextPass   time.Time
	unreported bool
}

// tick starts a pass if it is time for one. A pass that an earlier run left unfinished
// takes the place of this run's first.
func (r *refresher) tick(now time.Time) error {
	if r == nil || r.hasBegun && !r.Watch {
		return nil
	}
	l := r.loop.ledger
	isUnderWay := l.View.Counts().Due > 0
	if isUnderWay && !r.hasBegun && !r.wasParked {
		r.hasBegun, r.unreported = true, true
		r.loop.notify("Resuming refresh pass %d.", l.Totals().Pass.Number)
		return r.completePlan(l, now)
	}
	if p := l.Totals().Pass; r.unreported && (!isUnderWay && r.loop.inFlight == 0 || !now.Before(r.nextPass)) {
		r.unreported = false
		r.loop.notify("Pass %d: %d new, %d changed, %d unchanged, %d gone, %d newly disallowed, %d failed.",
			p.Number, p.New, p.Changed, p.Unchanged, p.Gone, p.Disallowed, p.Failed)
	}
	if now.Before(r.nextPass) {
		return nil
	}
	err := r.plan(l, now)
	if err == nil && !r.hasBegun && l.View.Counts().Due == 0 {
		r.explainIdleness(revisit.NextDue(l.View), now)
	}
	r.hasBegun = true
	// Planning reads every page's row, so it is kept to a small share of the time.
	r.nextPass = time.Now().Add(max(r.loop.Config.Refresh.MinInterval.Duration/2, 20*time.Since(now)))
	return err
}

func (r *refresher) explainIdleness(next, now time.Time) {
	switch wait := next.Sub(now).Round(time.Second); {
	case next.IsZero():
		r.loop.notify("No page can be revisited: none has been fetched within the scope.")
	case r.Watch:
		r.loop.notify("No page is due yet. The first will be in %s.", wait)
	default:
		r.loop.notify("No page is due yet. The first will be in %s; --all or --budget revisits sooner.", wait)
	}
}

func (r *refresher) plan(l *ledger.Ledger, now time.Time) error {
	pass := journal.Pass{Number: l.Totals().Pass.Number + 1, IsLimited: r.Budget > 0, RereadsRobots: !r.Watch}
	if !r.Watch { // a pass that finds nothing due is still one to report
		if err := l.Record(&journal.Entry{Time: now, Pass: &pass}); err != nil {
			return err
		}
	}
	return r.record(pass, r.query(now))
}

// completePlan adds what the pass under way would hold had no kill cut its planning short.
func (r *refresher) completePlan(l *ledger.Ledger, now time.Time) error {
	if r.Watch { // whose next pass does that
		return nil
	}
	report := l.Totals().Pass
	query := r.query(now)
	query.Only = func(page *pages.Page) bool { return page.Tried.Before(report.Began) }
	if r.Budget > 0 {
		query.Most -= int(l.View.Counts().Due)
		for page := range l.View.Pages("") {
			if !query.Only(&page) && l.View.CanRevisit(&page) {
				query.Most--
			}
		}
		if query.Most <= 0 {
			return nil
		}
	}
	return r.record(journal.Pass{Number: report.Number, IsLimited: report.IsLimited}, query)
}

func (r *refresher) query(now time.Time) revisit.Query {
	return revisit.Query{Now: now, All: r.All || r.Budget > 0, Most: r.Budget, Feedback: r.loop.feedback, Scratch: folder.Dir(r.loop.Config.Output).State()}
}

// record makes the pages that a query chooses due, in a pass.
func (r *refresher) record(pass journal.Pass, query revisit.Query) error {
	l := r.loop.ledger
	query.Pass = pass.Number
	for l.IsReoffering() { // which settles what is within reach of the seeds
		if err := errors.Join(l.ReofferSome(query.Now), r.loop.checkpoints.takeIfFull()); err != nil {
			return err
		}
	}
	for batch, err := range revisit.Choose(l.View, query) {
		if err != nil {
			return err
		}
		pass.URLs = slices.Clone(batch.URLs)
		pass.Band = batch.Band
		r.unreported = r.unreported || r.Watch
		if err := l.Record(&journal.Entry{Time: query.Now, Pass: &pass}); err != nil {
			return err
		}
		if err := r.loop.checkpoints.takeIfFull(); err != nil {
			return err
		}
	}
	return nil
}
