package sharded

import (
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Broadcast marks an entry as one that every worker must apply. It takes effect here at
// once, and there when it has been published and received.
func (r *Router) Broadcast(e *journal.Entry) {
	e.Broadcast = &journal.Broadcast{Worker: r.Worker, Entry: r.ledger.Log.Size(), Time: e.Time}
}

// OldestUnconfirmed returns this worker's oldest broadcast that has not come back to it, or nil.
func (r *Router) OldestUnconfirmed() *journal.Entry {
	if len(r.Unconfirmed) == 0 {
		return nil
	}
	return new(r.ledger.Log.Entry(r.Unconfirmed[0]))
}

// Receive records the broadcast at seq in the cluster's stream. A worker's own is applied again
// only if it is a command that crossed another's, so that all end with the stream's order.
func (r *Router) Receive(e journal.Entry, seq uint64, now time.Time) error {
	b := *e.Broadcast
	isApplied := b.Worker == r.Worker && slices.Contains(r.Unconfirmed, b.Entry) // a power cut may have undone it
	hasCrossed := e.Control != nil && r.PeerCommand >= b.Entry
	if isApplied && !hasCrossed {
		e = journal.Entry{}
	}
	b.Seq = seq
	e.Time, e.Broadcast = now, &b
	return r.ledger.Record(&e)
}

// applyBroadcast does for a broadcast what comes before applying its entry like any other.
func (r *Router) applyBroadcast(e *journal.Entry, offset int64) {
	b := e.Broadcast
	if e.Pass != nil && !r.IsInPass {
		r.ledger.Totals().Pass = refresh.PassReport{} // it is a new pass, even if a watch has used its number
	}
	r.Ending = e.Ending
	r.IsInPass = e.Pass != nil || r.IsInPass && e.Ending == nil
	if b.Seq == 0 {
		r.Unconfirmed = append(r.Unconfirmed, offset)
		return
	}
	r.Received = b.Seq
	switch {
	case b.Worker == r.Worker:
		r.Unconfirmed = slices.DeleteFunc(r.Unconfirmed, func(entry int64) bool { return entry == b.Entry })
	case e.Control != nil:
		r.PeerCommand = offset
	case e.TermCounts != nil:
		r.ledger.LearnTerms(e.TermCounts)
	}
}
