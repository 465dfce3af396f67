package pages_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/storetest"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestARowKeepsItsLatestAnswerThroughFailures(t *testing.T) {
	var page pages.Page
	for i, step := range []struct {
		status        int
		isFirstAnswer bool
		linksEntry    int64
	}{{503, false, 1}, {200, true, 2}, {0, false, 2}, {304, false, 2}, {404, false, 5}} {
		isFirstAnswer := page.Note(&journal.Visit{Status: step.status}, int64(i+1), time.Time{})
		if isFirstAnswer != step.isFirstAnswer || page.LinksEntry() != step.linksEntry {
			t.Errorf("after status %d: first answer %t, links from entry %d", step.status, isFirstAnswer, page.LinksEntry())
		}
	}
	for offset := range int64(100) {
		page.Note(&journal.Visit{}, offset, time.Time{})
	}
	if len(page.Visits) != 32 || page.LastVisit() != 99 {
		t.Errorf("it points to %v", page.Visits)
	}
}

func TestRowsAreFoundByKeyAndListedByHost(t *testing.T) {
	table := pages.NewTable(storetest.Open(t), func(u parser.URL) uint64 { return xxh3.HashString(strings.ToLower(string(u))) })
	for _, u := range []parser.URL{"http://a.test/x", "http://www.a.test/x", "http://b.test/x"} {
		table.Put(&pages.Page{URL: u})
	}
	if page, _ := table.Get("http://a.test/X"); page.URL != "http://a.test/x" {
		t.Errorf("an equivalent URL gives %q", page.URL)
	}
	if one, all := slices.Collect(table.Of("a.test")), slices.Collect(table.Of("")); len(one) != 1 || len(all) != 3 {
		t.Errorf("a.test has %d of %d rows", len(one), len(all))
	}
}
