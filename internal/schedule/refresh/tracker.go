// Package refresh follows how pages change: it keeps each one's history, says when it is
// due again, and counts what a pass finds. Package revisit chooses the pages of a pass.
package refresh

import (
	"net/http"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// usualIntervals is how many times refresh.min_interval a page is taken to last
// unchanged, until its own history says otherwise.
const usualIntervals = 48

// PassReport counts what a refresh pass has found, in pages.
type PassReport struct {
	Number     int       `cbor:"1,keyasint" json:"number"`
	Began      time.Time `cbor:"2,keyasint" json:"began"`
	New        int64     `cbor:"3,keyasint" json:"new"`
	Changed    int64     `cbor:"4,keyasint" json:"changed"`
	Unchanged  int64     `cbor:"5,keyasint" json:"unchanged"`
	Gone       int64     `cbor:"6,keyasint" json:"gone"`
	Disallowed int64     `cbor:"7,keyasint" json:"disallowed"` // by robots.txt, and not before
	Failed     int64     `cbor:"8,keyasint" json:"failed"`
	IsLimited  bool      `cbor:"9,keyasint" json:"-"`
}

// Add adds another report's counts, if it is of the same pass.
func (p *PassReport) Add(other *PassReport) {
	if p.Number != other.Number {
		return
	}
	p.New += other.New
	p.Changed += other.Changed
	p.Unchanged += other.Unchanged
	p.Gone += other.Gone
	p.Disallowed += other.Disallowed
	p.Failed += other.Failed
}

// Counters are a tracker's share of a crawl's totals.
type Counters struct {
	Freshness change.Freshness `cbor:"40,keyasint"`
	Pass      PassReport       `cbor:"41,keyasint"` // the latest
}

// Tracker keeps the histories in pages' rows.
type Tracker struct {
	config   *config.Refresh
	counters *Counters
	pages    *pages.Table
}

// NewTracker returns a tracker that counts in counters.
func NewTracker(c *config.Refresh, counters *Counters, table *pages.Table) *Tracker {
	return &Tracker{c, counters, table}
}

// Rate returns a page's estimated changes per second.
func (t *Tracker) Rate(page *pages.Page) float64 {
	return page.History.Rate(usualIntervals * t.config.MinInterval.Duration)
}

// NextVisit returns when a page is due for another visit. One that a sitemap or feed
// says has changed is due at once, and one that failed waits as long as a new page.
func (t *Tracker) NextVisit(page *pages.Page) time.Time {
	if page.IsHinted {
		return page.History.Checked
	}
	return page.Tried.Add(change.Interval(t.Rate(page), t.config.MinInterval.Duration, t.config.MaxInterval.Duration))
}

// Begin starts a pass's report, and reports whether the pass is a new one.
func (t *Tracker) Begin(pass *journal.Pass, now time.Time) (isNew bool) {
	if pass.Number == t.counters.Pass.Number {
		return false
	}
	t.counters.Pass = PassReport{Number: pass.Number, Began: now, IsLimited: pass.IsLimited}
	return true
}

// TakeHints marks the pages that a sitemap or feed dates after our last look, among those
// that isDone. It returns the ones that are to join the pass under way, which takes none if it has a budget.
func (t *Tracker) TakeHints(v *journal.Visit, isDone func(parser.URL) bool) (due []pages.Page) {
	pass := &t.counters.Pass
	for i, seconds := range v.Modified[:min(len(v.Modified), len(v.Links))] {
		modified, u := time.Unix(seconds, 0), v.Links[i].URL
		if seconds == 0 || modified.After(v.End()) || !isDone(u) {
			continue
		}
		page, ok := t.pages.Get(u)
		if !ok || !modified.After(page.History.Checked) {
			continue
		}
		page.IsHinted = true
		t.pages.Put(&page)
		if pass.Number > 0 && !pass.IsLimited {
			due = append(due, page)
		}
	}
	return due
}

// AskIfChanged makes a request conditional on an earlier answer, and reports whether it
// could. Validators go back exactly as they came.
func AskIfChanged(header http.Header, earlier *journal.Visit) bool {
	if earlier.Status != http.StatusOK || earlier.Truncated != "" || earlier.Stored.ResponseID == "" {
		return false
	}
	if earlier.ETag != "" {
		header.Set("If-None-Match", earlier.ETag)
	}
	if earlier.LastModified != "" {
		header.Set("If-Modified-Since", earlier.LastModified)
	}
	return earlier.ETag != "" || earlier.LastModified != ""
}
