package ledger

import (
	"maps"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
)

// WakeAll wakes every host that has anything queued.
func (p *Planner) WakeAll() {
	p.queue.woken = nil
	for host := range p.queue.AllHosts() {
		if _, ok := p.queue.FirstBand(host); ok {
			p.queue.wake(host)
		}
	}
	p.queue.wake(slices.Sorted(maps.Keys(p.totals.Unprobed))...)
}

// Woken returns, once, some of the hosts whose place at the gate should be looked at
// again. A million are handed out in parts, so that the first need not wait for the last.
func (p *Planner) Woken() (hosts []string) {
	const atOnce = 10_000
	hosts, p.queue.woken = p.queue.woken, nil
	if len(hosts) > atOnce {
		hosts, p.queue.woken = hosts[:atOnce], hosts[atOnce:]
	}
	return hosts
}

// HasWoken reports whether [Planner.Woken] has more.
func (p *Planner) HasWoken() bool { return len(p.queue.woken) > 0 }

// HasFavourites is [order.Order.HasFavourites] for the crawl's order.
func (p *Planner) HasFavourites() bool { return p.queue.order.HasFavourites() }

// PayingBands returns the band below which every URL is known to be worth its request.
func (p *Planner) PayingBands() uint8 { return firstBand + p.queue.order.PayingBands() }

// Band returns how urgent a host's work is, and whether it has any.
func (p *Planner) Band(host string) (uint8, bool) {
	if !p.router.Serves(host) {
		return 0, false
	}
	row := p.hosts.Get(host)
	if len(row.RobotsRedirects) > 0 {
		return urgentBand, true
	}
	band, ok := p.queue.FirstBand(host)
	if !ok && row.Probe(true) != 0 {
		return firstBand, true
	}
	if row.CopyOf != "" && band >= firstBand {
		band = DemotedBand
	}
	return band, ok
}

// Wait returns the pause that a host is owed.
func (p *Planner) Wait(host string) polite.Wait {
	var slow time.Duration
	for i := range p.rules.slowed {
		if s := &p.rules.slowed[i]; s.delay > slow && p.isSlowed(s, host) {
			slow = s.delay
		}
	}
	unsure := p.totals.KilledAt // a killed run may have had a request in flight to any host
	if notBefore := p.router.NotBefore(host); notBefore.After(unsure) {
		unsure = notBefore
	}
	return p.hosts.Wait(host, slow, unsure)
}

// isSlowed reports whether a slowdown covers a host's next request. The pause belongs
// to the host, so a pattern is tried on the URL that stands first in each of its queues.
func (p *Planner) isSlowed(s *slowdown, host string) bool {
	addr := p.hosts.Get(host).Addr
	if _, ok := s.targets.MatchHost(host, addr); ok || !s.targets.MayMatch(host, addr) {
		return ok
	}
	return slices.ContainsFunc([]frontier.State{frontier.Queued, frontier.Due}, func(queue frontier.State) bool {
		item, _, ok := p.queue.Head(host, queue)
		if ok {
			_, ok = s.targets.Match(item.URL, addr)
		}
		return ok
	})
}

// IsOver reports whether a spent budget leaves nothing to request. Revisits are outside the budgets.
func (p *Planner) IsOver(now time.Time) bool {
	if p.budget.Spent(now) == "" {
		return false
	}
	counts := p.router.Counts()
	hasAssets := counts.Queued[AssetHop] > 0 && p.budget.AllowsAssets(now)
	return counts.Due == 0 && !hasAssets
}
