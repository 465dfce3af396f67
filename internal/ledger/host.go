package ledger

import (
	"iter"
	"maps"
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	leastBackOff = 250 * time.Millisecond
	// A host that fails parkAfter times in a row is left alone for parkFor.
	parkAfter = 8
	parkFor   = time.Hour
)

// Host is the row of a host that has been tried.
type Host struct {
	LastEnd     time.Time                `cbor:"1,keyasint,omitzero"`
	LastTook    time.Duration            `cbor:"2,keyasint,omitempty"`
	Hold        time.Duration            `cbor:"3,keyasint,omitempty"` // after LastEnd, by back-off or Retry-After
	HoldReason  string                   `cbor:"4,keyasint,omitempty"`
	Streak      uint8                    `cbor:"5,keyasint,omitempty"` // of failures
	CrawlDelays map[string]time.Duration `cbor:"6,keyasint,omitempty"` // by origin
	Errands     []string                 `cbor:"7,keyasint,omitempty"` // origins whose robots.txt redirects here
	Addr        netip.Addr               `cbor:"8,keyasint,omitzero"`
	AddrIndex   uint8                    `cbor:"9,keyasint,omitempty"` // moves on when an address does not answer

	Pages    int64 `cbor:"10,keyasint,omitempty"`
	Requests int64 `cbor:"11,keyasint,omitempty"`
	Bytes    int64 `cbor:"12,keyasint,omitempty"`
	Failures int64 `cbor:"13,keyasint,omitempty"`

	FirstHop   uint8   `cbor:"14,keyasint,omitempty"` // of its first page
	FirstEntry int64   `cbor:"15,keyasint,omitempty"`
	CopyOf     string  `cbor:"16,keyasint,omitempty"` // the host that it mirrors
	Owed       float64 `cbor:"17,keyasint,omitempty"` // turns, to the refresh queue
}

// Host returns a host's row, for reading. It is zero if the host has not been tried.
func (l *Ledger) Host(name string) *Host { return l.hosts.Get(name) }

// Hosts yields every host that has had a URL queued, with how many still wait.
func (l *Ledger) Hosts() iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for name := range l.frontier.Hosts() {
			if !yield(name, l.Waiting(name)) {
				return
			}
		}
	}
}

// Wait is the pause that a host is owed, and the rule that makes it that long.
type Wait struct {
	Length time.Duration
	Usual  time.Duration // the length without back-off or Retry-After
	Until  time.Time
	Reason string // host_delay, crawl-delay, slow, latency, retry-after or back-off
}

// Wait returns the longest of the pauses that apply after a host's last response. It
// is worked out afresh each time, so that a changed delay takes effect at once.
func (l *Ledger) Wait(name string) Wait {
	h, politeness := l.hosts.Get(name), &l.rules.Politeness
	w := Wait{Length: politeness.HostDelay.Duration, Reason: "host_delay"}
	atLeast := func(length time.Duration, reason string) {
		if length > w.Length {
			w.Length, w.Reason = length, reason
		}
	}
	for delay := range maps.Values(h.CrawlDelays) {
		atLeast(delay, "crawl-delay")
	}
	for _, s := range l.rules.slowed {
		if l.isSlowed(&s, name) {
			atLeast(s.delay, "slow")
		}
	}
	atLeast(time.Duration(politeness.LatencyFactor*float64(h.LastTook)), "latency")
	w.Usual = w.Length
	// A killed run may have had a request in flight to any host.
	afterKill := l.totals.KilledAt.Add(w.Usual)
	if s := l.shardRow(name); s != nil && s.since.After(l.totals.KilledAt) { // and so may a shard's last owner
		afterKill = s.since.Add(w.Usual)
	}
	atLeast(h.Hold, h.HoldReason)
	w.Until = h.LastEnd.Add(w.Length)
	if w.Until.Before(afterKill) {
		w.Until = afterKill
	}
	return w
}

// noteContact updates a host by a visit to one of its URLs, which had failed attempts times before.
func (l *Ledger) noteContact(v *journal.Visit, attempts uint8) {
	if v.Rule != "" {
		return
	}
	h := l.hosts.Edit(v.URL.Host())
	h.LastEnd = v.End()
	h.LastTook = v.Took
	h.Hold = 0
	h.HoldReason = ""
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
	case isVoid(v):
	case !isFailure(v):
		h.Streak = 0
	default:
		h.Failures++
		// A few broken pages, tried again and again, do not make a broken host.
		if (attempts == 0 || v.Status == http.StatusTooManyRequests) && v.Status != http.StatusInternalServerError {
			h.Streak = min(h.Streak+1, parkAfter)
		}
		h.Hold = max(l.rules.Politeness.HostDelay.Duration, leastBackOff) << min(max(h.Streak, attempts+1), parkAfter-1)
		h.HoldReason = "back-off"
		if h.Streak == parkAfter {
			h.Hold = max(h.Hold, parkFor)
		}
	}
	if v.RetryAfter > h.Hold {
		h.Hold, h.HoldReason = v.RetryAfter, "retry-after"
	}
}

// wake notes that a host has new or more urgent work.
func (l *Ledger) wake(host string) { l.woken = append(l.woken, host) }

// WakeAll wakes every host that has anything queued.
func (l *Ledger) WakeAll() {
	l.woken = nil
	for name := range l.frontier.Hosts() {
		if _, ok := l.frontier.FirstBand(name); ok {
			l.wake(name)
		}
	}
}

// Woken returns, once, some of the hosts whose place at the gate should be looked at
// again. A million are handed out in parts, so that the first need not wait for the last.
func (l *Ledger) Woken() (hosts []string) {
	const atOnce = 10_000
	if len(l.woken) > atOnce {
		hosts, l.woken = l.woken[:atOnce], l.woken[atOnce:]
	} else {
		hosts, l.woken = l.woken, nil
	}
	return hosts
}

// HasWoken reports whether [Ledger.Woken] has more.
func (l *Ledger) HasWoken() bool { return len(l.woken) > 0 }

// Band returns how urgent a host's work is, and whether it has any.
func (l *Ledger) Band(name string) (uint8, bool) {
	if !l.serves(name) {
		return 0, false
	}
	h := l.hosts.Get(name)
	if len(h.Errands) > 0 {
		return urgentBand, true
	}
	band, ok := l.frontier.FirstBand(name)
	if h.CopyOf != "" && band >= firstBand {
		band = DemotedBand
	}
	return band, ok
}
