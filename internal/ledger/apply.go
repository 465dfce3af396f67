package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// apply changes the state by the entry that lies from offset to end.
func (l *Ledger) apply(e *journal.Entry, offset, end int64) {
	t := &l.totals
	if e.Start == nil && e.Control == nil { // these can follow a kill by any length of time
		t.Elapsed = t.ElapsedAt(e.Time)
	}
	if e.Control == nil {
		t.Last = e.Time
	}
	t.Applied = end
	made := e.Time
	if e.Notice != nil {
		made = e.Notice.Time
		l.applyNotice(e, offset)
	}
	switch {
	case e.Visit != nil:
		if s := l.shardRow(e.Visit.URL.Host()); s != nil {
			s.IsVisited = true
		}
		t.count(e.Visit)
		l.applyVisit(e.Visit, offset, e.Time)
	case e.Delivery != nil:
		l.applyDelivery(e.Delivery, offset)
	case e.Joined != nil:
		l.applyMembership(e.Joined)
	case e.Start != nil:
		l.applyStart(e.Start, offset, e.Time)
	case e.Stop != "":
		t.Running = false
		t.Stop = e.Stop
		t.HasNewWork = false
	case e.Opened != "":
		t.Files++
		t.File = e.Opened
		t.FileLength = 0
	case e.Seeds != nil:
		l.applySeeds(e.Seeds, offset, e.Time)
	case e.Control != nil:
		t.HasNewWork = true
		if e.Control.Action == Requeue {
			l.requeue(e.Control.Targets, made)
		}
		l.applyControl(e.Control, offset, e.Time)
	case e.Pass != nil:
		l.applyPass(e.Pass, made)
	case e.Reconsider > 0:
		l.applyReconsider(e.Reconsider)
	}
}

func (l *Ledger) applyStart(start *journal.Start, offset int64, now time.Time) {
	t := &l.totals
	if t.Began.IsZero() {
		t.Began = now
	}
	if t.Running {
		t.KilledAt = now
	}
	before := l.rules.Config
	gotNothing := !t.hasPages() && t.Stop != ""
	t.Start = *start
	t.Running = true
	t.Stop = ""
	l.loadRules()
	if before.Identity.Agent != l.rules.Identity.Agent {
		t.RobotsFrom = now
	}
	if t.Seeds > 0 && (gotNothing || !admitsAlike(before, l.rules.Config)) {
		l.reconsider(offset, now)
	}
}

// reconsider arranges for every seed and stored link before end to be offered again,
// and for what was given up to be tried again. It is done in steps, each an entry, so
// that checkpoints can come between them.
func (l *Ledger) reconsider(end int64, now time.Time) {
	l.totals.ReconsiderAt = 0
	l.totals.ReconsiderEnd = end
	l.totals.Reconsidered = now
}

// IsReconsidering reports whether [Ledger.ReconsiderSome] has work left.
func (l *Ledger) IsReconsidering() bool { return l.totals.ReconsiderAt < l.totals.ReconsiderEnd }

// ReconsiderSome takes one step.
func (l *Ledger) ReconsiderSome(now time.Time) error {
	return l.Record(&journal.Entry{Time: now, Reconsider: 1000})
}

func (l *Ledger) applyReconsider(entries int) {
	for e, err := range l.journal.From(l.totals.ReconsiderAt) {
		l.db.Fail(err)
		if err != nil || entries <= 0 || !l.IsReconsidering() {
			return
		}
		entries--
		l.totals.ReconsiderAt = e.End
		switch v := e.AnyVisit(); {
		case e.Seeds != nil:
			l.offerSeeds(e.Seeds.List, e.Offset, true)
			entries -= len(e.Seeds.List) / 50
		case v != nil && v.Purpose != journal.Robots:
			if page, _ := l.Page(v.URL); page.linksEntry() == e.Offset {
				l.follow(v, e.Offset, newRules)
			}
		}
	}
}
