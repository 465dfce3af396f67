package crawl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// keptControls is how many names are at hand to test the resolver with when another fails.
	keptControls = 3
	// aMoment is how lately a host must have answered for its failure to say anything of our side.
	aMoment = 10 * time.Minute
	// announceAfter keeps a stumble out of the log.
	announceAfter = time.Second
	// proxyPatience is how long a proxy that has never worked may fail before the run stops.
	proxyPatience = 10 * time.Second
)

// uplink is what a run knows of its own side of the network.
type uplink struct {
	*failure.Outage
	controls    []string // names that resolved lately, one a site; tasks share it, so it is never changed in place
	connections int      // that the run began with
	announced   time.Time
	lastAnswer  time.Time // to this process
}

// earlierControls returns names that answered in earlier runs.
func (lp *loop) earlierControls() (names []string) {
	const lookedAt = 100
	seen := 0
	for host := range lp.ledger.View.Hosts() {
		if row := lp.ledger.View.Host(host); row.LastPage != 0 && row.Spell == nil && visit.NeedsResolver(host) {
			names = append(names, host)
		}
		seen++
		if len(names) == keptControls || seen == lookedAt {
			break
		}
	}
	return names
}

// weigh takes a turn's evidence, and decides whose fault its failure was, if it had one.
func (lp *loop) weigh(t *visit.Task, now time.Time) {
	v := &t.Job.Visit
	stage, isOpen := stageOf(t)
	if !isOpen {
		return
	}
	row := lp.ledger.View.Host(t.Turn.Host)
	attempt := failure.Attempt{
		Stage: stage, Host: t.Turn.Host, Addr: v.Addr, Start: v.Start, End: now, Detail: v.Detail,
		Spell:      cmp.Or(t.Job.Spell, row.Spell),
		JustWorked: row.Requests > 0 && row.Streak == 0 && now.Sub(row.LastEnd) < aMoment && row.LastEnd.After(lp.ledger.Totals().Moment.RunBegan),
		// Names from an earlier run may have gone since, so their loss shows nothing.
		LostControl: len(t.LostControls) > 0 && lp.uplink.HasWorked(failure.Names),
	}
	for _, control := range t.LostControls {
		if parser.Site(control) != parser.Site(t.Turn.Host) {
			attempt.LostSites++
		}
	}
	v.Blame = lp.uplink.Failed(attempt)

	switch _, since, _ := lp.uplink.Down(); fetcher.Cause(v.Cause) {
	case fetcher.NoSuchHost:
		if row.Requests > 0 && row.LastPage != 0 { // a name that has had pages is more often misconfigured than gone
			v.Cause = string(fetcher.DNS)
		}
	case fetcher.Exhausted:
		lp.connections = max(1, min(lp.connections, lp.inFlight))
		lp.client.Close()
	case fetcher.Proxy:
		if !lp.uplink.HasWorked(failure.Machine) && now.Sub(since) > proxyPatience {
			lp.fail(fmt.Errorf("the proxy does not work: %s", v.Detail))
		}
	}
}

// stageOf returns the part of our side that would explain a turn's failure, if any would.
func stageOf(t *visit.Task) (failure.Stage, bool) {
	switch fetcher.Cause(t.Job.Visit.Cause) {
	case fetcher.Exhausted, fetcher.Proxy:
		return failure.Machine, true
	case fetcher.NoSuchHost, fetcher.DNS:
		return failure.Names, true
	case fetcher.Timeout, fetcher.Refused, fetcher.Unreachable, fetcher.Network, fetcher.TLS:
		if !t.Turn.Resolved {
			return failure.Names, true
		}
		if t.IsOutOfDate {
			return failure.Clock, true
		}
		return failure.Route, true
	}
	return 0, false
}

// noteSuccesses takes what a turn has shown to work, which may end an outage.
func (lp *loop) noteSuccesses(t *visit.Task) {
	u, start := &lp.uplink, t.Job.Visit.Start
	if !t.ResolvedAt.IsZero() {
		if len(t.Addrs) > 0 {
			u.addControl(t.Turn.Host)
		}
		lp.admitAll(u.Worked(failure.Names, t.ResolvedAt))
	}
	if t.IsAnswered {
		u.lastAnswer = start
		lp.admitAll(u.Worked(failure.Machine, start))
	}
	if t.IsConnected {
		lp.admitAll(u.Worked(failure.Route, start))
	}
	if t.IsOnTime {
		lp.admitAll(u.Worked(failure.Clock, start))
	}
}

func (u *uplink) addControl(host string) {
	if !u.HasWorked(failure.Names) {
		u.controls = nil
	}
	site := parser.Site(host)
	others := slices.DeleteFunc(slices.Clone(u.controls), func(other string) bool { return other == site || strings.HasSuffix(other, "."+site) })
	u.controls = slices.Insert(others[:min(len(others), keptControls-1)], 0, host)
}

func (lp *loop) admitAll(hosts []string) {
	for _, host := range hosts {
		lp.admit(host)
	}
}

// hold keeps a host back until an outage ends, or it is the host's turn to probe.
func (lp *loop) hold(host string) {
	lp.giveUpPlace(host)
	lp.uplink.Hold(host, lp.ledger.View.Host(host).Requests > 0)
}

// tendOutage lets probes through, and tells the operator when an outage begins and ends.
func (lp *loop) tendOutage(now time.Time) {
	u := &lp.uplink
	lp.admitAll(u.Tick(now))
	switch outage := lp.outage(); {
	case outage != nil && u.announced.IsZero() && now.Sub(outage.Since) >= announceAfter:
		u.announced = outage.Since
		lp.notify("Waiting: %s. No URL is lost, and the crawl goes on by itself.", outage)
	case outage == nil && !u.announced.IsZero():
		lp.notify("Going on after %s.", api.Span(now.Sub(u.announced).Seconds()))
		u.announced = time.Time{}
		lp.connections = u.connections
	}
}

// outage returns what fails on our own side, or nil.
func (lp *loop) outage() *api.Outage {
	stage, since, detail := lp.uplink.Down()
	if since.IsZero() {
		return nil
	}
	return &api.Outage{Cause: stage.String(), Since: since, Detail: detail}
}
