package crawl

import (
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// dispatch starts every turn that may start, and returns when to look again. The zero
// time means not before something else has happened.
func (lp *loop) dispatch() (wake time.Time) {
	for lp.err == nil && !lp.isStopping() {
		now := time.Now()
		if lp.ledger.IsReoffering() {
			lp.fail(lp.ledger.ReofferSome(now))
			return now
		}
		lp.admitWoken()
		if now.Before(lp.notBefore) {
			return lp.notBefore
		}
		if lp.isHeld(now) {
			break
		}
		lp.shareRuns(now)
		open := lp.openBands(now)
		turn, ok := lp.gate.NextUpTo(now, open)
		if !ok {
			if lp.ledger.Planner.HasWoken() {
				return now
			}
			host, addr := lp.gate.WakesUpTo(open)
			if host.IsZero() || !addr.IsZero() && addr.Before(host) {
				return addr
			}
			return host
		}
		if !lp.uplink.Allows(turn.Host, turn.Resolved) {
			lp.gate.Release(turn.Host, now, false)
			lp.hold(turn.Host)
			continue
		}
		job, err := lp.ledger.Plan(turn.Host, turn.Addr, now)
		lp.fail(err)
		if job == nil || err != nil {
			lp.gate.Release(turn.Host, now, false)
			lp.giveUpPlace(turn.Host)
			lp.setAside(turn.Host)
			return now // planning may have been long, so others are heard first
		}
		if lp.hasLostPlace(turn.Host) {
			lp.gate.Release(turn.Host, now, false)
			lp.window.leave(turn.Host)
			lp.admit(turn.Host)
			continue
		}
		if job.IsBudgeted && !lp.ledger.Budget.Reserve(turn.Host, now) {
			lp.turnAway(turn.Host, now)
			continue
		}
		t := &visit.Task{Ctx: lp.coordinator.Begin(turn), Turn: turn, Job: job, Controls: lp.uplink.controls, Fresh: lp.uplink.WantsEvidence()}
		lp.countStart(t)
		lp.workers.Start(t)
		if lp.ledger.Planner.HasWoken() {
			return now // admitting more hosts takes long, so others are heard first
		}
	}
	return time.Time{}
}

func (lp *loop) isHeld(now time.Time) bool {
	isBusy := lp.inFlight >= lp.connections
	isPaused := lp.ledger.Totals().Steering.Paused || lp.monitor.diskIsLow
	return isBusy || isPaused || lp.ledger.Planner.IsOver(now) || lp.coordinator.Holds()
}

// restsFrom returns the time from which ip_delay runs, for a request that left now.
func (lp *loop) restsFrom(host string, now time.Time) time.Time {
	return now.Add(lp.coordinator.Rest(host, now))
}

func (lp *loop) countStart(t *visit.Task) {
	lp.inFlight++
	if !t.Turn.Resolved {
		lp.resolving++
	}
}

func (lp *loop) countEnd(t *visit.Task) {
	lp.inFlight--
	if !t.Turn.Resolved {
		lp.resolving--
	}
	lp.ledger.Budget.End(t.Turn.Host)
}

func (lp *loop) admitWoken() {
	for _, host := range lp.ledger.Planner.Woken() {
		lp.admit(host)
	}
	for host := range lp.window.admitted() {
		lp.admit(host)
	}
}

// admit puts a host at the gate if it has work, and takes it away if not.
func (lp *loop) admit(host string) {
	delete(lp.parking.until, host)
	band, ok := lp.ledger.Planner.Band(host)
	if !ok {
		lp.gate.Withdraw(host)
		lp.giveUpPlace(host)
		return
	}
	wait := lp.ledger.Planner.Wait(host)
	if wait.Spell != nil && lp.park(host, wait.Spell, wait.Until) {
		return
	}
	if lp.ledger.Budget.Holds(host) { // it has been contacted, so its page comes before any new host
		lp.gate.Admit(host, wait.Until, 0)
	} else if lp.window.enter(host, band, wait) {
		lp.gate.Admit(host, wait.Until, band)
	}
}

// hasLostPlace reports whether planning has shown that a host's best URL no longer earns its place in the window.
func (lp *loop) hasLostPlace(host string) bool {
	if !lp.window.isContested() || lp.ledger.Budget.Holds(host) {
		return false
	}
	band, _ := lp.ledger.Planner.Band(host)
	return lp.window.hasFallen(host, band)
}

// giveUpPlace frees what a host holds of the window and the budget.
func (lp *loop) giveUpPlace(host string) {
	lp.window.leave(host)
	lp.ledger.Budget.Release(host)
}

// finish ends a turn: it stores the visit, and only then lets the host queue again.
func (lp *loop) finish(t *visit.Task) {
	defer t.Release()
	now := time.Now()
	host := t.Turn.Host
	v := &t.Job.Visit
	lp.countEnd(t)
	lp.gate.Release(host, lp.restsFrom(host, now), t.Turn.Resolved)
	lp.coordinator.End(host)

	lp.noteSuccesses(t)
	if !t.Turn.Resolved && v.Cause == "" {
		lp.locate(host, t.Addrs, now)
		return
	}
	if lp.tryNextAddress(t, now) {
		return
	}
	lp.weigh(t, now)
	if !t.IsAnswered && v.Cause != string(fetcher.Stale) {
		lp.gate.Locate(host, netip.Addr{}, now) // its address may have changed
	}
	reachedNoOne := !t.WasSent() || v.Cause == string(fetcher.Proxy)
	if v.Blame == journal.OnUs && reachedNoOne { // which says nothing of the host, and so stays out of the journal
		lp.hold(host)
		return
	}

	lp.workers.Deduplicate(t)
	if err := lp.ledger.Store(v, t.Records(), now); err != nil {
		lp.fail(err)
		return
	}
	if v.Blame == journal.OnUs {
		lp.hold(host)
		return
	}
	if t.IsAnswered {
		lp.unparkDoubtful()
	}
	// Planning now drops what is refused without a wait, so that a host with nothing
	// left does not hold up the end of the crawl.
	job, err := lp.ledger.Plan(host, t.Turn.Addr, now)
	lp.carryReservation(t, job != nil)
	if job == nil || !lp.ledger.Budget.Holds(host) { // else it is on its way to the page that won the place
		lp.window.leave(host)
	}
	lp.fail(err)
	if job != nil {
		lp.admit(host)
	} else {
		lp.setAside(host)
	}
}
