package ledger

import (
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Announce is [Ledger.Record] for an entry that every worker of a cluster must apply.
// It takes effect here at once, and there when it has been told and heard.
func (l *Ledger) Announce(e *journal.Entry) error {
	if c := l.totals.Cluster; c != nil {
		e.Notice = &journal.Notice{Worker: c.Worker, Entry: l.journal.Size(), Time: e.Time}
	}
	return l.Record(e)
}

// Untold returns this worker's oldest notice that has not come back to it, or nil.
func (l *Ledger) Untold() *journal.Entry {
	if untold := l.totals.Cluster.Untold; len(untold) > 0 {
		return new(l.Entry(untold[0]))
	}
	return nil
}

// Hear records the notice at seq in the cluster's stream. A worker's own is applied again
// only if it is a command that crossed another's, so that all end with the stream's order.
func (l *Ledger) Hear(e journal.Entry, seq uint64, now time.Time) error {
	c, notice := l.totals.Cluster, *e.Notice
	isApplied := notice.Worker == c.Worker && slices.Contains(c.Untold, notice.Entry) // a power cut may have undone it
	if isApplied && (e.Control == nil || c.Overheard < notice.Entry) {
		e = journal.Entry{}
	}
	notice.Seq = seq
	e.Time, e.Notice = now, &notice
	return l.Record(&e)
}

// applyNotice does for a notice what comes before applying its entry like any other.
func (l *Ledger) applyNotice(e *journal.Entry, offset int64) {
	c, n := l.totals.Cluster, e.Notice
	if e.Pass != nil && !c.IsInPass {
		l.totals.Pass = PassReport{} // it is a new pass, even if a watch has used its number
	}
	c.Ending = e.Ending
	c.IsInPass = e.Pass != nil || c.IsInPass && e.Ending == nil
	if n.Seq == 0 {
		c.Untold = append(c.Untold, offset)
		return
	}
	c.Heard = n.Seq
	switch {
	case n.Worker == c.Worker:
		c.Untold = slices.DeleteFunc(c.Untold, func(untold int64) bool { return untold == n.Entry })
	case e.Control != nil:
		c.Overheard = offset
	case e.Lesson != nil:
		l.learnWords(e.Lesson)
	}
}
