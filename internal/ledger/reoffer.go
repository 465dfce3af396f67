package ledger

import (
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// reoffer arranges for every seed and stored link before end to be offered again,
// and for what was given up to be tried again. It is done in steps, each an entry, so
// that checkpoints can come between them.
func (l *Ledger) reoffer(end int64, now time.Time) {
	l.totals.ReofferAt, l.totals.ReofferEnd = 0, end
	l.totals.ReoffersOnlyLinks = false
	l.totals.FailuresBefore = now
}

// IsReoffering reports whether [Ledger.ReofferSome] has work left.
func (l *Ledger) IsReoffering() bool {
	return l.totals.IsRebanding || l.totals.ReofferAt < l.totals.ReofferEnd
}

// ReofferSome takes one step.
func (l *Ledger) ReofferSome(now time.Time) error {
	return l.Record(&journal.Entry{Time: now, Reoffer: 1000})
}

// applyReoffer takes a step of so many entries. Under a new order, the URLs that are
// queued get their new bands first.
func (l *Ledger) applyReoffer(entries int) {
	const urlsPerEntry = 50
	t := &l.totals
	if t.IsRebanding {
		t.RebandAt = l.queue.reband(t.RebandAt, entries*urlsPerEntry)
		t.IsRebanding = t.RebandAt > 0
		return
	}
	why := newRules
	if t.ReoffersOnlyLinks {
		why = repeat
	}
	for e, err := range l.Log.journal.From(t.ReofferAt) {
		l.Log.Fail(err)
		if err != nil || entries <= 0 || !l.IsReoffering() {
			return
		}
		entries--
		t.ReofferAt = e.End
		if e.Seeds != nil {
			if _, isInForce := slices.BinarySearch(t.SeedEntries, e.Offset); isInForce {
				l.discovery.offerSeeds(e.Seeds.List, e.Offset, why == newRules)
			}
			entries -= len(e.Seeds.List) / urlsPerEntry
		} else if v := e.AnyVisit(); v != nil && v.Purpose != journal.Robots {
			// A link that a page has since dropped still says which seed led to its target.
			if page, _ := l.pages.Get(v.URL); page.LinksEntry() == e.Offset || t.SeedSet > 0 && v.SetsLinks() {
				l.discovery.follow(v, e.Offset, why)
			}
		}
	}
}
