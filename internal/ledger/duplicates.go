package ledger

import (
	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// findDuplicate compares a first answer with those before it. Its page's row is the caller's to store.
func (l *Ledger) findDuplicate(v *journal.Visit, offset int64, page *pages.Page) {
	found := l.duplicates.Add(v, offset, func(name string) duplicate.HostSize {
		host := l.hosts.Get(name)
		return duplicate.HostSize{Pages: host.Pages, FirstHop: host.FirstHop, FirstEntry: host.FirstEntry}
	})
	for _, mark := range found.Marks {
		if mark.Page == offset {
			l.setOriginal(page, mark.Original)
		} else {
			l.reviseMark(mark)
		}
	}
	if m := found.Mirror; m != nil {
		l.hosts.SetCopyOf(m.Copy, m.Original)
		l.totals.Mirrors++
		l.queue.wake(m.Copy)
	}
}

// settleMarks has the marks judged by all that a run has seen.
func (l *Ledger) settleMarks() {
	for _, mark := range l.duplicates.Settle() {
		l.reviseMark(mark)
	}
}

func (l *Ledger) reviseMark(mark shingle.Mark) {
	if page, ok := l.pages.Get(l.Log.Visit(mark.Page).URL); ok {
		l.setOriginal(&page, mark.Original)
		l.pages.Put(&page)
	}
}

func (l *Ledger) setOriginal(page *pages.Page, entry int64) {
	switch {
	case page.NearDuplicateOf == 0 && entry != 0:
		l.totals.NearDuplicates++
	case page.NearDuplicateOf != 0 && entry == 0:
		l.totals.NearDuplicates--
		l.totals.WithdrawnMarks++
	}
	page.NearDuplicateOf = entry
}
