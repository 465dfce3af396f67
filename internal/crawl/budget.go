package crawl

import (
	"math"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// reservationGrace is how long past its delay a host may take to come for its page. It may
// be waiting for its address, or for another host to answer for its robots.txt.
const reservationGrace = time.Minute

// openBands returns the last band that may have turns. When every page of the budget is set
// aside, those are the hosts that have one, which are urgent, and the assets.
func (lp *loop) openBands(now time.Time) uint8 {
	if lp.ledger.Budget.IsBooked(now) {
		return ledger.LastUrgentBand
	}
	return math.MaxUint8
}

// shareRuns lets a host keep its connection for a run of turns, but for no more than its
// even share of what the budgets leave.
func (lp *loop) shareRuns(now time.Time) {
	const longestRun, crowd = 100, 1000 // many servers close a connection after a hundred requests
	hosts := int64(lp.gate.Len() + lp.inFlight + 1)
	lp.gate.AllowRuns(int(min(longestRun, lp.ledger.Budget.PagesLeft(now)/hosts)), crowd)
}

// turnAway ends a turn for which the budget has no page. The host keeps its place in the
// line, among those that are not urgent.
func (lp *loop) turnAway(host string, now time.Time) {
	band, _ := lp.ledger.Planner.Band(host)
	lp.gate.Release(host, now, false)
	lp.gate.Admit(host, now, max(band, ledger.LastUrgentBand+1))
}

// carryReservation lets a host keep its page of the budget after a request that only led
// towards it. One that is failing, or asks for a long wait, leaves the page to another.
func (lp *loop) carryReservation(t *visit.Task, hasNext bool) {
	account, host, v := lp.ledger.Budget, t.Turn.Host, &t.Job.Visit
	if !t.Job.IsBudgeted && !account.Holds(host) {
		return
	}
	if t.Job.IsBudgeted && v.Purpose == journal.Page {
		account.Release(host)
		return
	}
	_, isRedirect := v.Redirect()
	isOnItsWay := hasNext || isRedirect && v.Purpose == journal.Robots
	wait := lp.ledger.Planner.Wait(host)
	hasFailed := v.Cause != "" || v.IsTransient() || wait.Length > wait.Usual
	if isOnItsWay && !hasFailed && wait.Length <= lp.patience() {
		account.Keep(host, wait.Until.Add(reservationGrace))
	} else {
		account.Release(host)
	}
}

// patience is the longest wait that a run sits out when it has nothing else to do.
func (lp *loop) patience() time.Duration {
	return max(lp.Config.Politeness.MaxWait.Duration, lp.Config.Politeness.HostDelay.Duration)
}
