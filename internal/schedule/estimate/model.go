package estimate

import (
	"fmt"
	"math"

	"github.com/sidecrawl/sidecrawl/config"
)

// Measured on real news and blog pages.
const (
	ownLinks   = 59 // the median
	otherHosts = 12
	pageBytes  = 36e3 // the mean, packed
)

// What the benchmark of real pages leaves on disk for each.
const (
	archivedBytes = 42.5e3
	stateBytes    = 21e3 // with the index and the graphs
)

// Assumed.
const (
	newOwnLinks   = 19 // on each page but a host's first; the rest are its menu
	newOtherHosts = 4  // likewise
	subdomains    = 2  // that a seed's domain adds
	feedItems     = 20
	usualSite     = 2000 // pages
	fullSitemap   = 50_000
	popularShare  = 0.2 // of all pages link to some new page of the most popular host
	webHosts      = 1e8
	webPages      = 1e10

	responseTime   = 0.35 // seconds
	crawlDelay     = 10
	slowShare      = 0.04 // of hosts ask for that
	silentShare    = 0.01 // of hosts never answer
	pagesPerSecond = 1000 // that one machine and its line take

	// seedSiteFactor is how many times traps.site_budget a seed's site gets at least.
	seedSiteFactor = 20
	// farthest is the hop beyond which the model finds no new hosts.
	farthest = 8
)

// ring is the hosts that are first met at one hop.
type ring struct {
	hosts float64
	pages float64 // within reach, on each
	start float64 // when the first of those arrives, in seconds
	turn  float64 // the seconds from each to the next
}

type model struct {
	config        *config.Config
	readsSitemaps bool
	rings         []ring
	largest       float64 // the pages within reach on the largest host
	busyHosts     float64 // hosts with more than a page or two within reach

	measured       float64 // the seconds that the slowest seed's host takes; 0 if none was measured
	hasMeasuredAll bool    // no other host can be the largest
}

func newModel(c *config.Config, seeds float64) *model {
	hops := c.Scope.MaxHops
	m := &model{config: c, readsSitemaps: c.Discovery.Sitemaps && hops > 0}
	hosts := seeds
	for hop := 0; hop <= min(hops, farthest) && hosts > 0; hop++ {
		start := float64(hop+1) * (m.turn(0) + responseTime) // robots.txt, a delay and a page
		m.rings = append(m.rings, ring{hosts: hosts, pages: m.capped(m.usualReach(hops - hop)), start: start, turn: m.turn(0)})
		if hop < hops {
			m.busyHosts += hosts
		}
		hosts = m.hostsAfter(hop, seeds)
	}

	m.largest = m.linked(hops)
	if m.readsSitemaps {
		m.largest = max(m.largest, fullSitemap*seeds)
	}
	if c.Scope.Within == "anywhere" && hops > 0 {
		m.largest += popularShare * seeds * m.linked(hops-1)
	}
	m.largest = m.capped(min(m.largest, webPages))
	return m
}

// hostsAfter returns how many hosts are first met at the hop after this one.
func (m *model) hostsAfter(hop int, seeds float64) float64 {
	switch within := m.config.Scope.Within; {
	case within == "anywhere":
		hosts := m.rings[hop].hosts * otherHosts
		if hop > 0 {
			hosts += m.rings[hop-1].hosts * ownLinks * newOtherHosts
		}
		return min(hosts, webHosts)
	case within == "seed-domains" && hop == 0:
		return seeds * subdomains
	}
	return 0
}

// linked returns the pages of an endless host within so many hops of its home page.
func (m *model) linked(hops int) float64 {
	if hops == 0 {
		return 1
	}
	first := float64(ownLinks)
	if m.config.Discovery.Feeds {
		first += feedItems
	}
	return min(first*math.Pow(newOwnLinks, float64(hops-1)), webPages)
}

func (m *model) usualReach(hops int) float64 {
	if m.readsSitemaps && hops > 0 {
		return usualSite
	}
	return min(m.linked(hops), usualSite)
}

// capped applies the budgets of a host and of its site.
func (m *model) capped(pages float64) float64 {
	if traps := m.config.Traps; traps.Enabled && traps.SiteBudget > 0 {
		pages = min(pages, seedSiteFactor*float64(traps.SiteBudget))
	}
	return limit(pages, m.config.Scope.MaxPagesPerHost)
}

// turn returns the seconds from one request to the next, at a host that asks for a delay.
func (m *model) turn(asked float64) float64 {
	p := &m.config.Politeness
	return responseTime + max(p.HostDelay.Seconds(), p.IPDelay.Seconds(), p.LatencyFactor*responseTime, asked)
}

// rate returns the most pages a second that the machine takes, and what sets that.
func (m *model) rate() (pages float64, limitedBy string) {
	if byConnections := float64(m.config.Network.Connections) / responseTime; byConnections < pagesPerSecond {
		return byConnections, "network.connections"
	}
	return pagesPerSecond, "the machine and its line"
}

// whole returns the size and duration of the crawl if no budget ends it.
func (m *model) whole() (pages, seconds float64, limitedBy string) {
	hosts := 0.0
	for _, r := range m.rings {
		pages += r.hosts * r.pages
		hosts += r.hosts
	}
	pages = min(max(pages, m.largest), webPages)

	slowest := m.turn(0) + chanceOfAny(slowShare, m.busyHosts)*(m.turn(crawlDelay)-m.turn(0))
	seconds = max(m.measured, (m.largest+1)*slowest)
	if m.hasMeasuredAll {
		seconds = m.measured
	}
	limitedBy = fmt.Sprintf("the delays on the largest host, of some %.0f pages", m.largest)
	if rate, cause := m.rate(); pages/rate > seconds {
		seconds, limitedBy = pages/rate, cause
	}
	if waited := m.givingUp(); waited > seconds && chanceOfAny(silentShare, hosts) > 0.5 {
		seconds, limitedBy = waited, "hosts that do not answer"
	}
	return pages, seconds, limitedBy
}

// givingUp returns the seconds spent on a host that never answers: it is tried over https
// and http, and left alone between tries for about as long again.
func (m *model) givingUp() float64 {
	network := &m.config.Network
	return 2 * 2 * float64(network.Retries+1) * network.Timeout.Seconds()
}

// pagesBy returns the pages fetched in the first so many seconds.
func (m *model) pagesBy(seconds float64) float64 {
	turns := func(r ring) float64 { return max(0, math.Floor((seconds-r.start)/r.turn)+1) }
	pages := 0.0
	for _, r := range m.rings {
		pages += r.hosts * min(r.pages, turns(r))
	}
	seeds := m.rings[0]
	pages += max(0, min(m.largest, turns(seeds))-seeds.pages)
	rate, _ := m.rate()
	return min(pages, rate*seconds)
}

// timeFor returns how long it takes to spend a budget of pages, the last of which are
// promised to hosts that may be slow to take them.
func (m *model) timeFor(pages float64) float64 {
	const century = 100 * 365 * 86400
	seconds := responseTime
	for m.pagesBy(seconds) < pages && seconds < century {
		seconds *= 1.05
	}
	hosts := 0.0
	for _, r := range m.rings {
		if r.start <= seconds {
			hosts += r.hosts
		}
	}
	return seconds + chanceOfAny(silentShare, min(hosts, pages))*m.config.Network.Timeout.Seconds()
}

func chanceOfAny(share, hosts float64) float64 { return 1 - math.Pow(1-share, hosts) }
