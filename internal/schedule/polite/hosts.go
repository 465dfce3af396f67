// Package polite keeps what a crawl has asked of each host, and works out from it how
// long the host must be left alone.
package polite

import (
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Active is how many hosts' rows are kept decoded in memory.
const Active = 20_000

const (
	leastBackOff = 250 * time.Millisecond
	// A host that fails parkAfter times in a row is left alone for parkFor.
	parkAfter = 8
	parkFor   = time.Hour
)

// Host is the row of a host that has been tried.
type Host struct {
	LastEnd         time.Time                `cbor:"1,keyasint,omitzero"`
	LastTook        time.Duration            `cbor:"2,keyasint,omitempty"`
	Hold            time.Duration            `cbor:"3,keyasint,omitempty"` // after LastEnd, by back-off or Retry-After
	HoldReason      string                   `cbor:"4,keyasint,omitempty"`
	Streak          uint8                    `cbor:"5,keyasint,omitempty"` // of failures
	CrawlDelays     map[string]time.Duration `cbor:"6,keyasint,omitempty"` // by origin
	RobotsRedirects []string                 `cbor:"7,keyasint,omitempty"` // origins whose robots.txt redirects here
	Addr            netip.Addr               `cbor:"8,keyasint,omitzero"`
	AddrIndex       uint8                    `cbor:"9,keyasint,omitempty"` // moves on when an address does not answer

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
	config *config.Politeness
	rows   *store.Cache[Host]
}

// NewHosts returns the hosts in db.
func NewHosts(db *store.DB, c *config.Politeness) *Hosts {
	return &Hosts{c, store.NewCache[Host](db, "hosts", Active)}
}

// Get returns a host's row, for reading. It is zero if the host has not been tried.
func (hs *Hosts) Get(name string) *Host { return hs.rows.Get(name) }

// NoteContact updates a host by a visit to one of its URLs, which had failed attempts times before.
func (hs *Hosts) NoteContact(v *journal.Visit, attempts uint8) {
	if v.Rule != "" {
		return
	}
	h := hs.rows.Edit(v.URL.Host())
	h.LastEnd = v.End()
	h.LastTook = v.Took
	h.Hold, h.HoldReason = 0, ""
	h.Bytes += v.Bytes
	if v.Addr.IsValid() {
		h.Addr = v.Addr
	}
	if v.Stored.File != "" {
		h.Requests++
	} else {
		h.LastTook = 0 // time spent not reaching a server is no sign of its load
		h.AddrIndex++
	}

	switch {
	case IsInterrupted(v):
	case IsFailure(v):
		hs.backOff(h, v, attempts)
	default:
		h.Streak = 0
	}
	if v.RetryAfter > h.Hold {
		h.Hold, h.HoldReason = v.RetryAfter, "retry-after"
	}
}

func (hs *Hosts) backOff(h *Host, v *journal.Visit, attempts uint8) {
	h.Failures++
	// A few broken pages, tried again and again, do not make a broken host.
	isNews := attempts == 0 || v.Status == http.StatusTooManyRequests
	if isNews && v.Status != http.StatusInternalServerError {
		h.Streak = min(h.Streak+1, parkAfter)
	}
	doublings := min(max(h.Streak, attempts+1), parkAfter-1)
	h.Hold = max(hs.config.HostDelay.Duration, leastBackOff) << doublings
	h.HoldReason = "back-off"
	if h.Streak == parkAfter {
		h.Hold = max(h.Hold, parkFor)
	}
}

// HoldFor makes a host's present back-off at least so long.
func (hs *Hosts) HoldFor(name string, least time.Duration) {
	if h := hs.rows.Edit(name); h.Hold < least {
		h.Hold, h.HoldReason = least, "back-off"
	}
}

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
