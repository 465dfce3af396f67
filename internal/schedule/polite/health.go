package polite

import (
	"net/http"
	"strconv"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	leastBackOff, longestBackOff = 250 * time.Millisecond, 30 * time.Second
	// A host is parked by so many failures in a row, and by fewer if it has been before.
	parkAfter, parkAgainAfter = 8, 2
	// slowDownRest is the least that a host is parked for if it has said 429.
	slowDownRest = time.Hour
	// wallAfter is how many 403s in a row may be a ban, and so call for a probe.
	wallAfter = 5
)

// Health is what tells a broken host from broken pages, and a ban from forbidden pages. When
// many fail in a row, a probe asks again for the last page that was there.
type Health struct {
	Streak    uint8          `cbor:"5,keyasint,omitempty"` // of failures
	Spell     *failure.Spell `cbor:"40,keyasint,omitempty"`
	WasParked bool           `cbor:"41,keyasint,omitempty"` // in this spell

	LastPage   int64   `cbor:"42,keyasint,omitempty"` // the entry of the last visit that found a page
	Refusals   []int64 `cbor:"43,keyasint,omitempty"` // the entries of the 403s since, which passed for answers
	WantsProbe bool    `cbor:"44,keyasint,omitempty"`
	IsWalled   bool    `cbor:"45,keyasint,omitempty"` // the probe got a 403 too
}

// Traffic is the hosts' share of a crawl's totals.
type Traffic struct {
	Moment failure.Moment `cbor:"90,keyasint,omitzero"`
	// Unprobed has the hosts whose last answer was a 403. One may have nothing queued, and still owe a probe.
	Unprobed map[string]bool `cbor:"91,keyasint,omitempty"`
}

func (h *Health) patience() uint8 {
	if h.WasParked {
		return parkAgainAfter
	}
	return parkAfter
}

func (h *Health) isParked() bool { return h.Spell != nil && h.Streak >= h.patience() }

// Probe returns the entry of the page to ask for before any other, or 0. Fewer 403s than
// make a wall are looked into only when the host has nothing else to be asked.
func (h *Health) Probe(isIdle bool) int64 {
	if h.WantsProbe || isIdle && len(h.Refusals) > 0 {
		return h.LastPage
	}
	return 0
}

// IsGivenUp reports whether a host has been down for so long that its URLs are dropped.
func (hs *Hosts) IsGivenUp(h *Host, now time.Time) bool {
	return h.isParked() && h.Spell.IsHopeless() && h.Spell.IsResting(hs.traffic.Moment, now)
}

// rest returns how long a host is parked for, from its last failure, or 0.
func (hs *Hosts) rest(h *Host) time.Duration {
	switch {
	case !h.isParked(), h.Spell.IsHopeless():
		return 0
	case isSlowDown(h.Spell.Cause): // which a new run does not excuse, since the server asked for it
		return max(h.Spell.Rest(), slowDownRest)
	case h.Spell.IsExcused(hs.traffic.Moment):
		return 0
	}
	return h.Spell.Rest()
}

func isSlowDown(cause string) bool { return cause == strconv.Itoa(http.StatusTooManyRequests) }

// Excuse forgets a host's failures, unless it has said to slow down.
func (hs *Hosts) Excuse(name string) {
	if spell := hs.rows.Get(name).Spell; spell != nil && !isSlowDown(spell.Cause) {
		h := hs.rows.Edit(name)
		h.Streak, h.Spell, h.WasParked = 0, nil, false
	}
}

// SetLastPage gives a host that has none a page to be probed with.
func (hs *Hosts) SetLastPage(name string, entry int64) {
	if hs.rows.Get(name).LastPage == 0 {
		hs.rows.Edit(name).LastPage = entry
	}
}

