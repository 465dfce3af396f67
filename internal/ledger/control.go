package ledger

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// The operator's actions.
const (
	Pause    = "pause"
	Resume   = "resume"
	Stop     = "stop"
	Block    = "block"
	Unblock  = "unblock"
	Slow     = "slow"
	Add      = "add"
	Boost    = "boost"
	Allow    = "allow"
	Disallow = "disallow"
	Requeue  = "requeue"
	Retry    = "retry"
)

// ErrBadControl wraps every complaint about a command itself.
var ErrBadControl = errors.New("bad command")

// Control checks, records and applies a command. It returns how many waiting URLs
// the command dropped, slowed, added, boosted or reopened.
func (l *Ledger) Control(c journal.Control, now time.Time) (urls int64, err error) {
	added, err := l.checkControl(&c)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", ErrBadControl, err)
	}
	e := journal.Entry{Time: now, Control: &c}
	l.router.Broadcast(&e)
	urls, err = l.record(&e)
	if err != nil {
		return 0, err
	}
	added = slices.DeleteFunc(added, func(seed journal.Seed) bool { return l.View.IsSeed(seed.URL) })
	if len(added) > 0 {
		urls = int64(len(added))
		if err := l.Broadcast(&journal.Entry{Time: now, Seeds: &journal.Seeds{List: added}}); err != nil {
			return 0, err
		}
	}
	return urls, l.Log.Syncer()()
}

// checkControl gives a command's targets their one spelling, and returns the seeds that it adds.
func (l *Ledger) checkControl(c *journal.Control) (added []journal.Seed, err error) {
	takesTargets := slices.Contains([]string{Block, Unblock, Slow, Add, Boost, Allow, Disallow, Requeue, Retry}, c.Action)
	switch {
	case !takesTargets && !slices.Contains([]string{Pause, Resume, Stop}, c.Action):
		return nil, fmt.Errorf("%q is not an action", c.Action)
	case takesTargets && len(c.Targets) == 0:
		return nil, fmt.Errorf("%s needs a target", c.Action)
	case !takesTargets && len(c.Targets) > 0:
		return nil, fmt.Errorf("%s takes no target", c.Action)
	case c.Delay < 0:
		return nil, errors.New("the delay is negative")
	case c.Action == Add:
		return l.checkSeeds(c.Targets)
	}
	c.Targets = slices.Clone(c.Targets)
	for i, typed := range c.Targets {
		c.Targets[i], err = l.checkTarget(c.Action, typed)
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (l *Ledger) checkTarget(action, typed string) (string, error) {
	switch action {
	case Requeue:
		return l.router.FindPeer(typed)
	case Retry:
		return ParseRetry(typed)
	case Allow:
		return l.View.checkAllowed(typed)
	case Disallow:
		return checkUndone(typed, l.totals.Steering.Allowed, "allowed")
	case Unblock:
		return checkUndone(typed, l.totals.Steering.Blocked, "blocked")
	}
	return scope.ParseTarget(typed)
}

func (l *Ledger) checkSeeds(typed []string) (added []journal.Seed, err error) {
	for _, one := range typed {
		seed, err := seeds.Parse(one)
		if err != nil {
			return nil, err
		}
		if target, ok := l.rules.scope().Blocked.Match(seed.URL, netip.Addr{}); ok {
			return nil, fmt.Errorf("%s is blocked by %s", seed.URL, target)
		}
		added = append(added, seed)
	}
	return seeds.Distinct(added), nil
}
