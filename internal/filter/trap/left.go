package trap

import (
	"math"

	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/parser"
)

// PagesLeft returns how many more pages u's site may have under its present budget.
func (g *Guard) PagesLeft(u parser.URL) int64 {
	name := g.siteNames.Of(u.Host())
	if !g.config.Enabled || g.config.SiteBudget == 0 || g.allowed.covers(u, name, pattern.WholeSite) {
		return math.MaxInt64
	}
	s := g.sites.Get(name)
	return max(g.budget(name, s)-s.Pages, 0)
}
