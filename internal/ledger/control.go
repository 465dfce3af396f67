package ledger

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// The operator's actions.
const (
	Pause   = "pause"
	Resume  = "resume"
	Stop    = "stop"
	Block   = "block"
	Unblock = "unblock"
	Slow    = "slow"
	Add     = "add"
	Boost   = "boost"
	Allow   = "allow"
	Requeue = "requeue"
)

// ErrBadControl wraps every complaint about a command itself.
var ErrBadControl = errors.New("bad command")

// Steering is what the operator's commands have left in force.
type Steering struct {
	Paused  bool                     `cbor:"1,keyasint"`
	Blocked []string                 `cbor:"2,keyasint"`
	Slowed  map[string]time.Duration `cbor:"3,keyasint"`
	Log     []int64                  `cbor:"4,keyasint"` // the entries of the commands
	Allowed []string                 `cbor:"5,keyasint"` // from the guards against traps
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

// Control checks, records and applies a command. It returns how many waiting URLs
// the command dropped, slowed, added or boosted.
func (l *Ledger) Control(c journal.Control, now time.Time) (urls int64, err error) {
	added, err := l.checkControl(&c)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrBadControl, err)
	}
	l.affected = 0
	if err := l.Announce(&journal.Entry{Time: now, Control: &c}); err != nil {
		return 0, err
	}
	added = slices.DeleteFunc(added, func(seed journal.Seed) bool { return l.IsSeed(seed.URL) })
	if len(added) > 0 {
		l.affected = int64(len(added))
		if err := l.Announce(&journal.Entry{Time: now, Seeds: &journal.Seeds{List: added}}); err != nil {
			return 0, err
		}
	}
	return l.affected, l.journal.Sync()
}

// checkControl gives a command's targets their one spelling, and returns the seeds that it adds.
func (l *Ledger) checkControl(c *journal.Control) (added []journal.Seed, err error) {
	takesTargets := slices.Contains([]string{Block, Unblock, Slow, Add, Boost, Allow, Requeue}, c.Action)
	switch {
	case !takesTargets && !slices.Contains([]string{Pause, Resume, Stop}, c.Action):
		return nil, fmt.Errorf("%q is not an action", c.Action)
	case takesTargets && len(c.Targets) == 0:
		return nil, fmt.Errorf("%s needs a target", c.Action)
	case !takesTargets && len(c.Targets) > 0:
		return nil, fmt.Errorf("%s takes no target", c.Action)
	case c.Delay < 0:
		return nil, errors.New("the delay is negative")
	}
	c.Targets = slices.Clone(c.Targets)
	for i, typed := range c.Targets {
		if c.Action == Add {
			seed, err := seeds.Parse(typed)
			if err != nil {
				return nil, err
			}
			if target, ok := l.scope().Blocked.Match(seed.URL, netip.Addr{}); ok {
				return nil, fmt.Errorf("%s is blocked by %s", seed.URL, target)
			}
			added = append(added, seed)
		} else if c.Action == Requeue {
			if c.Targets[i], err = l.findLost(typed); err != nil {
				return nil, err
			}
		} else if c.Action == Allow {
			if c.Targets[i], err = ParseAllowed(typed); err != nil {
				return nil, err
			}
		} else if c.Targets[i], err = scope.ParseTarget(typed); err != nil {
			return nil, err
		}
		if c.Action == Unblock && !slices.Contains(l.totals.Steering.Blocked, c.Targets[i]) {
			return nil, fmt.Errorf("%s has not been blocked by a command; a block in the config is lifted there", c.Targets[i])
		}
	}
	return seeds.Distinct(added), nil
}

func (l *Ledger) applyControl(c *journal.Control, offset int64, now time.Time) {
	s := &l.totals.Steering
	s.Log = append(s.Log, offset)
	switch c.Action {
	case Pause, Resume:
		s.Paused = c.Action == Pause
	case Block:
		s.Blocked = slices.Compact(slices.Sorted(slices.Values(append(s.Blocked, c.Targets...))))
		l.db.Fail(l.scope().Blocked.Add(c.Targets...))
		for _, item := range l.waitingUnder(c.Targets) {
			if label := l.frontier.Label(item.Key); label.State == frontier.Queued {
				l.frontier.Relabel(item, frontier.Label{State: frontier.Excluded, Hop: label.Hop, Score: label.Score}, 0)
				l.totals.VotesWaiting -= int64(scoreOf(label).inDegree)
				l.frontier.Peek(item.URL.Host(), frontier.Queued) // or the crawl would wait out the host's delay to find it has nothing
				l.wake(item.URL.Host())
				if l.serves(item.URL.Host()) { // or every worker would count it
					increment(&l.totals.Skipped, "block")
					l.affected++
				}
			}
		}
	case Unblock:
		s.Blocked = slices.DeleteFunc(s.Blocked, func(target string) bool { return slices.Contains(c.Targets, target) })
		l.rules.scope = nil
		l.reconsider(offset, now)
	case Allow:
		s.Allowed = append(s.Allowed, c.Targets...)
		l.allow(c.Targets)
		l.reconsider(offset, now)
		l.WakeAll()
	case Slow:
		l.applySlow(c)
	case Boost:
		for _, item := range l.waitingUnder(c.Targets) {
			if label := l.frontier.Label(item.Key); !label.Boosted {
				label.Boosted = true
				l.push(item, label, 0)
				l.affected++
			}
		}
	}
}

// applySlow sets a delay or, if it is zero, lifts one.
func (l *Ledger) applySlow(c *journal.Control) {
	s := &l.totals.Steering
	if s.Slowed == nil {
		s.Slowed = map[string]time.Duration{}
	}
	for _, target := range c.Targets {
		s.Slowed[target] = c.Delay
		if c.Delay == 0 {
			delete(s.Slowed, target)
		}
	}
	var err error
	l.rules.slowed, err = s.slowdowns()
	l.db.Fail(err)
	l.WakeAll()
	l.affected = int64(len(l.waitingUnder(c.Targets)))
}

// isSlowed reports whether a slowdown covers a host's next request. The pause belongs
// to the host, so a pattern is tried on the URL that stands first in each of its queues.
func (l *Ledger) isSlowed(s *slowdown, host string) bool {
	addr := l.hosts.Get(host).Addr
	if _, ok := s.targets.MatchHost(host, addr); ok || !s.targets.MayMatch(host, addr) {
		return ok
	}
	return slices.ContainsFunc([]frontier.State{frontier.Queued, frontier.Due}, func(queue frontier.State) bool {
		item, _, ok := l.frontier.Peek(host, queue)
		if ok {
			_, ok = s.targets.Match(item.URL, addr)
		}
		return ok
	})
}

// waitingUnder returns the waiting URLs that the targets cover, in shards that may yet come here too.
func (l *Ledger) waitingUnder(names []string) (items []frontier.Item) {
	var targets scope.Targets
	l.db.Fail(targets.Add(names...))
	for host := range l.frontier.Hosts() {
		if l.frontier.Waiting(host) == 0 {
			continue
		}
		var addr netip.Addr
		if targets.HasAddresses() {
			addr = l.hosts.Get(host).Addr
		}
		if !targets.MayMatch(host, addr) {
			continue
		}
		for item := range l.frontier.Items(host) {
			if _, ok := targets.Match(item.URL, addr); ok {
				items = append(items, item)
			}
		}
	}
	slices.Reverse(items) // queues are walked from their ends
	return items
}
