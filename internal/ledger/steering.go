package ledger

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/known"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Steering is what the operator's commands have left in force.
type Steering struct {
	Paused  bool                     `cbor:"1,keyasint"`
	Blocked []string                 `cbor:"2,keyasint"`
	Slowed  map[string]time.Duration `cbor:"3,keyasint"`
	Log     []int64                  `cbor:"4,keyasint"`            // the entries of the commands
	Allowed []string                 `cbor:"5,keyasint"`            // from the guards against traps
	Retried map[string]time.Time     `cbor:"40,keyasint,omitempty"` // when each target last was
}

type slowdown struct {
	targets scope.Targets
	delay   time.Duration
}

func (s *Steering) slowdowns() (all []slowdown, err error) {
	for _, target := range slices.Sorted(maps.Keys(s.Slowed)) {
		one := slowdown{delay: s.Slowed[target]}
		err = errors.Join(err, one.targets.Add(target))
		all = append(all, one)
	}
	return all, err
}

// slow sets a delay or, if it is zero, lifts one.
func (s *Steering) slow(targets []string, delay time.Duration) {
	if s.Slowed == nil {
		s.Slowed = map[string]time.Duration{}
	}
	for _, target := range targets {
		if delay == 0 {
			delete(s.Slowed, target)
		} else {
			s.Slowed[target] = delay
		}
	}
}

// applyControl returns how many waiting URLs the command dropped, slowed, boosted or reopened.
func (l *Ledger) applyControl(e *journal.Entry, offset int64) (urls int64) {
	c, now := e.Control, e.Time
	l.totals.HasNewWork = true
	s := &l.totals.Steering
	s.Log = append(s.Log, offset)
	switch c.Action {
	case Pause, Resume:
		s.Paused = c.Action == Pause
	case Block:
		s.Blocked = slices.Compact(slices.Sorted(slices.Values(append(s.Blocked, c.Targets...))))
		l.Log.Fail(l.rules.scope().Blocked.Add(c.Targets...))
		return l.dropWaiting(c.Targets)
	case Unblock:
		s.Blocked = slices.DeleteFunc(s.Blocked, func(target string) bool { return slices.Contains(c.Targets, target) })
		l.rules.compiled = nil
		l.reoffer(offset, now)
	case Allow:
		s.Allowed = slices.Compact(slices.Sorted(slices.Values(append(s.Allowed, c.Targets...))))
		l.rules.loadAllowed()
		l.reoffer(offset, now)
		l.Planner.WakeAll()
	case Disallow:
		s.Allowed = slices.DeleteFunc(s.Allowed, func(target string) bool { return slices.Contains(c.Targets, target) })
		l.rules.loadAllowed()
	case Slow:
		s.slow(c.Targets, c.Delay)
		l.rules.loadSlowed()
		l.Planner.WakeAll()
		return int64(len(l.waitingUnder(c.Targets)))
	case Retry:
		return l.retry(c.Targets, e.Made())
	case Boost:
		return l.boost(c.Targets)
	}
	return 0
}

func (l *Ledger) dropWaiting(targets []string) (dropped int64) {
	for _, item := range l.waitingUnder(targets) {
		label, host := l.queue.Label(item.Key), item.URL.Host()
		if label.State != frontier.Queued {
			continue
		}
		l.queue.Relabel(item, frontier.Label{State: frontier.Excluded, Hop: label.Hop, Score: label.Score}, 0)
		l.totals.InLinksWaiting -= inLinksOf(label)
		l.queue.Head(host, frontier.Queued) // or the crawl would wait out the host's delay to find it has nothing
		l.queue.wake(host)
		if l.router.Serves(host) { // or every worker would count it
			increment(&l.totals.Skipped, "block")
			dropped++
		}
	}
	return dropped
}

func (l *Ledger) boost(targets []string) (boosted int64) {
	for _, item := range l.waitingUnder(targets) {
		if label := l.queue.Label(item.Key); !label.Boosted {
			label.Boosted = true
			l.queue.push(item, label, 0)
			boosted++
		}
	}
	return boosted
}

// waitingUnder returns the waiting URLs that the targets cover, on hosts that it does not serve too.
func (l *Ledger) waitingUnder(names []string) (items []frontier.Item) {
	var targets scope.Targets
	l.Log.Fail(targets.Add(names...))
	for host := range l.queue.AllHosts() {
		if l.queue.Waiting(host) == 0 {
			continue
		}
		var addr netip.Addr
		if targets.HasAddresses() {
			addr = l.hosts.Get(host).Addr
		}
		if !targets.MayMatch(host, addr) {
			continue
		}
		for item := range l.queue.Items(host) {
			if _, ok := targets.Match(item.URL, addr); ok {
				items = append(items, item)
			}
		}
	}
	slices.Reverse(items) // queues are walked from their ends
	return items
}

// uncountSkip takes a URL that is being queued again out of the count of the rule that had
// dropped it. One that has no such visit was dropped from its queue, by a block.
func (d *Discovery) uncountSkip(u parser.URL) {
	rule := "block"
	if page, ok := d.pages.Get(u); ok {
		rule = cmp.Or(d.visitAt(page.LastVisit()).Rule, rule)
	}
	if rule == known.Rule { // which counts requests saved, until one is made after all
		return
	}
	if d.totals.Skipped[rule] > 1 {
		d.totals.Skipped[rule]--
	} else {
		delete(d.totals.Skipped, rule)
	}
}