// NoteContact updates a host by the visit in the entry at offset, whose URL had failed attempts
// times before. It reports whether that shows the host's Refusals to have been no answers after all.
func (hs *Hosts) NoteContact(v *journal.Visit, offset int64, attempts uint8) (isBan bool) {
	if v.Rule != "" && !v.IsProbe {
		return false
	}
	name := v.URL.Host()
	h := hs.rows.Edit(name)
	if v.Rule != "" { // the page may not be asked for any more, so the 403s must stand
		h.LastPage, h.Refusals, h.WantsProbe = 0, nil, false
	} else {
		h.noteTraffic(v)
		isBan = hs.noteOutcome(h, v, offset, attempts)
	}
	if v.RetryAfter > h.Hold {
		h.Hold, h.HoldReason = v.RetryAfter, "retry-after"
	}
	switch {
	case len(h.Refusals) == 0:
		delete(hs.traffic.Unprobed, name)
	case hs.traffic.Unprobed == nil:
		hs.traffic.Unprobed = map[string]bool{name: true}
	default:
		hs.traffic.Unprobed[name] = true
	}
	return isBan
}

func (h *Host) noteTraffic(v *journal.Visit) {
	h.LastEnd = v.End()
	h.LastTook = v.Took
	h.Hold, h.HoldReason = 0, ""
	h.Bytes += v.Bytes
	if v.Addr.IsValid() {
		h.Addr = v.Addr
		h.IsAddrSilent = v.Bytes == 0 && (v.Cause == string(fetcher.Timeout) || v.Cause == string(fetcher.Network))
	}
	if v.Stored.File != "" {
		h.Requests++
	} else {
		h.LastTook = 0 // time spent not reaching a server is no sign of its load
	}
}

func (hs *Hosts) noteOutcome(h *Host, v *journal.Visit, offset int64, attempts uint8) (isBan bool) {
	if moment := &hs.traffic.Moment; v.Bytes > 0 && v.Start.After(moment.LastAnswer) {
		moment.LastAnswer = v.Start
	}
	switch class := failure.Classify(v); {
	case class.Owner == failure.Ours, failure.IsGuess(v) && v.Cause == string(fetcher.Refused):
	case class.Cause == failure.Truncated && v.Purpose != journal.Robots: // the host is there, and once is chance
		if attempts > 0 {
			hs.backOff(h, attempts+1)
		}
	case class.Owner == failure.TheirsForNow:
		return hs.noteFailure(h, v, class.Cause)
	case v.Cause != "":
		h.Failures++
	case v.Purpose == journal.Robots: // which a ban often spares
		if h.Spell == nil {
			h.Streak = 0
		}
	case v.Status == http.StatusForbidden && h.LastPage != 0:
		h.Refusals = append(h.Refusals, offset)
		h.WantsProbe = len(h.Refusals) >= wallAfter
	case v.Status/100 == 2, v.Status == http.StatusNotModified:
		h.Health = Health{LastPage: offset}
	default:
		h.Health = Health{LastPage: h.LastPage}
	}
	return false
}

func (hs *Hosts) noteFailure(h *Host, v *journal.Visit, cause string) (isBan bool) {
	if h.isParked() {
		h.Streak, h.WasParked = 0, true
	}
	if !failure.IsGuess(v) {
		h.Failures++
	}
	h.Streak = min(h.Streak+1, parkAfter)
	if v.Purpose == journal.Robots { // its origin rests, and the host's others go on
		hs.backOff(h, h.Streak)
		return false
	}
	h.Spell = h.Spell.With(v, hs.traffic.Moment)

	isRefused := cause == failure.Forbidden
	if v.IsProbe { // whatever it failed of, nothing speaks for the 403s before it
		h.Streak = min(h.Streak+uint8(len(h.Refusals)), parkAfter)
		h.Refusals = nil
		h.IsWalled = isRefused
	}
	mayBePages := v.Stored.File != "" && !isSlowDown(cause)
	isLastChance := mayBePages && h.Streak == h.patience()-1
	h.WantsProbe = h.LastPage != 0 && !v.IsProbe && (isLastChance || isRefused && !h.IsWalled)
	if !h.isParked() {
		hs.backOff(h, h.Streak)
	}
	return v.IsProbe
}

// backOff doubles a host's delay so many times. Only for a 429 does it go far, since no run waits long for a host that is down.
func (hs *Hosts) backOff(h *Host, doublings uint8) {
	delay := max(hs.config.HostDelay.Duration, leastBackOff)
	h.Hold, h.HoldReason = delay<<min(doublings, parkAfter-1), "back-off"
	if h.Spell == nil || !isSlowDown(h.Spell.Cause) {
		h.Hold = min(h.Hold, max(longestBackOff, 2*delay))
	}
}
