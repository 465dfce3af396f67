package ledger

import (
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// seedSupport is what being a seed's site counts for, in other sites that link to it.
	seedSupport = 400
	budgetRule  = "site-budget"
)

// site is the row of a registered domain.
type site struct {
	Pages int64 `cbor:"1,keyasint,omitempty"` // and sitemaps and feeds
	// Support has a bit set, chosen by hash, for each other site that links here.
	Support [4]uint64  `cbor:"2,keyasint,omitzero"`
	Yield   trap.Yield `cbor:"4,keyasint,omitempty"`
	// Sprouts counts the new hosts that barren pages have led to since a suspect was fertile.
	Sprouts int `cbor:"5,keyasint,omitempty"`
}

// siteOf is [parser.Site], remembering its last answer: links come in runs of one host.
func (l *Ledger) siteOf(host string) string {
	if host != l.lastHost {
		l.lastHost, l.lastSite = host, parser.Site(host)
	}
	return l.lastSite
}

// support notes that the site with this hash links to u's.
func (l *Ledger) support(u parser.URL, from uint64) {
	name := l.siteOf(u.Host())
	word, bit := from>>6&3, uint64(1)<<(from&63)
	if xxh3.HashString(name) == from || l.sites.Get(name).Support[word]&bit != 0 {
		return
	}
	l.sites.Edit(name).Support[word] |= bit
	l.release(name)
}

// release wakes the hosts that a site's budget was holding back.
func (l *Ledger) release(name string) {
	for host := range l.held[name] {
		l.wake(host)
	}
	delete(l.held, name)
}

// budget is how many pages a site may have. Text that is always new defeats the yield
// guard, but a farm of it cannot make the rest of the web link to it. The budget grows
// as the square root of the sites that do, so farms gain little by linking to each other.
func (l *Ledger) budget(name string, s *site) int64 {
	const all = 256
	unset := all
	for _, word := range s.Support {
		unset -= bits.OnesCount64(word)
	}
	supporters := math.Round(all * math.Log(all/max(float64(unset), 0.5))) // linear counting
	if l.seedSites.Has(xxh3.HashString(name)) {
		supporters += seedSupport
	}
	return int64(float64(l.rules.Traps.SiteBudget) * math.Sqrt(max(supporters, 1)))
}

func (l *Ledger) isOverBudget(u parser.URL) bool {
	limit := l.rules.Traps.SiteBudget
	if !l.rules.Traps.Enabled || limit == 0 {
		return false
	}
	name := l.siteOf(u.Host())
	s := l.sites.Get(name)
	return s.Pages >= limit && s.Pages >= l.budget(name, s) && !l.isAllowed(u, []string{trap.WholeSite})
}

// holds reports whether its site's budget holds a URL back. It stays queued, since the budget may grow.
func (l *Ledger) holds(u parser.URL) bool {
	if !l.isOverBudget(u) {
		return false
	}
	name := l.siteOf(u.Host())
	if l.held[name] == nil {
		l.held[name] = map[string]bool{}
	}
	l.held[name][strings.Clone(u.Host())] = true
	return true
}

// isAllowed reports whether the operator has lifted the guards from u, by a target or
// by the name of one of its patterns.
func (l *Ledger) isAllowed(u parser.URL, patterns []string) bool {
	if _, ok := l.rules.allowed.Match(u, netip.Addr{}); ok || len(l.rules.allowedTraps) == 0 {
		return ok
	}
	name := l.siteOf(u.Host())
	return slices.ContainsFunc(patterns, func(pattern string) bool { return l.rules.allowedTraps[TrapName(name, pattern)] })
}
