package polite

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
)

// Wait is the pause that a host is owed, and the rule that makes it that long.
type Wait struct {
	Length time.Duration
	Usual  time.Duration // the length without back-off or Retry-After
	Until  time.Time
	Reason string         // host_delay, crawl-delay, slow, latency, retry-after or back-off
	Spell  *failure.Spell // if the wait is a rest after these failures
}

func (w *Wait) atLeast(length time.Duration, reason string) {
	if length > w.Length {
		w.Length, w.Reason = length, reason
	}
}

// Wait returns the longest of the pauses that apply after a host's last response. It
// is worked out afresh each time, so that a changed delay takes effect at once.
//
// slow is the operator's delay for the host. Until unsure, it may have been sent a request
// that was never recorded.
func (hs *Hosts) Wait(name string, slow time.Duration, unsure time.Time) Wait {
	h := hs.rows.Get(name)
	w := Wait{Length: hs.config.HostDelay.Duration, Reason: "host_delay"}
	for _, delay := range h.CrawlDelays {
		w.atLeast(delay, "crawl-delay")
	}
	w.atLeast(slow, "slow")
	w.atLeast(time.Duration(hs.config.LatencyFactor*float64(h.LastTook)), "latency")
	w.Usual = w.Length
	w.atLeast(h.Hold, h.HoldReason)
	if rest := hs.rest(h); rest > w.Length {
		w.Length, w.Reason, w.Spell = rest, "back-off", h.Spell
	}

	w.Until = h.LastEnd.Add(w.Length)
	if safe := unsure.Add(w.Usual); safe.After(w.Until) {
		w.Until = safe
	}
	return w
}
