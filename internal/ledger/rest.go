package ledger

import (
	"cmp"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/parser"
)

// line is one of a host's two queues.
type line struct {
	host  string
	queue frontier.State
}

// round is one look at each URL in a line's resting band. None is stored, so a new run looks again.
type round struct {
	left    int64          // URLs to look at
	soonest *failure.Spell // whose rest ends first
}

func (r *round) note(spell *failure.Spell) {
	if r.soonest == nil || spell.EndsBefore(r.soonest) {
		r.soonest = spell
	}
}

// ready is [frontier.Frontier.Head], but passes over the URLs that rest after failures. They stay
// queued, in the last band, and so are still owed.
func (p *Planner) ready(host string, queue frontier.State, now time.Time) (frontier.Item, frontier.Label, bool) {
	key := line{host, queue}
	for {
		item, label, ok := p.queue.Head(host, queue)
		if !ok {
			delete(p.rounds, key)
			return item, label, false
		}
		r := p.rounds[key]
		if r != nil && r.left <= 0 && item.Band == restingBand {
			if r.soonest.IsResting(p.totals.Moment, now) {
				return item, label, false
			}
			delete(p.rounds, key)
			r = nil
		}
		spell := p.restOf(item, label, now)
		if spell == nil {
			return item, label, true
		}
		if r == nil {
			r = &round{left: p.queue.Waiting(host)}
			p.rounds[key] = r
		}
		if item.Band == restingBand {
			r.left--
		}
		r.note(spell)
		p.queue.Postpone(item, restingBand)
	}
}

// restOf returns the failures that a URL rests after, its own or its robots.txt's, or nil if it may go.
func (p *Planner) restOf(item frontier.Item, label frontier.Label, now time.Time) *failure.Spell {
	origin := p.robots.Origin(item.URL.Origin())
	if origin.IsAwaited() && p.robots.IsCurrent(origin, now) && !p.fallsBack(item, origin) {
		return origin.Spell
	}
	if label.Attempts == 0 {
		return nil
	}
	page, _ := p.pages.Get(item.URL)
	if page.Spell.IsResting(p.totals.Moment, now) && !page.Spell.HasTriesLeft(label.Attempts, p.rules.Network.Retries) {
		return page.Spell
	}
	return nil
}

// Resting returns, for a host that had no job at its last plan, the failures after which its next URL
// rests. It is nil if none does.
func (p *Planner) Resting(host string) *failure.Spell {
	var both round
	for _, queue := range [...]frontier.State{frontier.Queued, frontier.Due} {
		if r := p.rounds[line{host, queue}]; r != nil && r.left <= 0 {
			both.note(r.soonest)
		}
	}
	return both.soonest
}

// spellOf returns the failures that hold up a host: its own or, if all its URLs rest, those of
// the first. Unlike [Planner.Resting] it needs no plan, and so serves a crawl that is not running.
func (p *Planner) spellOf(host string) (spell *failure.Spell, allRest bool) {
	if band, ok := p.queue.FirstBand(host); !ok || band != restingBand {
		return p.hosts.Get(host).Spell, false
	}
	for _, queue := range [...]frontier.State{frontier.Queued, frontier.Due} {
		if item, _, ok := p.queue.Head(host, queue); ok {
			return p.spellOfURL(item.URL), true
		}
	}
	return nil, false
}

// spellOfURL returns the failures that keep a waiting URL from being fetched, or nil.
func (p *parts) spellOfURL(u parser.URL) *failure.Spell {
	if origin := p.robots.Origin(u.Origin()); origin.IsAwaited() {
		return origin.Spell
	}
	page, _ := p.pages.Get(u)
	return cmp.Or(page.Spell, p.hosts.Get(u.Host()).Spell)
}

// Spell returns the failures that keep a waiting URL from being fetched, or nil.
func (w *View) Spell(u parser.URL) *failure.Spell { return w.spellOfURL(u) }

// Wait is [Planner.Wait], and as long as the rest of a host's URLs if they all rest.
// It also returns the cause of the failures that hold the host up, if any do.
func (w *View) Wait(host string) (wait polite.Wait, cause string) {
	wait = w.planner.Wait(host)
	spell, allRest := w.planner.spellOf(host)
	if spell == nil {
		return wait, ""
	}
	if allRest && !spell.IsExcused(w.totals.Moment) && spell.Until().After(wait.Until) {
		wait.Length, wait.Until, wait.Reason, wait.Spell = spell.Rest(), spell.Until(), "back-off", spell
	}
	return wait, spell.Cause
}

// RobotsProblem says why u's origin has no rules, if a search for them has failed.
func (w *View) RobotsProblem(u parser.URL) string {
	if origin := w.robots.Origin(u.Origin()); origin.Entry == 0 {
		return origin.Problem
	}
	return ""
}
