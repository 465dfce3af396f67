package crawl

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
)

// unparkEvery is how often parked hosts are looked over. Their rests are far longer.
const unparkEvery = time.Minute

// parking is the hosts that rest after failures, for longer than a run waits. They stay away
// from the gate: among many, one would always be nearly due, and the run would never end.
type parking struct {
	until    map[string]time.Time
	inDoubt  map[string]bool // whose rest ends when any host answers; these may be at the gate too
	lookedAt time.Time
}

// park reports whether a host that rests until then is kept from the gate. A run waits
// for politeness.max_wait over all the rests of one spell.
func (lp *loop) park(host string, spell *failure.Spell, until time.Time) bool {
	if spell.IsInDoubt() {
		lp.parking.inDoubt[host] = true
	}
	since := lp.ledger.Totals().Moment.RunBegan
	if spell.Since.After(since) {
		since = spell.Since
	}
	if until.Sub(since) <= lp.patience() || !until.After(time.Now()) {
		return false
	}
	lp.gate.Withdraw(host)
	lp.giveUpPlace(host)
	lp.parking.until[host] = until
	return true
}

// setAside sees to a host that has no job. If its URLs only rest, it comes back when they have.
func (lp *loop) setAside(host string) {
	spell := lp.ledger.Planner.Resting(host)
	band, isServed := lp.ledger.Planner.Band(host)
	if spell == nil || !isServed || !spell.IsResting(lp.ledger.Totals().Moment, time.Now()) {
		return
	}
	until := spell.Until()
	if wait := lp.ledger.Planner.Wait(host); wait.Until.After(until) {
		until = wait.Until
	}
	if !lp.park(host, spell, until) {
		lp.gate.Admit(host, until, band)
	}
}

// unparkDue gives the hosts whose rest is over another try, as long as others keep the run going.
func (lp *loop) unparkDue(now time.Time) {
	p := &lp.parking
	if now.Sub(p.lookedAt) < unparkEvery {
		return
	}
	isGoingOn := lp.ledger.Totals().Moment.LastAnswer.After(p.lookedAt) || lp.isWatching()
	p.lookedAt = now
	if !isGoingOn {
		return
	}
	for host, until := range p.until {
		if !until.After(now) {
			lp.admit(host)
		}
	}
}

// unparkDoubtful is called when a host has answered, which shows that our own side works.
func (lp *loop) unparkDoubtful() {
	hosts := lp.parking.inDoubt
	if len(hosts) == 0 {
		return
	}
	lp.parking.inDoubt = map[string]bool{}
	for host := range hosts {
		lp.admit(host)
	}
}
