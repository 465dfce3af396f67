package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Totals is the one row that describes the whole crawl.
type Totals struct {
	Applied int64 `cbor:"1,keyasint"` // the length of the journal that the state reflects

	Start    journal.Start `cbor:"2,keyasint"` // of the latest run
	Began    time.Time     `cbor:"3,keyasint"` // the first run
	Last     time.Time     `cbor:"4,keyasint"` // the latest entry
	Elapsed  time.Duration `cbor:"5,keyasint"` // within runs
	Running  bool          `cbor:"6,keyasint"` // a run has started and not stopped in good order
	Stop     string        `cbor:"7,keyasint"` // why the last one stopped
	KilledAt time.Time     `cbor:"8,keyasint"` // no request of a killed run was sent after this

	Files      int    `cbor:"9,keyasint"`
	File       string `cbor:"10,keyasint"` // the latest WARC file
	FileLength int64  `cbor:"11,keyasint"` // up to the end of its last visit

	Seeds       int64    `cbor:"12,keyasint"`
	SeedEntries []int64  `cbor:"13,keyasint"`
	Sources     []string `cbor:"14,keyasint"` // the digests of the seed sources that have been read
	Release     string   `cbor:"15,keyasint"` // that ranked seeds came from

	// The entries from ReconsiderAt up to ReconsiderEnd have still to offer their links again.
	ReconsiderAt  int64     `cbor:"16,keyasint"`
	ReconsiderEnd int64     `cbor:"17,keyasint"`
	Reconsidered  time.Time `cbor:"18,keyasint"` // when that was last asked for
	RobotsFrom    time.Time `cbor:"32,keyasint"` // a robots.txt read before this must be read again

	Pages      int64            `cbor:"19,keyasint"` // distinct pages answered; not assets, sitemaps or robots.txt
	Hosts      int64            `cbor:"20,keyasint"` // that answered a page
	Requests   int64            `cbor:"21,keyasint"`
	Bytes      int64            `cbor:"22,keyasint"` // received
	Archived   int64            `cbor:"23,keyasint"` // bytes of WARC
	Links      int64            `cbor:"24,keyasint"`
	Duplicates int64            `cbor:"25,keyasint"` // stored as revisit records
	Statuses   map[int]int64    `cbor:"26,keyasint"`
	Failures   map[string]int64 `cbor:"27,keyasint"` // by cause
	Skipped    map[string]int64 `cbor:"28,keyasint"` // queued URLs that were not requested, by rule
	LastError  string           `cbor:"29,keyasint"` // the latest failure or skip, for people

	Steering   Steering `cbor:"30,keyasint"`
	HasNewWork bool     `cbor:"31,keyasint"` // an operator's command came after the last run

	NearDuplicates int64            `cbor:"33,keyasint"`
	Traps          int64            `cbor:"34,keyasint"`
	Mirrors        int64            `cbor:"35,keyasint"`
	Scored         int64            `cbor:"36,keyasint"` // pages, against the topic
	OnTopic        int64            `cbor:"37,keyasint"`
	VotesCaptured  int64            `cbor:"38,keyasint"` // followed links to URLs that have had their first visit
	VotesWaiting   int64            `cbor:"39,keyasint"` // and to those that have not
	Freshness      change.Freshness `cbor:"40,keyasint"`
	Pass           PassReport       `cbor:"41,keyasint"` // the latest

	Cluster *Cluster `cbor:"60,keyasint"` // nil on one machine
}

func (t *Totals) hasPages() bool { return t.Pages > 0 || t.Cluster != nil && t.Cluster.Adopted > 0 }

// Totals returns the crawl's totals, which share their maps with the ledger.
func (l *Ledger) Totals() *Totals { return &l.totals }

// Counts returns the frontier's totals.
func (l *Ledger) Counts() frontier.Counts { return l.frontier.Counts() }

// ElapsedAt returns how long the crawl has run by now.
func (t *Totals) ElapsedAt(now time.Time) time.Duration {
	if t.Running {
		return t.Elapsed + max(0, now.Sub(t.Last))
	}
	return t.Elapsed
}

func (t *Totals) count(v *journal.Visit) {
	switch {
	case v.Rule != "":
		increment(&t.Skipped, v.Rule)
	case v.Cause != "":
		increment(&t.Failures, v.Cause)
	default:
		increment(&t.Statuses, v.Status)
	}
	if v.Detail != "" {
		t.LastError = string(v.URL) + ": " + v.Detail
	}
	if v.Stored.File != "" {
		t.Requests++
		t.Archived += v.Stored.Length
		t.FileLength = v.Stored.Offset + v.Stored.Length
	}
	if v.Original != nil && v.Status != 304 && v.Original.URL != v.URL {
		t.Duplicates++
	}
	t.Bytes += v.Bytes
	t.Links += int64(len(v.Links))
}

func increment[K comparable](counts *map[K]int64, key K) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key]++
}

// The budgets, by the names of their keys.
const (
	PageBudget = "max_pages"
	ByteBudget = "max_bytes"
	TimeBudget = "max_duration"
)

// Spent names a budget that has run out, or returns "".
func (l *Ledger) Spent(now time.Time) string {
	pages, bytes, elapsed := l.Spending(now)
	switch s := &l.rules.Scope; {
	case s.MaxBytes > 0 && bytes >= int64(s.MaxBytes):
		return ByteBudget
	case s.MaxDuration.Duration > 0 && elapsed >= s.MaxDuration.Duration:
		return TimeBudget
	case s.MaxPages > 0 && pages >= s.MaxPages:
		return PageBudget
	}
	return ""
}

// IsOver reports whether a spent budget leaves nothing to request. Revisits are
// outside the budgets, and the last pages still get their assets.
func (l *Ledger) IsOver(now time.Time) bool {
	spent := l.Spent(now)
	if spent == "" {
		return false
	}
	counts := l.frontier.Counts()
	return counts.Due == 0 && (spent != PageBudget || counts.Queued[AssetHop] == 0)
}
