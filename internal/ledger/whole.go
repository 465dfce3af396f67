package ledger

import "time"

// Whole is the totals and counts of a whole crawl, in however many folders.
type Whole struct {
	Totals
	Known, Queued, Due int64
	Workers            []Worker // this one first; nil on one machine
}

// Worker is one of several that share a crawl, as it last reported.
type Worker struct {
	Name, Region    string
	Reported        time.Time
	IsAlive         bool
	Outage          string // why it has handed its shards on, if it has
	Shards          int
	Pages, Archived int64
}

// Whole returns the whole crawl's totals, which may share their maps with the ledger.
func (w *View) Whole(now time.Time) Whole {
	counts := w.queue.Counts()
	whole := Whole{Totals: w.totals, Known: counts.Known, Queued: counts.AllQueued(), Due: counts.Due}
	w.router.AddPeers(&whole, now)
	return whole
}
