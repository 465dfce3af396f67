package crawl

import (
	"fmt"
	"math"
)

// Estimate is a guess at a crawl's size, made from its config alone.
type Estimate struct {
	UserAgent   string `json:"user_agent"`
	Seeds       int64  `json:"seeds"`
	Pages       int64  `json:"pages"`
	Bytes       int64  `json:"archived_bytes"`
	Seconds     int64  `json:"seconds"`
	LimitedBy   string `json:"limited_by"`
	Assumptions string `json:"assumptions"`
}

// What an estimate assumes of the web. Real sites differ tenfold either way.
const (
	newOnHost    = 20  // links to new pages of its own host, on each page
	newElsewhere = 2   // and of other hosts
	hostSize     = 1e4 // pages
	webSize      = 1e9
	responseTime = 0.3 // seconds
	pageBytes    = 25e3
)

// Estimate works out how long the busiest host takes, and how long all the
// connections take, and reports the longer.
func (p *Prepared) Estimate() Estimate {
	c := &p.Config
	seeds := float64(len(p.Listed))
	if c.Seeds.CommonCrawl != nil {
		seeds += float64(c.Seeds.CommonCrawl.Top)
	}
	limit := func(value float64, budget int64) float64 {
		if budget > 0 {
			return min(value, float64(budget))
		}
		return value
	}
	within := func(branching float64) float64 { // the pages within max_hops of one seed
		return (math.Pow(branching, float64(c.Scope.MaxHops)+1) - 1) / (branching - 1)
	}
	perHost := limit(min(within(newOnHost), hostSize), c.Scope.MaxPagesPerHost)
	reachable := seeds * perHost
	if c.Scope.Within == "anywhere" {
		reachable = min(reachable+seeds*(min(within(newOnHost+newElsewhere), webSize)-min(within(newOnHost), webSize)), webSize)
		reachable = max(reachable, seeds*perHost)
	}
	pages := limit(limit(reachable, c.Scope.MaxPages), int64(math.Ceil(float64(c.Scope.MaxBytes)/pageBytes)))
	perHost = min(perHost, math.Ceil(pages/max(seeds, 1)))

	turn := responseTime + max(c.Politeness.HostDelay.Seconds(), c.Politeness.LatencyFactor*responseTime)
	seconds := (perHost + 1) * turn
	limitedBy := "the delay on each host"
	if shared := pages * responseTime / float64(c.Network.Connections); shared > seconds {
		seconds, limitedBy = shared, "network.connections"
	}
	if most := c.Scope.MaxDuration.Seconds(); most > 0 && most < seconds {
		pages = pages * most / seconds
		seconds = most
		limitedBy = "scope.max_duration"
	}
	return Estimate{
		UserAgent: p.opening.UserAgent, Seeds: int64(seeds), Pages: int64(pages), Bytes: int64(pages * pageBytes),
		Seconds: int64(math.Ceil(seconds)), LimitedBy: limitedBy,
		Assumptions: fmt.Sprintf("each page links to %d new pages on its host and %d elsewhere, takes %g s and stores as %g kB", newOnHost, newElsewhere, responseTime, pageBytes/1e3),
	}
}
