// Package estimate forecasts a crawl from its config, by a model of the web and, if they
// have been measured, its seeds' sites.
//
// Hosts are served side by side, each at the pace of its delay. So a crawl lasts until a
// budget is spent or else until its slowest large host is done, however small the rest are.
package estimate

import (
	"fmt"
	"math"

	"github.com/sidecrawl/sidecrawl/config"
)

// Estimate is a forecast of a crawl's size and duration.
type Estimate struct {
	Seeds       int64  `json:"seeds"`
	Pages       int64  `json:"pages"`
	Bytes       int64  `json:"archived_bytes"`
	Disk        int64  `json:"disk_bytes"`
	Seconds     int64  `json:"seconds"`
	Shortest    int64  `json:"seconds_low"`
	Longest     int64  `json:"seconds_high"`
	LimitedBy   string `json:"limited_by"`
	Assumptions string `json:"assumptions"`
}

// spread is the ratio of the ends of an estimate's range.
const spread = 10

// Of returns the forecast for a valid config with so many seeds. If sites are given,
// they are those of all the seeds.
func Of(c *config.Config, seeds int64, sites ...Site) Estimate {
	m := newModel(c, float64(max(seeds, 1)))
	m.useSites(sites)
	pages, seconds, limitedBy := m.whole()
	if budget, key := m.pageBudget(); budget < pages {
		pages = budget
		seconds = min(seconds, m.timeFor(budget))
		limitedBy = key
	}

	shortest := math.Ceil(seconds / math.Sqrt(spread))
	longest := shortest * spread
	if most := c.Scope.MaxDuration.Seconds(); most > 0 {
		shortest = min(shortest, math.Ceil(0.9*most))
		longest = min(longest, most+c.Network.Timeout.Seconds(), shortest*spread) // requests in flight may finish
		if most < seconds {
			pages = min(pages, m.pagesBy(most))
			seconds = most
			limitedBy = "scope.max_duration"
		}
	}
	return Estimate{
		Seeds: seeds, Pages: int64(pages), Bytes: int64(pages * archivedBytes), Disk: int64(pages * (archivedBytes + stateBytes)),
		Seconds: int64(math.Ceil(seconds)), Shortest: int64(shortest), Longest: int64(longest),
		LimitedBy: limitedBy, Assumptions: m.assumptions(),
	}
}

// pageBudget returns the pages that the tighter of the two budgets on size allows, and its key.
func (m *model) pageBudget() (pages float64, key string) {
	byCount := limit(math.Inf(1), m.config.Scope.MaxPages)
	bySize := math.Ceil(limit(math.Inf(1), int64(m.config.Scope.MaxBytes)) / pageBytes)
	if bySize < byCount {
		return bySize, "scope.max_bytes"
	}
	return byCount, "scope.max_pages"
}

func (m *model) assumptions() string {
	text := fmt.Sprintf("pages of %g kB with %d links on their host and links to %d others; a few hosts that are dead, slow or ask for %d s between requests",
		pageBytes/1e3, ownLinks, otherHosts, crawlDelay)
	switch {
	case m.measured > 0:
		return "the seeds' sitemaps, links and delays as measured; elsewhere, " + text
	case m.readsSitemaps:
		return text + fmt.Sprintf("; a sitemap of %d URLs among the seeds. Small sites end sooner: --probe measures up to 20", fullSitemap)
	}
	return text
}

// limit applies a budget, where 0 is none.
func limit(value float64, budget int64) float64 {
	if budget > 0 {
		return min(value, float64(budget))
	}
	return value
}
