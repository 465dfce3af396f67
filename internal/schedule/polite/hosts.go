// Package polite keeps what a crawl has asked of each host, and works out from it how
// long the host must be left alone.
package polite

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Active is how many hosts' rows are kept decoded in memory.
const Active = 20_000

// Host is the row of a host that has been tried.
type Host struct {
	LastEnd         time.Time                `cbor:"1,keyasint,omitzero"`
	LastTook        time.Duration            `cbor:"2,keyasint,omitempty"`
	Hold            time.Duration            `cbor:"3,keyasint,omitempty"` // after LastEnd, by back-off or Retry-After
	HoldReason      string                   `cbor:"4,keyasint,omitempty"`
	CrawlDelays     map[string]time.Duration `cbor:"6,keyasint,omitempty"` // by origin
	RobotsRedirects []string                 `cbor:"7,keyasint,omitempty"` // origins whose robots.txt redirects here
	Addr            netip.Addr               `cbor:"8,keyasint,omitzero"`
	IsAddrSilent    bool                     `cbor:"46,keyasint,omitempty"` // at the last try, so another comes next

	Health // 5, and 40 to 45

	Pages    int64 `cbor:"10,keyasint,omitempty"`
	Requests int64 `cbor:"11,keyasint,omitempty"`
	Bytes    int64 `cbor:"12,keyasint,omitempty"`
	Failures int64 `cbor:"13,keyasint,omitempty"`
	Shells   int64 `cbor:"60,keyasint,omitempty"` // pages that are empty until their scripts run

	FirstHop   uint8   `cbor:"14,keyasint,omitempty"` // of its first page
	FirstEntry int64   `cbor:"15,keyasint,omitempty"`
	CopyOf     string  `cbor:"16,keyasint,omitempty"` // the host that it mirrors
	Owed       float64 `cbor:"17,keyasint,omitempty"` // turns, to the refresh queue
}

// Hosts is the rows of a crawl's hosts.
type Hosts struct {
	config  *config.Politeness
	traffic *Traffic
	rows    *store.Cache[Host]
}

// NewHosts returns the hosts in db.
func NewHosts(db *store.DB, c *config.Politeness, traffic *Traffic) *Hosts {
	return &Hosts{c, traffic, store.NewCache[Host](db, "hosts", Active)}
}

// Get returns a host's row, for reading. It is zero if the host has not been tried.
func (hs *Hosts) Get(name string) *Host { return hs.rows.Get(name) }

// NotePage counts a page's first answer, in the entry at offset, and reports whether it is its host's first.
func (hs *Hosts) NotePage(v *journal.Visit, offset int64) (isFirst bool) {
	h := hs.rows.Edit(v.URL.Host())
	h.Pages++
	if v.IsShell {
		h.Shells++
	}
	if h.Pages == 1 {
		h.FirstHop, h.FirstEntry = v.Hop, offset
	}
	return h.Pages == 1
}

// ForgetPage undoes [Hosts.NotePage], and reports whether the page was its host's only one.
func (hs *Hosts) ForgetPage(name string) (wasOnly bool) {
	h := hs.rows.Edit(name)
	h.Pages--
	return h.Pages == 0
}

// Moment returns what the crawl's spells of failure are judged by.
func (hs *Hosts) Moment() failure.Moment { return hs.traffic.Moment }

// NoteTurn keeps the account by which revisits get their share of a host's turns.
func (hs *Hosts) NoteTurn(name string, share float64, wasRevisit bool) {
	h := hs.rows.Edit(name)
	h.Owed += share
	if wasRevisit {
		h.Owed--
	}
	h.Owed = min(max(h.Owed, 0), 1)
}

// SetCopyOf marks a host as the mirror of another.
func (hs *Hosts) SetCopyOf(name, original string) { hs.rows.Edit(name).CopyOf = original }

// SetCrawlDelay keeps the Crawl-delay of an origin's robots.txt, which is 0 if it has none.
func (hs *Hosts) SetCrawlDelay(origin string, delay time.Duration) {
	h := hs.rows.Edit(parser.URL(origin).Host())
	if delay == 0 {
		delete(h.CrawlDelays, origin)
		return
	}
	if h.CrawlDelays == nil {
		h.CrawlDelays = map[string]time.Duration{}
	}
	h.CrawlDelays[origin] = delay
}

// AddRobotsRedirect notes that an origin's robots.txt is next to be asked of this host.
func (hs *Hosts) AddRobotsRedirect(name, origin string) {
	if h := hs.rows.Edit(name); !slices.Contains(h.RobotsRedirects, origin) {
		h.RobotsRedirects = append(h.RobotsRedirects, origin)
	}
}

// EndRobotsRedirect undoes [Hosts.AddRobotsRedirect].
func (hs *Hosts) EndRobotsRedirect(name, origin string) {
	h := hs.rows.Edit(name)
	h.RobotsRedirects = slices.DeleteFunc(h.RobotsRedirects, func(other string) bool { return other == origin })
}
