package trap

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// seedWorth is what being a seed's site counts for, in other sites that link to it.
	seedWorth  = 400
	budgetRule = "site-budget"
)

// site is the row of a registered domain.
type site struct {
	Pages int64 `cbor:"1,keyasint,omitempty"` // and sitemaps and feeds
	// Referrers has a bit set, chosen by hash, for each other site that links here.
	Referrers [4]uint64 `cbor:"2,keyasint,omitzero"`
	// NewHosts counts those that barren pages have led to since one of them led to something new.
	NewHosts int          `cbor:"5,keyasint,omitempty"`
	Learnt   pattern.Site `cbor:"6,keyasint,omitzero"` // 4 is taken
	// DeepIndexes counts the barren sitemap indexes since a sitemap as deep listed pages.
	DeepIndexes int `cbor:"20,keyasint,omitempty"`
}

// referringSites estimates their number by linear counting.
func (s *site) referringSites() float64 {
	const all = 256
	unset := all
	for _, word := range s.Referrers {
		unset -= bits.OnesCount64(word)
	}
	return math.Round(all * math.Log(all/max(float64(unset), 0.5)))
}

// NoteSeed raises the budget of a seed's site, and returns the hosts that it was holding back.
func (g *Guard) NoteSeed(u parser.URL) (released []string) {
	name := g.siteNames.Of(u.Host())
	g.seedSites.Add(xxh3.HashString(name))
	return g.release(name)
}

// NoteReferrer is [Guard.NoteSeed] for a link to u from the site with this hash.
func (g *Guard) NoteReferrer(u parser.URL, from uint64) (released []string) {
	name := g.siteNames.Of(u.Host())
	word, bit := from>>6&3, uint64(1)<<(from&63)
	if xxh3.HashString(name) == from || g.sites.Get(name).Referrers[word]&bit != 0 {
		return nil
	}
	g.sites.Edit(name).Referrers[word] |= bit
	return g.release(name)
}

func (g *Guard) release(name string) []string {
	hosts := g.held[name]
	if hosts == nil {
		return nil
	}
	delete(g.held, name)
	return slices.Collect(maps.Keys(hosts))
}

// budget is how many pages a site may have. Text that is always new defeats what a
// site teaches, but a farm of it cannot make the rest of the web link to it. The budget grows
// as the square root of the sites that do, so farms gain little by linking to each other.
func (g *Guard) budget(name string, s *site) int64 {
	referrers := s.referringSites()
	if g.seedSites.Has(xxh3.HashString(name)) {
		referrers += seedWorth
	}
	return int64(float64(g.config.SiteBudget) * math.Sqrt(max(referrers, 1)))
}

// CheckBudget returns a match if u's site has had all the pages that it may.
func (g *Guard) CheckBudget(u parser.URL) (m Match, isSpent bool) {
	if !g.config.Enabled || g.config.SiteBudget == 0 {
		return Match{}, false
	}
	name := g.siteNames.Of(u.Host())
	s := g.sites.Get(name)
	hasRoom := s.Pages < g.config.SiteBudget || s.Pages < g.budget(name, s)
	if hasRoom || g.allowed.covers(u, name, pattern.WholeSite) {
		return Match{}, false
	}
	return Match{Verdict: Stop, Rule: budgetRule, Pattern: pattern.WholeSite}, true
}

// Holds reports whether its site's budget holds a URL back. It stays queued, since the
// budget may grow; its host is then released.
func (g *Guard) Holds(u parser.URL) bool {
	if _, isSpent := g.CheckBudget(u); !isSpent {
		return false
	}
	name := g.siteNames.Of(u.Host())
	if g.held[name] == nil {
		g.held[name] = map[string]bool{}
	}
	g.held[name][strings.Clone(u.Host())] = true
	return true
}
