package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
)

// What can limit a crawl, besides the reasons of a [polite.Wait].
const (
	byOperator    = "operator"
	byOutage      = "outage"
	byKnown       = "known"
	byDiskSpace   = "disk-space"
	byDisk        = "disk"
	byCPU         = "cpu"
	byDNS         = "dns"
	byConnections = "connections"
	byAddress     = "ip_delay"
	byResponses   = "responses"
)

// lastHosts is how many of the hosts that finish last an overview names.
const lastHosts = 5

// Overview is a status with what holds the crawl back, and when it will end.
type Overview struct {
	Status
	QueuedByHop  []int64 `json:"queued_by_hop"`
	QueuedAssets int64   `json:"queued_assets"`
	ActiveHosts  int     `json:"active_hosts"` // with something queued
	InFlight     int     `json:"in_flight"`
	Limit        *Limit  `json:"limit,omitempty"` // nil unless it is running
	Paused       bool    `json:"paused"`          // by a command, which also holds for the next run

	// A parked host has work, and must wait longer than politeness.max_wait.
	ParkedHosts int   `json:"parked_hosts"`
	FirstParked *Host `json:"first_parked,omitempty"` // the one whose wait ends first

	// The forecast is for what is queued now. Links yet to be found make it longer.
	SecondsLeft float64   `json:"seconds_left"`
	EndsAt      time.Time `json:"ends_at,omitzero"`  // if it is running
	EndsBy      string    `json:"ends_by,omitempty"` // a budget that runs out before the queues do
	LastHosts   []Host    `json:"last_hosts,omitempty"`
}

// Limit is what keeps a crawl from going faster at this moment.
type Limit struct {
	Cause  string `json:"cause"`
	Detail string `json:"detail"`
}

// Forecast says when the crawl will end, or is empty if it has nothing to do.
func (o Overview) Forecast() string {
	if len(o.LastHosts) == 0 {
		return ""
	}
	text := "about " + Span(o.SecondsLeft) + " for what is queued now"
	if o.EndsBy != "" {
		text = "about " + Span(o.SecondsLeft) + " until scope." + o.EndsBy + " is reached"
	}
	if !o.EndsAt.IsZero() {
		text += ", ending " + Stamp(o.EndsAt)
	}
	return text
}

// Parking says which hosts are parked, or is empty if none is.
func (o Overview) Parking() string {
	h := o.FirstParked
	if h == nil {
		return ""
	}
	text := fmt.Sprintf("%s until %s, by %s", h.Name, Stamp(h.NotBefore), h.WaitRule)
	if h.Cause != "" {
		text += " after " + h.Cause
	}
	if o.ParkedHosts > 1 {
		text += "; " + Count(int64(o.ParkedHosts-1), "other host") + " for longer"
	}
	return text
}

// Remedy says how a crawl that has stopped short goes on, or is empty if it has not.
func (o Overview) Remedy() string {
	switch {
	case o.State == Finished && o.HasGivenUp() && !o.Paused:
		return "sidecrawl crawl --retry CAUSE, or all, asks again for what was given up"
	case o.IsLive(), o.State == Finished && o.Queued == 0 && !o.Paused:
		return ""
	case o.Paused:
		return "start the crawl again and resume it, as it is paused"
	case o.State == Stopped, o.State == Killed:
		return "start the crawl again"
	case o.State == Parked && len(o.OwedBy) > 0:
		return "start the crawl again, which tries what is owed once more"
	case o.State == Parked:
		return "start the crawl again when the wait is over, or raise politeness.max_wait"
	case o.State == Finished:
		return "start the crawl again; what a host's or a site's budget holds back waits until that is raised"
	}
	return "raise scope." + o.State + " and start the crawl again"
}

// Overview returns the crawl's status and outlook.
func (c *Client) Overview(ctx context.Context) (Overview, error) {
	return ask(ctx, c, overviewQuestion{})
}

type overviewQuestion struct{}

func (overviewQuestion) path() string { return "/overview" }

func (overviewQuestion) answer(l *ledger.View, live *Live, now time.Time) Overview {
	return OverviewOf(l, live, now)
}

// OverviewOf is [Client.Overview] for an open ledger. Unlike [StatusOf], it looks at every host.
func OverviewOf(l *ledger.View, live *Live, now time.Time) Overview {
	o := Overview{Status: StatusOf(l, live, now), QueuedByHop: []int64{}}
	queued := l.Counts().Queued
	for hop, n := range queued[:ledger.AssetHop] {
		if n > 0 {
			o.QueuedByHop = append(o.QueuedByHop, queued[len(o.QueuedByHop):hop+1]...)
		}
	}
	o.QueuedAssets = queued[ledger.AssetHop]
	o.Paused = l.Totals().Steering.Paused

	var hosts []Host
	hosts, o.ActiveHosts = examine(l, now, func(_ string, waiting int64) bool { return waiting > 0 })
	hosts = slices.DeleteFunc(hosts, func(h Host) bool { return h.turns == 0 })
	o.countOwed(hosts)
	if live == nil {
		o.findPageless(l)
	} else {
		o.InFlight = live.InFlight
		o.Limit = cmp.Or(machineLimit(l, live), hostLimit(hosts, live))
	}
	if !l.IsOver(now) {
		o.countParked(hosts, now.Add(max(l.Config().Politeness.MaxWait.Duration, l.Config().Politeness.HostDelay.Duration)))
		o.forecast(l, hosts, now)
	}
	return o
}

