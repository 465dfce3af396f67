// Package pages keeps a row for each URL whose turn has come. A row points into the
// journal, which has the rest.
package pages

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/schedule/change"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// keptVisits is how many of a page's visits its row points to.
const keptVisits = 32

// Page is the row of one URL.
type Page struct {
	URL      parser.URL      `cbor:"1,keyasint"`
	Visits   []int64         `cbor:"2,keyasint"`           // the entries of the latest visits, oldest first
	Answered int64           `cbor:"3,keyasint,omitempty"` // the entry of the visit whose links stand
	Purpose  journal.Purpose `cbor:"4,keyasint,omitempty"`
	Chain    uint8           `cbor:"5,keyasint,omitempty"`

	NearDuplicateOf int64 `cbor:"6,keyasint,omitempty"` // the entry of an earlier page's visit

	Tried        time.Time      `cbor:"7,keyasint"`
	History      change.History `cbor:"8,keyasint,omitzero"`
	Content      uint64         `cbor:"9,keyasint,omitempty"`  // what a change is judged on
	RateGroup    int8           `cbor:"10,keyasint,omitempty"` // under which it counts towards freshness
	IsHinted     bool           `cbor:"11,keyasint,omitempty"` // a sitemap or feed says that it has changed
	IsDisallowed bool           `cbor:"12,keyasint,omitempty"` // at its last turn

	Worker string `cbor:"20,keyasint,omitempty"` // whose folder has its answer, if not this one

	Spell   *failure.Spell `cbor:"40,keyasint,omitempty"`
	Outcome string         `cbor:"41,keyasint,omitempty"` // that it is tallied under, unless that is fetched
}

// Note adds the visit in the entry at offset, and reports whether it is the URL's first answer.
func (p *Page) Note(v *journal.Visit, offset int64, now time.Time) (isFirstAnswer bool) {
	p.URL = v.URL
	p.Purpose = v.Purpose
	p.Chain = v.Chain
	p.Tried = now
	p.Visits = append(p.Visits[max(0, len(p.Visits)+1-keptVisits):], offset)
	wasAnswered := p.Answered != 0
	if v.SetsLinks() || !wasAnswered {
		p.Worker = v.Worker
	}
	if v.SetsLinks() {
		p.Answered = offset
	}
	return v.SetsLinks() && !wasAnswered
}

// LastVisit returns the entry of the latest visit, or 0.
func (p *Page) LastVisit() int64 {
	if len(p.Visits) == 0 {
		return 0
	}
	return p.Visits[len(p.Visits)-1]
}

// LinksEntry returns the entry to offer links from. A home page without an answer
// has none of its own, but still stands for its origin's sitemaps.
func (p *Page) LinksEntry() int64 { return cmp.Or(p.Answered, p.LastVisit()) }

// Table is the rows of a crawl.
type Table struct {
	rows store.Table[Page]
	key  func(parser.URL) uint64
}

// NewTable returns the table in db. Equivalent URLs have one key, and so one row.
func NewTable(db *store.DB, key func(parser.URL) uint64) *Table {
	return &Table{store.NewTable[Page](db, "pages"), key}
}

// Get returns the row of a URL or an equivalent one.
func (t *Table) Get(u parser.URL) (Page, bool) { return t.rows.Get(t.rowKey(u)) }

// Put stores a row.
func (t *Table) Put(page *Page) { t.rows.Put(t.rowKey(page.URL), page) }

// Of yields the rows of one host's pages or, if host is empty, of all.
func (t *Table) Of(host string) iter.Seq[Page] {
	return func(yield func(Page) bool) {
		prefix := ""
		if host != "" {
			prefix = hostPrefix(host)
		}
		for _, page := range t.rows.Scan(prefix) {
			isWanted := host == "" || page.URL.Host() == host
			if isWanted && !yield(page) {
				return
			}
		}
	}
}

// rowKey keeps a host's pages together, which makes commits and scans of one host cheap.
func (t *Table) rowKey(u parser.URL) string { return hostPrefix(u.Host()) + store.Key(t.key(u)) }

// hostPrefix ignores www., as an equivalence may.
func hostPrefix(host string) string {
	return store.Key(xxh3.HashString(strings.TrimPrefix(host, "www.")))[:4]
}
