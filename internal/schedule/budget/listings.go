package budget

import (
	"strings"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// spareListings lets even the smallest budget get through nested indexes to a sitemap.
const spareListings = 3

// allHosts is the row that counts the requests of all the others.
const allHosts = "*"

// Listings is the account of sitemaps and feeds, by the host that serves them.
type Listings struct {
	limits  *config.Scope
	rows    *store.Cache[listings]
	waiting map[string]map[string]bool // the hosts whose sitemaps wait, by the host that they list
}

type listings struct {
	Requests int64 `cbor:"1,keyasint,omitempty"` // for sitemaps and feeds not yet read
	InRobots int64 `cbor:"2,keyasint,omitempty"` // sitemaps that robots.txt announces
	Indexed  int64 `cbor:"3,keyasint,omitempty"` // and that indexes do
	Indexes  int64 `cbor:"4,keyasint,omitempty"` // read
	Sitemaps int64 `cbor:"5,keyasint,omitempty"` // read, other than those
	Listed   int64 `cbor:"6,keyasint,omitempty"` // URLs in them
	// Lists is the host whose pages the last sitemap named, if that is another.
	Lists string `cbor:"7,keyasint,omitempty"`
}

// NewListings returns the account that db holds.
func NewListings(db *store.DB, limits *config.Scope) *Listings {
	const cached = 4096
	return &Listings{limits: limits, rows: store.NewCache[listings](db, "listings", cached), waiting: map[string]map[string]bool{}}
}

// NoteRobots counts the sitemaps that a robots.txt announces on its own host.
func (l *Listings) NoteRobots(v *journal.Visit) {
	if own := ownSitemaps(v); own > 0 {
		l.rows.Edit(v.URL.Host()).InRobots = own
	}
}

// NoteRequest counts a request for a sitemap or feed that had not been read.
func (l *Listings) NoteRequest(v *journal.Visit) {
	l.rows.Edit(allHosts).Requests++
	row := l.rows.Edit(v.URL.Host())
	row.Requests++
	if v.Purpose != journal.Sitemap || !v.SetsLinks() {
		return
	}
	if len(v.Links) > 0 && v.Links[0].Kind == parser.Sitemap {
		row.Indexes++
		row.Indexed += ownSitemaps(v)
		return
	}
	row.Sitemaps++
	row.Listed += int64(len(v.Links))
	row.Lists = ""
	if len(v.Links) > 0 && v.Links[0].Kind == parser.Listed && v.Links[0].URL.Host() != v.URL.Host() {
		row.Lists = strings.Clone(v.Links[0].URL.Host())
	}
}

func ownSitemaps(v *journal.Visit) (count int64) {
	for i := range v.Links {
		if link := &v.Links[i]; link.Kind == parser.Sitemap && link.URL.Host() == v.URL.Host() {
			count++
		}
	}
	return count
}

// Requests returns how many sitemaps and feeds this folder has asked for.
func (l *Listings) Requests() int64 { return l.rows.Get(allHosts).Requests }

// Allows reports whether a host that has run short of pages may be asked for a sitemap or
// feed. One that serves another's sitemaps is always short, so it waits for that other to
// be, and is then among those that [Listings.NoteShort] returns.
func (l *Listings) Allows(host string, hasPages func(host string) bool) bool {
	row := l.rows.Get(host)
	if row.Lists == "" || !hasPages(row.Lists) {
		return allowsListing(row.Requests, l.limits.MaxPagesPerHost)
	}
	if l.waiting[row.Lists] == nil {
		l.waiting[row.Lists] = map[string]bool{}
	}
	l.waiting[row.Lists][strings.Clone(host)] = true
	return false
}

// NoteShort returns the hosts whose sitemaps have waited for this one to run short of pages.
func (l *Listings) NoteShort(host string) (woken []string) {
	for other := range l.waiting[host] {
		woken = append(woken, other)
	}
	delete(l.waiting, host)
	return woken
}

// Unread returns about how many pages a host's unread sitemaps list, going by those that have been read.
func (l *Listings) Unread(host string) int64 {
	row := l.rows.Get(host)
	if row.Sitemaps == 0 || row.Lists != "" {
		return 0
	}
	return max(row.InRobots+row.Indexed-row.Indexes-row.Sitemaps, 0) * (row.Listed / row.Sitemaps)
}

// Listed returns about how many pages all of a host's sitemaps list, and whether any of its own has been read.
func (l *Listings) Listed(host string) (pages int64, isKnown bool) {
	row := l.rows.Get(host)
	return row.Listed + l.Unread(host), row.Sitemaps > 0 && row.Lists == ""
}

func allowsListing(requested, pages int64) bool { return pages == 0 || requested-spareListings < pages }
