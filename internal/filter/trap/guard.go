package trap

import (
	"iter"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

const keptSamples = 3

// Rule is one way to tell a trap.
type Rule interface {
	// Observe learns from a document's first answer, before its links are offered.
	Observe(page *Observation)
	// Judge gives its verdict on a URL. It changes nothing.
	Judge(c Candidate) Match
}

// Candidate is a URL that may be part of a trap.
type Candidate struct {
	URL       parser.URL
	Site      string
	IsSuspect bool // only barren pages link to it

	row *site
}

// Observation is a document that has had its first answer.
type Observation struct {
	Candidate
	Visit *journal.Visit
	// NewLinks yields the links that it would add to the crawl.
	NewLinks iter.Seq[parser.URL]
}

// Match is why a URL is taken for part of a trap. The zero value lets it through.
type Match struct {
	Verdict Verdict
	Rule    string
	Pattern string
	// Patterns is all that the URL belongs to, by any of which it may be allowed.
	Patterns []string
}

// Trap is a pattern of URLs that has been stopped.
type Trap struct {
	// Name is the site and pattern, which `control allow` and traps.allow take.
	Name string `cbor:"1,keyasint" json:"name"`
	// Rule is yield, sprouting-hosts, site-budget, or a rule on the URL alone.
	Rule    string       `cbor:"2,keyasint" json:"rule"`
	URLs    int64        `cbor:"3,keyasint" json:"urls"` // that it kept out
	Samples []parser.URL `cbor:"4,keyasint" json:"samples"`
	Since   time.Time    `cbor:"5,keyasint" json:"since"`
	Allowed bool         `cbor:"-" json:"allowed"`
}

// Guard keeps a crawl out of traps.
type Guard struct {
	config    *config.Traps
	rules     []Rule
	allowed   allowList
	siteNames scope.Sites
	sites     *store.Cache[site]
	seedSites *store.Set
	traps     *store.Cache[Trap]
	held      map[string]map[string]bool // by site: the hosts that its budget holds back
}

// NewGuard returns the guard whose rows are in db. isNewHost reports whether the crawl
// has yet to queue anything for a host.
func NewGuard(db *store.DB, c *config.Traps, isNewHost func(host string) bool) *Guard {
	const activeSites = 20_000
	return &Guard{
		config:    c,
		rules:     []Rule{urlRule{}, newHostsRule{isNewHost}, yieldRule{}},
		sites:     store.NewCache[site](db, "sites", activeSites),
		seedSites: store.NewSet(db, "seed-sites"),
		traps:     store.NewCache[Trap](db, "traps", 1000),
		held:      map[string]map[string]bool{},
	}
}

// Judge returns the verdict of the first rule that has one, unless the operator has overruled it.
func (g *Guard) Judge(u parser.URL, isSuspect bool) Match {
	if !g.config.Enabled {
		return Match{}
	}
	site := g.siteNames.Of(u.Host())
	c := Candidate{URL: u, Site: site, IsSuspect: isSuspect, row: g.sites.Get(site)}
	for _, rule := range g.rules {
		match := rule.Judge(c)
		if match.Verdict == Follow {
			continue
		}
		if g.allowed.covers(u, site, match.Patterns...) {
			break
		}
		return match
	}
	return Match{}
}

// Observe shows the rules a document's first answer, and counts it against its site's budget.
func (g *Guard) Observe(v *journal.Visit, isSuspect bool, newLinks iter.Seq[parser.URL]) {
	site := g.siteNames.Of(v.URL.Host())
	page := Observation{Candidate{v.URL, site, isSuspect, g.sites.Edit(site)}, v, newLinks}
	page.row.Pages++
	for _, rule := range g.rules {
		rule.Observe(&page)
	}
}

// Describe names the rule and the trap of a match, for people.
func (g *Guard) Describe(u parser.URL, m Match) string { return m.Rule + ": " + g.nameOf(u, m) }

func (g *Guard) nameOf(u parser.URL, m Match) string {
	return Name(g.siteNames.Of(u.Host()), m.Pattern)
}

// Record counts a URL that a match kept out, and reports whether its trap is a new one.
func (g *Guard) Record(u parser.URL, m Match, now time.Time) (isNew bool) {
	name := g.nameOf(u, m)
	t := g.traps.Edit(name)
	isNew = t.Name == ""
	if isNew {
		*t = Trap{Name: name, Rule: m.Rule, Since: now}
	}
	if m.Rule != budgetRule { // which holds URLs, and drops none
		t.URLs++
	}
	if len(t.Samples) < keptSamples {
		t.Samples = append(t.Samples, u)
	}
	return isNew
}

// Traps yields the stopped patterns, by name.
func (g *Guard) Traps() iter.Seq[Trap] {
	return func(yield func(Trap) bool) {
		for name, t := range g.traps.Scan("") {
			site, pattern, _ := strings.Cut(name, " ")
			t.Allowed = g.allowed.covers(t.Samples[0], site, pattern)
			if !yield(t) {
				return
			}
		}
	}
}
