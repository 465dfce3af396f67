package refresh

import (
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// NoteChange brings a page's history, the estimate of freshness and the pass's report up
// to date with a visit that ended its wait. The caller stores the row.
func (t *Tracker) NoteChange(v *journal.Visit, page *pages.Page, wasDue bool) {
	report := &t.counters.Pass
	if page.Purpose != journal.Page || report.Number == 0 {
		report = new(PassReport)
	}
	wasDisallowed := page.IsDisallowed
	page.IsHinted = false
	page.IsDisallowed = v.Rule == robots.Forbidden
	isFirst := page.History.Checked.IsZero()
	isAnswered := v.SetsLinks() || v.Status == http.StatusNotModified && !isFirst
	switch {
	case page.IsDisallowed && !wasDisallowed && !isFirst:
		report.Disallowed++
		return
	case !isAnswered:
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
	case isGone(v):
		report.Gone++
	default:
		report.Changed++
	}
	t.extendHistory(v, page, page.Content != before)
}

func (t *Tracker) extendHistory(v *journal.Visit, page *pages.Page, hasChanged bool) {
	if t.counters.Freshness == nil {
		t.counters.Freshness = change.Freshness{}
	}
	isCounted := page.Purpose == journal.Page
	if page.History.Checked.IsZero() {
		page.History.Claimed = claimedAge(v)
	} else if isCounted {
		t.counters.Freshness.Count(page.RateGroup, page.History.Checked, v.Start, -1)
	}
	page.History.Note(v.Start, hasChanged)
	page.RateGroup = change.GroupOf(t.Rate(page))
	if isCounted {
		t.counters.Freshness.Count(page.RateGroup, v.Start, v.Start, +1)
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
	case isGone(v):
		return http.StatusGone
	case v.Status/100 != 2:
		return uint64(v.Status)
	case v.Text != 0:
		return v.Text
	}
	return xxh3.HashString(v.Digest)
}

func isGone(v *journal.Visit) bool {
	return v.Status == http.StatusNotFound || v.Status == http.StatusGone
}

// Forget drops the history of a page whose answers turn out to have been none. The caller stores the row.
func (t *Tracker) Forget(page *pages.Page) {
	if checked := page.History.Checked; !checked.IsZero() && page.Purpose == journal.Page {
		t.counters.Freshness.Count(page.RateGroup, checked, checked, -1)
	}
	page.History, page.Content = change.History{}, 0
}
