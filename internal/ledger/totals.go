package ledger

import (
	"cmp"
	"maps"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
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
	Sources     []string `cbor:"14,keyasint"`           // the digests of the seed sources that have been read
	SeedSet     int      `cbor:"50,keyasint,omitempty"` // how many times the seeds have been restarted
	Release     string   `cbor:"15,keyasint"`           // that ranked seeds came from

	// The entries from ReofferAt up to ReofferEnd have still to offer their links again.
	ReofferAt  int64 `cbor:"16,keyasint"`
	ReofferEnd int64 `cbor:"17,keyasint"`
	// While IsRebanding, the hosts from the RebandAt-th on have their URLs in an old order's bands.
	IsRebanding bool `cbor:"42,keyasint,omitempty"`
	RebandAt    int  `cbor:"43,keyasint,omitempty"`

	ReoffersOnlyLinks bool `cbor:"80,keyasint,omitempty"` // and leaves what has failed alone

	HasNewMoves bool `cbor:"81,keyasint,omitempty"` // seeds have moved since the stored links were offered

	robots.Expiry // 18 and 32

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

	NearDuplicates  int64 `cbor:"33,keyasint"`
	WithdrawnMarks  int64 `cbor:"44,keyasint"`
	Traps           int64 `cbor:"34,keyasint"`
	Mirrors         int64 `cbor:"35,keyasint"`
	Scored          int64 `cbor:"36,keyasint"` // pages, against the topic
	OnTopic         int64 `cbor:"37,keyasint"`
	InLinksCaptured int64 `cbor:"38,keyasint"` // followed links to URLs that have had their first visit
	InLinksWaiting  int64 `cbor:"39,keyasint"` // and to those that have not

	refresh.Counters // 40 and 41

	polite.Traffic // 90 and 91

	Outcomes   failure.Tally `cbor:"92,keyasint,omitempty"` // on one machine; a cluster has one for each shard
	IsTallied  bool          `cbor:"93,keyasint,omitempty"`
	HasCookies bool          `cbor:"94,keyasint,omitempty"`

	Router codec.Raw `cbor:"60,keyasint"` // as of the last checkpoint; null on one machine
}

// ElapsedAt returns how long the crawl has run by now.
func (t *Totals) ElapsedAt(now time.Time) time.Duration {
	if t.Running {
		return t.Elapsed + max(0, now.Sub(t.Last))
	}
	return t.Elapsed
}

// advance moves the crawl's clock on to an entry that ends at end.
func (t *Totals) advance(e *journal.Entry, end int64) {
	if e.Start == nil && e.Control == nil { // these can follow a kill by any length of time
		t.Elapsed = t.ElapsedAt(e.Time)
	}
	if e.Control == nil {
		t.Last = e.Time
	}
	t.Applied = end
}

func (t *Totals) count(v *journal.Visit) {
	isGuess := failure.IsGuess(v) // which counts once, if all the forms of its seed fail
	switch {
	case isGuess, v.IsProbe && v.Rule != "":
	case v.Rule != "":
		increment(&t.Skipped, v.Rule)
	case v.Cause != "":
		increment(&t.Failures, v.Cause)
	default:
		increment(&t.Statuses, v.Status)
	}
	switch {
	case isGuess:
	case v.Detail != "":
		t.LastError = string(v.URL) + ": " + v.Detail
	case failure.Classify(v).Owner == failure.TheirsForNow:
		t.LastError = string(v.URL) + ": " + failure.Describe(v)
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

func (t *Totals) countRelevance(v *journal.Visit) {
	if v.Relevance == nil {
		return
	}
	t.Scored++
	if *v.Relevance >= focus.OnTopic {
		t.OnTopic++
	}
}

// Add adds the work that another folder has done. It replaces t's maps, which a copy may share.
func (t *Totals) Add(other *Totals) {
	t.Pages += other.Pages
	t.Hosts += other.Hosts
	t.Requests += other.Requests
	t.Bytes += other.Bytes
	t.Archived += other.Archived
	t.Links += other.Links
	t.Duplicates += other.Duplicates
	t.NearDuplicates += other.NearDuplicates
	t.WithdrawnMarks += other.WithdrawnMarks
	t.Scored += other.Scored
	t.OnTopic += other.OnTopic
	t.Statuses = sum(t.Statuses, other.Statuses)
	t.Failures = sum(t.Failures, other.Failures)
	t.Skipped = sum(t.Skipped, other.Skipped)
	t.LastError = cmp.Or(t.LastError, other.LastError)
	t.Pass.Add(&other.Pass)
}

func sum[K comparable](a, b map[K]int64) map[K]int64 {
	total := map[K]int64{}
	maps.Copy(total, a)
	for key, count := range b {
		total[key] += count
	}
	return total
}

func increment[K comparable](counts *map[K]int64, key K) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key]++
}
