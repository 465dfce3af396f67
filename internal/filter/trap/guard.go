package trap

import (
	"iter"
	"math"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Rule is one way to tell a trap.
type Rule interface {
	// Observe learns from a document's first answer, before its links are offered.
	// It returns the patterns that it had stopped and the answer has reopened.
	Observe(page *Observation) (reopened []string)
	// Judge gives its verdict on a URL. It changes nothing.
	Judge(c Candidate) Match
}

// Crawl is what the rules ask of the crawl.
type Crawl interface {
	// IsNewHost reports whether it has yet to queue anything for a host.
	IsNewHost(host string) bool
	// HasPage reports whether u has answered 200, and lies within so many hops of a seed.
	HasPage(u parser.URL, hops uint8) bool
}

const anyHop = math.MaxUint8

// Candidate is a URL that may be part of a trap.
type Candidate struct {
	pattern.Link
	Hop       uint8
	IsAtTurn  bool // and not just being offered
	IsSitemap bool

	row *site
}

// Observation is a document that has had its first answer.
type Observation struct {
	pattern.Link
	Visit *journal.Visit
	// NewLinks yields the links that it would add to the crawl.
	NewLinks iter.Seq[pattern.Link]

	row *site
}

// Verdict is what to do with a URL.
type Verdict uint8

// The verdicts.
const (
	Follow Verdict = iota
	Demote
	Stop
)

// Match is why a URL is taken for part of a trap. The zero value lets it through.
type Match struct {
	Verdict Verdict
	Rule    string
	Pattern string
	// Patterns is all that the URL belongs to, by any of which it may be allowed.
	Patterns []string

	// For what was learnt:
	Standing pattern.Standing // how far back the URL waits before its verdict holds
	Evidence string
}

// Guard keeps a crawl out of traps.
type Guard struct {
	config    *config.Traps
	crawl     Crawl
	rules     []Rule
	allowed   allowList
	siteNames scope.Sites
	sites     *store.Cache[site]
	seedSites *store.Set
	traps     *store.Cache[Trap]
	keepers   store.Table[string]        // by a URL's key: the trap that keeps it out
	kept      store.Table[Kept]          // by that trap, then the key
	held      map[string]map[string]bool // by site: the hosts that its budget holds back
}

// NewGuard returns the guard whose rows are in db.
func NewGuard(db *store.DB, c *config.Traps, crawl Crawl) *Guard {
	const activeSites = 20_000
	return &Guard{
		config:    c,
		crawl:     crawl,
		rules:     []Rule{urlRule{}, newHostsRule{crawl}, nestedIndexesRule{}, patternRule{c, crawl}},
		sites:     store.NewCache[site](db, "sites", activeSites),
		seedSites: store.NewSet(db, "seed-sites"),
		traps:     store.NewCache[Trap](db, "traps", 1000),
		keepers:   store.NewTable[string](db, "keepers"),
		kept:      store.NewTable[Kept](db, "kept"),
		held:      map[string]map[string]bool{},
	}
}

// Judge returns the verdict of the first rule that has one, unless the operator has overruled it.
func (g *Guard) Judge(c Candidate) Match {
	if !g.config.Enabled {
		return Match{}
	}
	site := g.siteNames.Of(c.URL.Host())
	c.row = g.sites.Get(site)
	for _, rule := range g.rules {
		match := rule.Judge(c)
		if match.Verdict == Follow {
			continue
		}
		if g.allowed.covers(c.URL, site, match.Patterns...) {
			break
		}
		return match
	}
	return Match{}
}

// Observe shows the rules a document's first answer, and counts it against its site's budget.
// It returns the URLs that are to be offered again, as their patterns have reopened.
func (g *Guard) Observe(page Observation) (reopened []Kept) {
	site := g.siteNames.Of(page.URL.Host())
	page.row = g.sites.Edit(site)
	page.row.Pages++
	if !g.config.Enabled {
		return nil
	}
	for _, rule := range g.rules {
		for _, pattern := range rule.Observe(&page) {
			reopened = append(reopened, g.keptBy(Name(site, pattern))...)
		}
	}
	return reopened
}

// Describe names the rule, the trap and the evidence of a match, for people.
func (g *Guard) Describe(u parser.URL, m Match) string {
	text := m.Rule + ": " + Name(g.siteNames.Of(u.Host()), m.Pattern)
	if m.Evidence != "" {
		text += "; its pages were " + m.Evidence
	}
	return text
}
