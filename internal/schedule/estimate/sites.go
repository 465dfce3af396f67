package estimate

import (
	"math"
	"time"
)

// Site is what has been measured of a seed's host.
type Site struct {
	Links         int   // on the seed, to other pages of the host
	Listed        int64 // pages, in its sitemaps
	IsListedKnown bool
	Turn          time.Duration // from one request to the next
}

// useSites puts what is known of the seeds' hosts in the place of what was assumed.
func (m *model) useSites(sites []Site) {
	if len(sites) == 0 {
		return
	}
	var largest, all, rate float64
	for _, site := range sites {
		pages, turn := m.capped(m.reach(site)), max(site.Turn.Seconds(), 1.0/pagesPerSecond)
		m.measured = max(m.measured, (pages+1)*turn)
		largest = max(largest, pages)
		all += pages
		rate += pages / turn
	}
	m.rings[0].pages = all / float64(len(sites))
	m.rings[0].turn = all / rate

	// Beyond the seeds' hosts the model stands, if the crawl goes past other hosts' first pages.
	m.busyHosts -= min(m.busyHosts, m.rings[0].hosts)
	if m.busyHosts > 0 && m.config.Scope.Within == "anywhere" {
		m.largest = max(m.largest, largest)
	} else {
		m.largest = largest
		m.hasMeasuredAll = true
	}
}

// reach returns the pages of a site that lie within max_hops. Without a sitemap only its
// first hop is known, and a site with few links is taken to be a small one.
func (m *model) reach(site Site) float64 {
	hops, linked := m.config.Scope.MaxHops, float64(1+site.Links)
	switch {
	case hops == 0:
		return 1
	case m.readsSitemaps && !site.IsListedKnown:
		return fullSitemap
	case m.readsSitemaps && site.Listed > 0:
		return max(linked, float64(site.Listed))
	}
	newLinks := max(1, linked*newOwnLinks/ownLinks)
	return max(linked, min(linked*math.Pow(newLinks, float64(hops-1)), usualSite))
}
