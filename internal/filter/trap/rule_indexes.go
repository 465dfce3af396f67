package trap

import "github.com/sidecrawl/sidecrawl/internal/state/journal"

const (
	indexesRule = "nested-sitemaps"
	mostIndexes = 30
)

// nestedIndexesRule stops a site whose sitemap indexes list only more of themselves.
type nestedIndexesRule struct{}

func (nestedIndexesRule) Observe(page *Observation) (reopened []string) {
	v := page.Visit
	switch {
	case v.Purpose != journal.Sitemap || len(v.Links) == 0:
	case IsBarren(v):
		page.row.DeepIndexes++
	case v.Chain >= deepIndex:
		if page.row.DeepIndexes >= mostIndexes {
			reopened = []string{indexesRule}
		}
		page.row.DeepIndexes = 0
	}
	return reopened
}

func (nestedIndexesRule) Judge(c Candidate) Match {
	if c.IsSitemap && c.IsSuspect && c.row.DeepIndexes >= mostIndexes {
		return Match{Verdict: Stop, Rule: indexesRule, Pattern: indexesRule, Patterns: []string{indexesRule}}
	}
	return Match{}
}
