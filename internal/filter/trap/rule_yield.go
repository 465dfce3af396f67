package trap

import (
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	deepIndex  = 2  // a sitemap index under so many others is barren
	probeEvery = 50 // fertile pages
)

// IsBarren reports whether a visit showed its site nothing new, which makes suspects of its links.
func IsBarren(v *journal.Visit) bool { return v.IsBarren || isDeepIndex(v) }

func isDeepIndex(v *journal.Visit) bool {
	return isListing(v) && v.Chain >= deepIndex && !listsPages(v)
}

func isFertile(v *journal.Visit) bool { return !IsBarren(v) && (v.Text != 0 || listsPages(v)) }

func isListing(v *journal.Visit) bool {
	return v.Purpose == journal.Sitemap || v.Purpose == journal.Feed
}

func listsPages(v *journal.Visit) bool {
	return isListing(v) && slices.ContainsFunc(v.Links, func(link parser.Link) bool { return link.Kind == parser.Listed })
}

// yieldRule stops the patterns whose pages show nothing new, by each site's [Yield].
type yieldRule struct{}

func (yieldRule) Observe(page *Observation) {
	yield := &page.row.Yield
	switch {
	case isDeepIndex(page.Visit):
		yield.Barren(Patterns(page.URL), page.IsSuspect, nil)
	case page.Visit.IsBarren:
		yield.Barren(Patterns(page.URL), page.IsSuspect, linkedPatterns(page))
	case len(*yield) > 0 && isFertile(page.Visit):
		yield.Fertile(Patterns(page.URL), page.IsSuspect)
		if page.row.Pages%probeEvery == 0 {
			yield.Probe()
		}
	}
}

func (yieldRule) Judge(c Candidate) Match {
	if !c.row.Yield.IsWary() {
		return Match{}
	}
	m := Match{Rule: "yield", Patterns: Patterns(c.URL)}
	m.Verdict, m.Pattern = c.row.Yield.Judge(m.Patterns, c.IsSuspect)
	return m
}

// linkedPatterns returns the patterns of the new URLs of its own site that a page leads to.
func linkedPatterns(page *Observation) map[string]bool {
	var sites scope.Sites
	linked := map[string]bool{}
	for u := range page.NewLinks {
		if sites.Of(u.Host()) == page.Site {
			for _, pattern := range Patterns(u) {
				linked[pattern] = true
			}
		}
	}
	return linked
}
