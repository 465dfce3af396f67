package ledger

import (
	"iter"
	"net/netip"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// rules is the config in force and the operator's commands, compiled. It says which URLs
// are one, and which are kept out by anything but robots.txt.
type rules struct {
	config.Config
	steering  *Steering
	seedSet   *int
	guard     *trap.Guard
	seeds     func() iter.Seq[journal.Seed]
	moves     scope.Moves
	distances scope.Distances
	fail      func(error)

	same     parser.Equivalence
	keys     urlkey.Rules
	compiled *scope.Scope // nil until first needed: it may have a million seeds to read
	slowed   []slowdown
}

func (r *rules) load(start *journal.Start) {
	var err error
	r.Config, err = DecodeConfig(start)
	r.fail(err)
	r.same, err = parser.NewEquivalence(r.Scope.SameURL...)
	r.fail(err)
	r.keys = urlkey.Rules(start.Keys)
	r.compiled = nil
	r.loadSlowed()
	r.loadAllowed()
}

func (r *rules) loadSlowed() {
	var err error
	r.slowed, err = r.steering.slowdowns()
	r.fail(err)
}

func (r *rules) loadAllowed() {
	r.fail(r.guard.SetAllowed(slices.Concat(r.Traps.Allow, r.steering.Allowed)))
}

func (r *rules) scope() *scope.Scope {
	if r.compiled != nil {
		return r.compiled
	}
	c := r.Scope
	c.Block = slices.Concat(c.Block, r.steering.Blocked)
	s, err := scope.New(c)
	if err != nil {
		r.fail(err)
		s, _ = scope.New(config.Scope{}) // nothing to compile, so nothing to fail
	}
	r.compiled = s
	if s.NeedsSeeds() {
		for seed := range r.seeds() {
			s.AddSeed(seed.URL)
		}
		for home := range r.moves.All() {
			s.AddSeed(home)
		}
	}
	return s
}

// key returns the hash under which a URL and its equivalents are known.
func (r *rules) key(u parser.URL) uint64 {
	return xxh3.HashString(r.same.Key(r.keys.Strip(u)))
}

func (r *rules) item(u parser.URL, p provenance) frontier.Item {
	return frontier.Item{URL: u, Key: r.key(u), Provenance: p.pack()}
}

// refuse applies every rule to a URL. It changes nothing.
func (r *rules) refuse(u parser.URL, label frontier.Label, found provenance, addr netip.Addr) scope.Refusal {
	if refusal := r.checkScope(u, label.Hop, found.Purpose, addr); refusal.Rule != "" {
		return refusal
	}
	match, isSpent := r.guard.CheckBudget(u)
	if !isSpent || label.State != frontier.Queued || label.Hop == AssetHop {
		match = r.judge(u, label, found, true)
	}
	if match.Verdict != trap.Stop {
		return scope.Refusal{}
	}
	return scope.Refusal{Rule: trapRule, Detail: r.guard.Describe(u, match)}
}

// checkScope applies the operator's rules, both when a URL is offered and when its turn comes.
func (r *rules) checkScope(u parser.URL, hop uint8, purpose journal.Purpose, addr netip.Addr) scope.Refusal {
	role := scope.Linked
	switch {
	case r.isUnreached(hop):
		return seedRemoved()
	case hop == AssetHop && !r.Scope.Assets:
		return scope.Refusal{Rule: "assets", Detail: "an embed"}
	case hop == AssetHop:
		role = scope.Embedded
	case int(hop) > r.Scope.MaxHops:
		return scope.Refusal{Rule: "max_hops"}
	case purpose == journal.Sitemap, purpose == journal.Feed:
		role = scope.Listing
	case r.isNeighbour(u):
		role = scope.Neighbour
	case hop == 0:
		role = scope.Seed
	}
	return r.scope().Check(u, role, addr)
}