func (o *Overview) countParked(hosts []Host, horizon time.Time) {
	for _, h := range hosts {
		if !h.NotBefore.After(horizon) {
			continue
		}
		o.ParkedHosts++
		if o.FirstParked == nil || h.NotBefore.Before(o.FirstParked.NotBefore) {
			o.FirstParked = &h
		}
	}
}

func (o *Overview) forecast(l *ledger.View, hosts []Host, now time.Time) {
	if len(hosts) == 0 {
		return
	}
	slices.SortFunc(hosts, func(a, b Host) int {
		return cmp.Or(cmp.Compare(b.SecondsLeft, a.SecondsLeft), cmp.Compare(a.Name, b.Name))
	})
	o.LastHosts = hosts[:min(len(hosts), lastHosts)]
	o.SecondsLeft = hosts[0].SecondsLeft
	if o.Limit != nil && o.PagesPerSecond > 0 && slices.Contains([]string{byDisk, byCPU, byDNS, byConnections}, o.Limit.Cause) {
		o.SecondsLeft = max(o.SecondsLeft, float64(o.Queued)/o.PagesPerSecond)
	}
	unless := func(budget string, isSet bool, seconds float64) {
		if isSet && seconds < o.SecondsLeft {
			o.SecondsLeft, o.EndsBy = max(seconds, 0), budget
		}
	}
	s := &l.Config().Scope
	unless(budget.Duration, s.MaxDuration.Duration > 0, s.MaxDuration.Seconds()-o.ElapsedSeconds)
	unless(budget.Pages, s.MaxPages > 0 && s.MaxPages < o.Pages+o.Queued, float64(s.MaxPages-o.Pages)/o.PagesPerSecond)
	unless(budget.Bytes, s.MaxBytes > 0, float64(int64(s.MaxBytes)-o.Bytes)*o.ElapsedSeconds/float64(o.Bytes))
	if o.State == Running {
		o.EndsAt = after(now, o.SecondsLeft)
	}
}

// after adds any number of seconds, where a Duration would overflow.
func after(now time.Time, seconds float64) time.Time {
	const century = 100 * 365 * 86400
	return now.Add(time.Duration(min(seconds, century) * float64(time.Second)))
}

// machineLimit returns the limit on our own side, if there is one. Load is judged on
// the last ten seconds.
func machineLimit(l *ledger.View, live *Live) *Limit {
	var stalled, cores float64
	if first, last, ok := live.window(); ok {
		span := last.Time.Sub(first.Time).Seconds()
		stalled = (last.Stalled - first.Stalled).Seconds() / span
		cores = (last.CPU - first.CPU).Seconds() / span
	}
	switch isFull, procs := live.InFlight >= live.Connections, runtime.GOMAXPROCS(0); {
	case live.Stopping:
		return &Limit{byOperator, "it is stopping"}
	case l.Totals().Steering.Paused:
		return &Limit{byOperator, "it is paused until you resume it"}
	case live.Outage != nil:
		return &Limit{byOutage, live.Outage.String() + "; it goes on by itself"}
	case live.DiskIsLow:
		return &Limit{byDiskSpace, "only " + humanize.Bytes(uint64(live.FreeSpace)) + " is free; it goes on when there is room"}
	case live.Lookups.Problem != "" && live.Lookups.WaitingHosts > 0, live.Lookups.WaitingHosts > max(live.InFlight, 1):
		return &Limit{byKnown, live.Lookups.String()}
	case stalled > 0.25:
		return &Limit{byDisk, fmt.Sprintf("%.0f%% of the time goes to waiting for checkpoints", 100*min(stalled, 1))}
	case cores > 0.8*float64(procs):
		return &Limit{byCPU, fmt.Sprintf("%.1f of %s busy", cores, Count(int64(procs), "core"))}
	case isFull && 2*live.Resolving > live.InFlight:
		return &Limit{byDNS, fmt.Sprintf("%d of %s waiting for a name server", live.Resolving, Count(int64(live.Connections), "connection"))}
	case isFull:
		return &Limit{byConnections, fmt.Sprintf("all %d are in use (network.connections)", live.Connections)}
	}
	return nil
}

// hostLimit returns what most hosts with work are waiting for. One whose own pause is
// over is being resolved, is being asked, or else waits for its address.
func hostLimit(hosts []Host, live *Live) *Limit {
	if len(hosts) == 0 {
		return nil
	}
	tally, due := map[string]int{}, 0
	for _, h := range hosts {
		if h.NotBefore.IsZero() {
			due++
		} else {
			tally[h.WaitRule]++
		}
	}
	tally[byDNS] = min(due, live.Resolving)
	tally[byResponses] = min(due, live.InFlight) - tally[byDNS]
	tally[byAddress] = due - tally[byDNS] - tally[byResponses]
	cause := slices.MaxFunc(slices.Sorted(maps.Keys(tally)), func(a, b string) int { return cmp.Compare(tally[a], tally[b]) })

	who := fmt.Sprintf("%s of %s with work", humanize.Comma(int64(tally[cause])), Count(int64(len(hosts)), "host"))
	if len(hosts) == 1 {
		who = hosts[0].Name + ", the only host with work,"
	}
	verb := "wait"
	if tally[cause] == 1 {
		verb = "waits"
	}
	return &Limit{cause, who + " " + verb + " " + map[string]string{
		"host_delay":  "out politeness.host_delay",
		"crawl-delay": "out a Crawl-delay in robots.txt",
		"slow":        "out a delay set by control slow",
		"latency":     "longer after a slow response (politeness.latency_factor)",
		"retry-after": "as told by Retry-After",
		"back-off":    "after failures",
		byAddress:     "for a turn at an address (politeness.ip_delay)",
		byDNS:         "for a name server",
		byResponses:   "for a response",
	}[cause]}
}
