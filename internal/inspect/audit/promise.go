package audit

import (
	"maps"
	"net/netip"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// commandGrace is how long an operator's command may take to have effect.
const commandGrace = time.Second

// promise is the rules in force from one start or command to the next.
type promise struct {
	since   time.Time
	command *journal.Control // nil for a start

	config.Politeness
	userAgent  string
	alsoObey   []string
	configured func() *scope.Targets // blocks; there may be a million, so they are compiled when needed
	blocked    map[string]*scope.Targets
	slowed     map[string]slowdown
}

type slowdown struct {
	targets *scope.Targets
	delay   time.Duration
}

// promises are in order of time. There are none for a folder without its state.
type promises []promise

func readPromises(dir folder.Dir) (all promises, err error) {
	if !dir.Exists() {
		return nil, nil
	}
	p := promise{configured: func() *scope.Targets { return compile() }, blocked: map[string]*scope.Targets{}, slowed: map[string]slowdown{}}
	for e, err := range locator.Search(dir) {
		switch {
		case err != nil:
			return nil, err
		case e.Start != nil:
			c, err := ledger.DecodeConfig(e.Start)
			if err != nil {
				return nil, err
			}
			p.Politeness = c.Politeness
			p.userAgent = e.Start.UserAgent
			p.alsoObey = c.Identity.AlsoObey
			p.configured = sync.OnceValue(func() *scope.Targets { return compile(c.Scope.Block...) })
		case e.Control == nil || !p.obey(e.Control):
			continue
		}
		p.since, p.command = e.Time, e.Control
		all = append(all, p)
	}
	return all, nil
}

// obey applies a command, and reports whether it is one that promises anything.
func (p *promise) obey(c *journal.Control) bool {
	if !slices.Contains([]string{ledger.Block, ledger.Unblock, ledger.Slow}, c.Action) {
		return false
	}
	p.blocked, p.slowed = maps.Clone(p.blocked), maps.Clone(p.slowed)
	for _, target := range c.Targets {
		switch c.Action {
		case ledger.Block:
			p.blocked[target] = compile(target)
		case ledger.Unblock:
			delete(p.blocked, target)
		case ledger.Slow:
			p.slowed[target] = slowdown{compile(target), c.Delay}
		}
	}
	return true
}

func compile(names ...string) *scope.Targets {
	targets := new(scope.Targets)
	_ = targets.Add(names...) // they were checked before they were recorded
	return targets
}

// at returns the promise in force at a time, last, after any that commands had replaced
// too lately to count. A request is in breach only if it breaks them all.
func (all promises) at(t time.Time) promises {
	if len(all) == 0 {
		return promises{{}}
	}
	// The archive keeps microseconds.
	end := max(1, sort.Search(len(all), func(i int) bool { return all[i].since.Truncate(time.Microsecond).After(t) }))
	start := end - 1
	for start > 0 && all[start].command != nil && t.Sub(all[start].since) < commandGrace {
		start--
	}
	return all[start:end]
}

func (all promises) latest() *promise { return &all[len(all)-1] }

// blocks returns a target by which all the promises forbid a request.
func (all promises) blocks(r *request) (target string, ok bool) {
	for i := range all {
		target, ok = all[i].blocks(r)
		if !ok {
			break
		}
	}
	return target, ok
}

func (p *promise) blocks(r *request) (target string, ok bool) {
	if p.configured == nil {
		return "", false
	}
	match := func(targets *scope.Targets) (string, bool) {
		if r.Robots != nil { // a block on part of a host leaves its robots.txt needed
			return targets.MatchHost(r.URL.Host(), r.Addr)
		}
		return targets.Match(r.URL, r.Addr)
	}
	for _, targets := range p.blocked {
		target, ok = match(targets)
		if ok {
			return target, true
		}
	}
	return match(p.configured())
}

// slows returns the least delay that the promises set for a host at an address.
func (all promises) slows(host string, addr netip.Addr) time.Duration {
	delays := make([]time.Duration, len(all))
	for i := range all {
		for _, s := range all[i].slowed {
			if names(s.targets, host, addr) {
				delays[i] = max(delays[i], s.delay)
			}
		}
	}
	return slices.Min(delays)
}

// names reports whether targets cover a host or a part of it.
func names(targets *scope.Targets, host string, addr netip.Addr) bool {
	_, ok := targets.Match(parser.URL("https://"+host+"/"), addr)
	return ok || targets.HasPrefixOn(host)
}
