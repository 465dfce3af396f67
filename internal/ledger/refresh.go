package ledger

import (
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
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

// Rate returns a page's estimated changes per second.
func (l *Ledger) Rate(page *Page) float64 {
	return page.History.Rate(usualIntervals * l.rules.Refresh.MinInterval.Duration)
}

// NextVisit returns when a page is due for another visit. One that a sitemap or feed
// says has changed is due at once, and one that failed waits as long as a new page.
func (l *Ledger) NextVisit(page *Page) time.Time {
	if page.IsHinted {
		return page.History.Checked
	}
	r := &l.rules.Refresh
	return page.Tried.Add(change.Interval(l.Rate(page), r.MinInterval.Duration, r.MaxInterval.Duration))
}

// CanRevisit reports whether a pass may take a page: it is neither waiting nor out of scope.
func (l *Ledger) CanRevisit(page *Page) bool {
	label := l.frontier.Label(l.Key(page.URL))
	return (label.State == frontier.Done || label.State == frontier.Failed) && l.serves(page.URL.Host()) &&
		l.checkScope(page.URL, label.Hop, page.Purpose, l.hosts.Get(page.URL.Host()).Addr).Rule == ""
}

func (l *Ledger) applyPass(pass *journal.Pass, now time.Time) {
	if t := &l.totals; pass.Number != t.Pass.Number {
		t.Pass = PassReport{Number: pass.Number, Began: now, IsLimited: pass.IsLimited}
		if pass.RereadsRobots {
			t.RobotsFrom = now
		}
	}
	for _, u := range pass.URLs {
		if page, ok := l.Page(u); ok {
			l.makeDue(&page, pass.Band)
		}
	}
}

func (l *Ledger) makeDue(page *Page, band uint8) {
	item := frontier.Item{URL: page.URL, Key: l.Key(page.URL), Band: firstBand + min(band, orderBands), Note: note{Purpose: page.Purpose, Chain: page.Chain}.pack()}
	if label := l.frontier.Label(item.Key); label.State == frontier.Done || label.State == frontier.Failed {
		label.State = frontier.Due
		if l.frontier.Push(item, label, 0) {
			l.wake(page.URL.Host())
		}
	}
}

// takeHints marks the pages that a sitemap or feed dates after our last look. They join
// the pass under way, unless that has a budget.
func (l *Ledger) takeHints(v *journal.Visit) {
	for i, seconds := range v.Modified[:min(len(v.Modified), len(v.Links))] {
		modified := time.Unix(seconds, 0)
		if seconds == 0 || modified.After(v.End()) || l.frontier.Label(l.Key(v.Links[i].URL)).State != frontier.Done {
			continue
		}
		if page, ok := l.Page(v.Links[i].URL); ok && modified.After(page.History.Checked) {
			page.IsHinted = true
			l.pages.Put(l.pageKey(page.URL), &page)
			if l.totals.Pass.Number > 0 && !l.totals.Pass.IsLimited {
				l.makeDue(&page, 0)
			}
		}
	}
}

// askIfChanged makes a revisit conditional. Validators go back exactly as they came.
func (l *Ledger) askIfChanged(job *Job) {
	page, _ := l.Page(job.Visit.URL)
	if page.Answered == 0 {
		return
	}
	earlier := l.Visit(page.Answered)
	job.Visit.IsBarren = earlier.IsBarren // a page is judged only once, and a trap must not open at each pass
	if earlier.Status != http.StatusOK || earlier.Truncated != "" || earlier.Stored.ResponseID == "" {
		return
	}
	for name, value := range map[string]string{"If-None-Match": earlier.ETag, "If-Modified-Since": earlier.LastModified} {
		if value != "" {
			job.Header.Set(name, value)
			job.Unchanged = originalOf(earlier, page.Answered)
		}
	}
}

// noteChange brings a page's history, the estimate of freshness and the pass's report up
// to date with a visit that ended its wait.
func (l *Ledger) noteChange(v *journal.Visit, page *Page, wasDue bool) {
	report := &l.totals.Pass
	wasDisallowed := page.IsDisallowed
	if page.Purpose != journal.Page || report.Number == 0 {
		report = new(PassReport)
	}
	page.IsHinted = false
	page.IsDisallowed = v.Rule == robotsRule
	isFirst := page.History.Checked.IsZero()
	switch {
	case page.IsDisallowed && !wasDisallowed && !isFirst:
		report.Disallowed++
		return
	case !v.SetsLinks() && (v.Status != http.StatusNotModified || isFirst):
		if wasDue && !page.IsDisallowed {
			report.Failed++
		}
		return
	}

	before := page.Content
	if v.Status != http.StatusNotModified {
		page.Content = contentOf(v)
	}
	switch {
	case isFirst:
		report.New++
	case page.Content == before:
		report.Unchanged++
	case v.Status == http.StatusNotFound || v.Status == http.StatusGone:
		report.Gone++
	default:
		report.Changed++
	}

	if page.Purpose == journal.Page && !isFirst {
		l.totals.Freshness.Count(page.RateGroup, page.History.Checked, v.Start, -1)
	}
	if isFirst {
		page.History.Claimed = claimedAge(v)
	}
	page.History.Note(v.Start, page.Content != before)
	page.RateGroup = change.GroupOf(l.Rate(page))
	if page.Purpose == journal.Page {
		if l.totals.Freshness == nil {
			l.totals.Freshness = change.Freshness{}
		}
		l.totals.Freshness.Count(page.RateGroup, v.Start, v.Start, +1)
	}
}

// claimedAge is how long the server says that a page has stood unchanged. Clocks that
// were never set claim decades, so no more than a year is believed.
func claimedAge(v *journal.Visit) time.Duration {
	if v.LastModified == "" {
		return 0
	}
	modified, err := http.ParseTime(v.LastModified)
	if err != nil {
		return 0
	}
	return min(max(v.Start.Sub(modified), 0), 365*24*time.Hour)
}

// contentOf hashes what a change is judged on: the text of a page, the bytes of any
// other file, where a redirect leads, and of an error only its status.
func contentOf(v *journal.Visit) uint64 {
	if target, ok := v.Redirect(); ok {
		return xxh3.HashString(string(target))
	}
	switch {
	case v.Status == http.StatusNotFound || v.Status == http.StatusGone:
		return http.StatusGone
	case v.Status/100 != 2:
		return uint64(v.Status)
	case v.Text != 0:
		return v.Text
	}
	return xxh3.HashString(v.Digest)
}

// Links returns the links of a page's latest answer.
func (l *Ledger) Links(page *Page) []parser.Link {
	if page.Answered == 0 {
		return nil
	}
	return l.Visit(page.Answered).Links
}
