package trap

import (
	"slices"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const deepIndex = 2 // a sitemap index under so many others is barren

// IsBarren reports whether a visit showed its site nothing new, which makes suspects of its links.
func IsBarren(v *journal.Visit) bool {
	isListing := v.Purpose == journal.Sitemap || v.Purpose == journal.Feed
	isListed := func(link parser.Link) bool { return link.Kind == parser.Listed }
	return v.IsBarren || isListing && v.Chain >= deepIndex && !slices.ContainsFunc(v.Links, isListed)
}

// patternRule keeps back what a site's own answers have shown to be views, respellings or
// pages with nothing new. It judges a URL only at its turn, when the most is known.
type patternRule struct {
	config *config.Traps
	crawl  Crawl
}

func (r patternRule) Observe(page *Observation) (reopened []string) {
	if !r.config.Learn {
		return nil
	}
	isFetched := func(u parser.URL) bool { return r.crawl.HasPage(u, anyHop) }
	return page.row.Learnt.Learn(&pattern.Answer{Link: page.Link, Visit: page.Visit, NewLinks: page.NewLinks, IsFetched: isFetched})
}

func (r patternRule) Judge(c Candidate) Match {
	if !c.IsAtTurn || !r.config.Learn {
		return Match{}
	}
	// A respelling that is nearer the seeds must be fetched, to bring its page as near.
	found := c.row.Learnt.Judge(c.Link, func(u parser.URL) bool { return r.crawl.HasPage(u, c.Hop) })
	if found.Standing == pattern.Open {
		return Match{}
	}
	m := Match{Verdict: Demote, Rule: ruleOf(found), Pattern: found.Pattern, Standing: found.Standing}
	m.Patterns = append(pattern.Of(c.URL).All(), found.Pattern, pattern.WholeSite)
	if found.KeepsBack {
		m.Verdict = Stop
		m.Evidence = found.Evidence.String()
	}
	return m
}

func ruleOf(f pattern.Finding) string {
	switch {
	case f.IsRewrite:
		return "rewrite"
	case f.Evidence.IsOfViews():
		return "view"
	}
	return "yield"
}

// Doubt is what a site's answers hold against one of a URL's patterns.
type Doubt struct {
	Name     string `json:"name"` // as a [Trap] has it
	Rule     string `json:"rule"`
	Evidence string `json:"evidence"`
	Closed   bool   `json:"closed"`
}

// DoubtOn returns the worst that is held against u, whether or not it kept u back, or nil.
func (g *Guard) DoubtOn(u parser.URL) *Doubt {
	site := g.siteNames.Of(u.Host())
	link := pattern.Link{URL: u, IsSuspect: true, IsOnBarren: true}
	found := g.sites.Get(site).Learnt.Judge(link, func(u parser.URL) bool { return g.crawl.HasPage(u, anyHop) })
	if found.Standing == pattern.Open || !g.config.Enabled || !g.config.Learn {
		return nil
	}
	return &Doubt{Name(site, found.Pattern), ruleOf(found), found.Evidence.String(), found.Standing == pattern.Closed}
}
