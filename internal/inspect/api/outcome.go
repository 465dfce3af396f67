package api

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Outcome is what a command did.
type Outcome struct {
	Action  string `json:"action"`
	URLs    int64  `json:"urls"` // dropped, slowed, added, boosted or reopened
	Running bool   `json:"running"`
	Message string `json:"message"`
}

// setting is what a command meets, and so what its outcome means.
type setting struct {
	Targets   []string // with the words of a trap's name joined
	HostDelay time.Duration
	Slowed    map[string]time.Duration
	HasEnded  bool // the last run found nothing more to do
}

type settingQuestion struct{ Targets []string }

func (settingQuestion) path() string { return "/setting" }

func (q settingQuestion) answer(l *ledger.View, _ *Live, _ time.Time) setting {
	t := l.Totals()
	return setting{l.JoinTrapNames(q.Targets), l.Config().Politeness.HostDelay.Duration, maps.Clone(t.Steering.Slowed), t.Stop == Finished}
}

func (o Outcome) describe(c journal.Control, met setting) string {
	message := o.effect(c, met)
	addsWork := slices.Contains([]string{ledger.Unblock, ledger.Allow, ledger.Add, ledger.Retry}, o.Action)
	switch {
	case o.Running:
		return message
	case met.HasEnded && addsWork:
		return message + " This crawl has finished: run it again to fetch them."
	}
	return message + " No crawl is running: this holds from its next start."
}

func (o Outcome) effect(c journal.Control, met setting) string {
	queued := Count(o.URLs, "queued URL")
	var targets []string
	for _, typed := range c.Targets {
		target, _ := ParseTarget(c.Action, typed) // if that fails, so has the command
		targets = append(targets, target)
	}
	what := Count(int64(len(targets)), "target")
	if len(targets) == 1 {
		what = targets[0]
	}

	switch o.Action {
	case ledger.Pause:
		if o.Running {
			return "Paused, until you resume it. Requests in flight will finish."
		}
		return "Paused, until you resume it."
	case ledger.Resume:
		return "Resumed."
	case ledger.Stop:
		return "Stopping. The crawl seals its archive and writes its outputs."
	case ledger.Block:
		return "Blocked " + what + ", which drops " + queued + "."
	case ledger.Unblock:
		return "Unblocked " + what + ". What the block dropped or kept out is queued again."
	case ledger.Allow:
		return "Allowed " + what + ". What the guards against traps kept out there is queued."
	case ledger.Disallow:
		return "The guards against traps cover " + what + " again."
	case ledger.Slow:
		wasSlowed := slices.ContainsFunc(targets, func(target string) bool { return met.Slowed[target] > 0 })
		return slowEffect(what, queued, c.Delay, met.HostDelay, wasSlowed)
	case ledger.Add:
		return "Added " + Count(o.URLs, "new seed") + "."
	case ledger.Retry:
		return "Trying " + Count(o.URLs, "URL") + " again, under a fresh robots.txt."
	case ledger.Requeue:
		return "Queued again: every page that was in that worker's folder."
	case ledger.Boost:
		if o.URLs == 0 {
			return "Boosted " + queued + ". Only what is queued now can be; add makes a URL a seed."
		}
		return "Boosted " + queued + "."
	}
	return "Done."
}

func slowEffect(what, queued string, delay, hostDelay time.Duration, wasSlowed bool) string {
	switch {
	case delay == 0 && wasSlowed:
		return "Lifted the delay on " + what + "."
	case delay == 0:
		return "No command had set a delay on " + what + ", so nothing changes."
	case delay <= hostDelay:
		return fmt.Sprintf("%s is no longer than politeness.host_delay, so %s gets one request in %s, like any host.", delay, what, hostDelay)
	}
	return fmt.Sprintf("Slowed %s to one request in %s, which covers %s.", what, delay, queued)
}
