package refresh_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
	"github.com/sidecrawl/sidecrawl/parser"
)

func newTracker(t *testing.T) (*refresh.Tracker, *refresh.Counters, *pages.Table) {
	counters := new(refresh.Counters)
	table := pages.NewTable(storetest.Open(t), func(u parser.URL) uint64 { return xxh3.HashString(string(u)) })
	return refresh.NewTracker(new(config.Default().Refresh), counters, table), counters, table
}

func day(n int) time.Time { return time.Date(2020, 1, 1+n, 0, 0, 0, 0, time.UTC) }

func TestAPassCountsWhatBecameOfEachPage(t *testing.T) {
	for _, c := range []struct {
		revisit journal.Visit
		want    refresh.PassReport
	}{
		{journal.Visit{Status: 304}, refresh.PassReport{Unchanged: 1}},
		{journal.Visit{Status: 200, Text: 1, Digest: "other markup"}, refresh.PassReport{Unchanged: 1}},
		{journal.Visit{Status: 200, Text: 3}, refresh.PassReport{Changed: 1}},
		{journal.Visit{Status: 410}, refresh.PassReport{Gone: 1}},
		{journal.Visit{Status: 503}, refresh.PassReport{Failed: 1}},
		{journal.Visit{Rule: robots.Forbidden}, refresh.PassReport{Disallowed: 1}},
	} {
		tracker, counters, _ := newTracker(t)
		var page pages.Page
		tracker.NoteChange(&journal.Visit{Status: 200, Text: 1, Start: day(0)}, &page, false)
		tracker.Begin(&journal.Pass{Number: 1}, time.Time{})
		c.revisit.Start, c.want.Number = day(1), 1
		tracker.NoteChange(&c.revisit, &page, true)
		if counters.Pass != c.want {
			t.Errorf("after %+v: got %+v", c.revisit, counters.Pass)
		}
	}
}

func TestAPageThatChangesIsDueSooner(t *testing.T) {
	tracker, _, _ := newTracker(t)
	var busy, still pages.Page
	for n := range 10 {
		tracker.NoteChange(&journal.Visit{Status: 200, Text: uint64(1 + n), Start: day(n)}, &busy, true)
		tracker.NoteChange(&journal.Visit{Status: 200, Text: 1, Start: day(n)}, &still, true)
	}
	if !tracker.NextVisit(&busy).Before(tracker.NextVisit(&still)) {
		t.Errorf("due at %v, against %v", tracker.NextVisit(&busy), tracker.NextVisit(&still))
	}
}

func TestOnlyADateSinceOurLastLookIsAHint(t *testing.T) {
	tracker, _, table := newTracker(t)
	sitemap := journal.Visit{Start: day(5)}
	for _, n := range []int{1, 3, 9} { // before the last look, since, and in the future
		page := pages.Page{URL: parser.URL(fmt.Sprint("http://a.test/", n))}
		tracker.NoteChange(&journal.Visit{Status: 200, Start: day(2)}, &page, false)
		table.Put(&page)
		sitemap.Links = append(sitemap.Links, parser.Link{URL: page.URL})
		sitemap.Modified = append(sitemap.Modified, day(n).Unix())
	}
	tracker.Begin(&journal.Pass{Number: 1}, day(5))
	if due := tracker.TakeHints(&sitemap, func(parser.URL) bool { return true }); len(due) != 1 || due[0].URL != "http://a.test/3" {
		t.Errorf("due: %+v", due)
	}
}
