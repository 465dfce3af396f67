package failure

import (
	"slices"
	"time"
)

// Probes are a tenth of the outage's length apart, within these bounds.
const shortestProbeGap, longestProbeGap = time.Second, 30 * time.Second

// queue is the hosts that an outage holds back. Those that have answered before and the rest
// take turns to probe, since the rest may be dead and the former may be all that is down.
type queue struct {
	held      [2][]string
	isHeld    map[string]bool
	probes    int
	probing   map[string]bool // the hosts that are let through, until they fail
	nextProbe time.Time
}

// Hold keeps a host until [Outage.Tick] or [Outage.Worked] returns it.
func (q *queue) Hold(host string, hasAnswered bool) {
	delete(q.probing, host)
	if q.isHeld[host] {
		return
	}
	if q.isHeld == nil {
		q.isHeld, q.probing = map[string]bool{}, map[string]bool{}
	}
	q.isHeld[host] = true
	line := &q.held[0]
	if !hasAnswered {
		line = &q.held[1]
	}
	*line = append(*line, host)
}

// Held returns the number of hosts that are held.
func (q *queue) Held() int { return len(q.isHeld) }

func (q *queue) release() []string {
	all := slices.Concat(q.held[0], q.held[1])
	*q = queue{}
	return all
}

func (q *queue) nextToProbe(now time.Time, lasted time.Duration) []string {
	if q.Held() == 0 || now.Before(q.nextProbe) {
		return nil
	}
	line := &q.held[q.probes%2]
	if len(*line) == 0 {
		line = &q.held[(q.probes+1)%2]
	}
	q.probes++
	host := (*line)[0]
	*line = (*line)[1:]
	delete(q.isHeld, host)
	q.probing[host] = true
	q.nextProbe = now.Add(min(max(lasted/10, shortestProbeGap), longestProbeGap))
	return []string{host}
}
