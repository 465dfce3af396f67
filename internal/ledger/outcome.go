package ledger

import (
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// standingOf returns the outcome that a page is tallied under.
func standingOf(page *pages.Page) string {
	if page.Outcome == "" && !page.History.Checked.IsZero() {
		return failure.Fetched
	}
	return page.Outcome
}

// setOutcome moves a page in the tally. The caller stores its row, in which the usual outcome takes no room.
func (p *parts) setOutcome(page *pages.Page, from, to string) {
	p.router.Tally(page.URL.Host()).Move(from, to)
	page.Outcome = to
	if to == failure.Fetched {
		page.Outcome = ""
	}
}

// outcomeOf returns what a visit that settles a page makes of it. An answer stands until another replaces it.
func (p *parts) outcomeOf(v *journal.Visit, page *pages.Page, standing string) string {
	class := failure.Classify(v)
	switch {
	case v.SetsLinks() && class.Owner == failure.TheirsForGood:
		return class.Cause
	case v.SetsLinks() && v.Truncated != "" && v.Status/100 == 2:
		return failure.Truncated
	case v.SetsLinks():
		return failure.Fetched
	case page.Answered != 0 && standing == "": // only a try that broke off brought anything
		return failure.Truncated
	case page.Answered != 0:
		return standing
	case failure.IsGuess(v):
		return ""
	case v.Rule == failure.Unreachable:
		return p.robots.Origin(v.URL.Origin()).FailedOf()
	}
	return class.Cause
}

// recount makes the tally of a state that was stored without one.
func (l *Ledger) recount() {
	if l.totals.IsTallied {
		return
	}
	l.totals.IsTallied = true
	var changed []pages.Page
	for page := range l.pages.Of("") {
		v := l.Log.Visit(page.LinksEntry())
		if page.History.Checked.IsZero() && l.labelOf(page.URL).State != frontier.Failed {
			continue
		}
		outcome := l.outcomeOf(v, &page, "")
		switch {
		case v.Status == http.StatusAccepted: // which is how a challenge that was taken for a page shows
			outcome = strconv.Itoa(v.Status)
		case failure.IsGuess(v) && v.Fallback == 1 && !slices.ContainsFunc(formsOf(v.URL, 1), l.wasReached):
			outcome = l.robots.Origin(l.tellingForm(formsOf(v.URL, 1)).Origin()).FailedOf()
		case v.Status == http.StatusOK:
			l.hosts.SetLastPage(v.URL.Host(), page.Answered)
		}
		l.setOutcome(&page, "", outcome)
		if page.Outcome != "" {
			changed = append(changed, page)
		}
	}
	for i := range changed {
		l.pages.Put(&changed[i])
	}
}

func (p *parts) wasReached(u parser.URL) bool { return p.robots.Origin(u.Origin()).Entry != 0 }

// Fates counts a crawl's URLs by what has become of them. One that awaits another visit is owed, and in its last count too.
type Fates struct {
	Fetched   int64            `json:"fetched"`
	Owed      int64            `json:"owed"`
	Failed    int64            `json:"failed"`
	FailedBy  map[string]int64 `json:"failed_by_cause,omitempty"`
	Truncated int64            `json:"truncated"`
	Guarded   int64            `json:"guarded"`

	missing int64 // never answered, though the site has not said no
}

// fatesOf takes what a finished crawl has left queued to be guarded: only the budget of a host or a site holds it.
func fatesOf(w *Whole) Fates {
	f := Fates{Owed: w.Queued + w.Due, Guarded: max(w.Skipped[trapRule], 0)}
	f.missing = w.Queued + f.Guarded
	if w.Stop == Finished && !w.HasNewWork {
		f.Owed -= w.Queued
		f.Guarded += w.Queued
	}
	for outcome, urls := range w.Outcomes {
		switch outcome {
		case failure.Fetched:
			f.Fetched = urls
		case failure.Truncated:
			f.Truncated = urls
		default:
			f.Failed += urls
			f.FailedBy = sum(f.FailedBy, map[string]int64{outcome: urls})
			if !failure.IsFinal(outcome) {
				f.missing += urls
			}
		}
	}
	return f
}

// HasGivenUp reports whether any URL has failed of a cause that may have passed since.
func (f Fates) HasGivenUp() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.FailedBy)), func(cause string) bool { return !failure.IsFinal(cause) })
}

// coverage returns the URLs that are not missing, and all.
func (f Fates) coverage() (covered, all int64) {
	covered = f.Fetched + f.Truncated
	for cause, urls := range f.FailedBy {
		if failure.IsFinal(cause) {
			covered += urls
		}
	}
	return covered, covered + f.missing
}

// Finished is why a run stops when nothing is owed.
const Finished = "finished"
