package crawl

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

const (
	// cutOffAfter is how long a worker's own side must seem to fail before it hands its shards on.
	cutOffAfter = 2 * time.Second
	// Without shards it has nothing to probe with, so it asks for them again, after ever longer pauses.
	shortestAbsence, longestAbsence = 30 * time.Second, 10 * time.Minute
)

// cutOff is a cluster worker's account of the time for which it cannot reach the web.
type cutOff struct {
	since    time.Time // zero while it can
	absence  time.Duration
	isToldOf bool
}

// check says why the worker should be dealt no shards, or returns "".
func (c *cutOff) check(lp *loop, now time.Time) string {
	stage, detail, isSuspected := lp.uplink.IsSuspected()
	switch {
	case !isSuspected:
		c.since, c.isToldOf = time.Time{}, false
		if now.Sub(lp.uplink.lastAnswer) < cutOffAfter {
			c.absence = 0
		}
		return ""
	case c.since.IsZero():
		c.since = now
		c.absence = min(max(2*c.absence, shortestAbsence), longestAbsence)
		return ""
	case now.Sub(c.since) < cutOffAfter:
		return ""
	case now.Sub(c.since) > c.absence && lp.ledger.View.Counts().Known == 0:
		lp.admitAll(lp.uplink.Forget())
		return ""
	}
	outage := api.Outage{Cause: stage.String(), Detail: detail}
	if !c.isToldOf {
		c.isToldOf = true
		lp.notify("This worker hands its shards to any other that works, since %s.", &outage)
	}
	return outage.String()
}

// isPending reports whether the worker may be about to hand its shards on. Until that is
// decided, the hosts that it has parked must not let the crawl end.
func (c *cutOff) isPending(lp *loop, now time.Time) bool {
	_, _, isSuspected := lp.uplink.IsSuspected()
	return isSuspected && (c.since.IsZero() || now.Sub(c.since) < 2*cutOffAfter)
}
