package crawl

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// addrLifetime is how long a host keeps its address. Go's resolver does not tell TTLs.
	addrLifetime = 10 * time.Minute
	// localRetry is the pause after a failure that was this machine's or the proxy's.
	localRetry = time.Second
	// proxyPatience is how long a proxy may fail every request before the run stops.
	proxyPatience = 10 * time.Second
)

// dispatch starts every turn that may start, and returns when to look again. The zero
// time means not before something else has happened.
func (lp *loop) dispatch() (wake time.Time) {
	for lp.err == nil && lp.stopping.IsZero() {
		now := time.Now()
		if lp.ledger.IsReconsidering() {
			lp.fail(lp.ledger.ReconsiderSome(now))
			return now
		}
		lp.admitWoken()
		if now.Before(lp.notBefore) {
			return lp.notBefore
		}
		if lp.isHeld(now) {
			break
		}
		turn, ok := lp.gate.Next(now)
		if !ok {
			if lp.ledger.HasWoken() {
				return now
			}
			host, addr := lp.gate.Wakes()
			if host.IsZero() || !addr.IsZero() && addr.Before(host) {
				return addr
			}
			return host
		}
		job, err := lp.ledger.Plan(turn.Host, turn.Addr, now)
		lp.fail(err)
		if job == nil || err != nil {
			lp.gate.Release(turn.Host, now, false)
			lp.window.leave(turn.Host)
			return now // planning may have been long, so others are heard first
		}
		t := &task{turn: turn, job: job}
		lp.begin(t)
		lp.workers.start(t)
		if lp.ledger.HasWoken() {
			return now // admitting more hosts takes long, so others are heard first
		}
	}
	return time.Time{}
}

func (lp *loop) isHeld(now time.Time) bool {
	totals := lp.ledger.Totals()
	budget := lp.Config.Scope.MaxPages
	mayOverspend := budget > 0 && lp.pagesInFlight > 0 && totals.Pages+int64(lp.pagesInFlight) >= budget
	return lp.inFlight >= lp.connections || mayOverspend || totals.Steering.Paused || lp.monitor.diskIsLow || lp.ledger.IsOver(now) ||
		lp.member != nil && lp.member.Pacer.Holds(lp.ledger)
}

func (lp *loop) begin(t *task) {
	lp.count(t, +1)
	t.ctx = lp.turnCtx
	if lp.member != nil {
		t.ctx = lp.member.Pacer.Begin(t.turn.Host, t.turn.Addr, t.turn.Resolved && t.job.IsNewPage())
	}
}

func (lp *loop) abortTurns() {
	lp.cancelTurns()
	if lp.member != nil {
		lp.member.Pacer.Abort()
	}
}

// restsFrom returns the time from which ip_delay runs, for a request that left now.
func (lp *loop) restsFrom(host string, now time.Time) time.Time {
	if lp.member == nil {
		return now
	}
	return now.Add(lp.member.Pacer.Rest(host, now))
}

func (lp *loop) count(t *task, change int) {
	lp.inFlight += change
	if !t.turn.Resolved {
		lp.resolving += change
	} else if t.job.IsNewPage() {
		lp.pagesInFlight += change
	}
}

func (lp *loop) admitWoken() {
	for _, host := range lp.ledger.Woken() {
		lp.admit(host)
	}
	for host, ok := lp.window.next(); ok; host, ok = lp.window.next() {
		lp.admit(host)
	}
}

// admit puts a host at the gate if it has work, and takes it away if not.
func (lp *loop) admit(host string) {
	band, ok := lp.ledger.Band(host)
	if !ok {
		lp.gate.Withdraw(host)
		lp.window.leave(host)
	} else if wait := lp.ledger.Wait(host); lp.window.enter(host, band, wait) {
		lp.gate.Admit(host, wait.Until, band)
	}
}

// finish ends a turn: it stores the visit, and only then lets the host queue again.
func (lp *loop) finish(t *task) {
	defer t.release()
	now := time.Now()
	host := t.turn.Host
	v := &t.job.Visit
	lp.count(t, -1)
	lp.gate.Release(host, lp.restsFrom(host, now), t.turn.Resolved)
	if lp.member != nil {
		lp.member.Pacer.End(host)
	}

	switch cause := fetcher.Cause(v.Cause); {
	case cause == fetcher.Exhausted || cause == fetcher.Proxy:
		lp.failLocally(t, now)
		return
	case !t.turn.Resolved && cause == "":
		var addr netip.Addr
		if len(t.addrs) > 0 {
			addr = t.addrs[int(lp.ledger.Host(host).AddrIndex)%len(t.addrs)]
		}
		lp.gate.Locate(host, addr, now.Add(addrLifetime))
		lp.admit(host)
		return
	case t.capture.Request == nil:
		lp.gate.Locate(host, netip.Addr{}, now) // another address may answer
	default:
		lp.proxyDown = time.Time{}
	}

	// A twin may have been stored since the worker looked.
	if v.Original == nil && ledger.MayShare(v) {
		v.Original = lp.ledger.Original(v.Digest)
		if v.Original != nil {
			lp.composer.Compose(t.records, v, t.capture)
		}
	}
	if err := lp.ledger.Store(v, t.bytes(), now); err != nil {
		lp.fail(err)
		return
	}
	// Planning now drops what is refused without a wait, so that a host with nothing
	// left does not hold up the end of the crawl.
	job, err := lp.ledger.Plan(host, t.turn.Addr, now)
	if v.Purpose != journal.Robots || job == nil { // robots.txt is only the way to the page that won the place
		lp.window.leave(host)
	}
	lp.fail(err)
	if job != nil {
		lp.admit(host)
	}
}

// failLocally handles a failure that says nothing about the host, and so stays out of the journal.
func (lp *loop) failLocally(t *task, now time.Time) {
	v := &t.job.Visit
	switch {
	case v.Cause == string(fetcher.Exhausted):
		lp.connections = max(1, min(lp.connections, lp.inFlight))
		lp.client.Close()
	case lp.proxyDown.IsZero():
		lp.proxyDown = now
	case now.Sub(lp.proxyDown) > proxyPatience:
		lp.fail(fmt.Errorf("the proxy does not work: %s", v.Detail))
	}
	if band, ok := lp.ledger.Band(t.turn.Host); ok {
		lp.gate.Admit(t.turn.Host, now.Add(localRetry), band)
	}
}
