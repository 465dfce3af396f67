package ledger

import (
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// The bands of the queue for first visits. An order's own lie from firstBand on.
const (
	urgentBand = 0 // robots.txt redirects, and what an operator has boosted
	assetBand  = 1
	firstBand  = 2
	// LastUrgentBand is the last that goes before every order's.
	LastUrgentBand = firstBand - 1
	// ListingBand is the first of a few for sitemaps and feeds. They lie behind every order's
	// pages, so that one is read only when its host has run short.
	ListingBand  = 203
	listingBands = 7
	// DemotedBand stands for the whole of a mirror.
	DemotedBand = 250
	restingBand = 255 // URLs that wait for another try after failures
)

// queue is the frontier under the crawl's order.
type queue struct {
	*frontier.Frontier
	order order.Order
	woken []string // hosts that have new or more urgent work; one may be there twice
}

func (q *queue) wake(hosts ...string) { q.woken = append(q.woken, hosts...) }

// band places a waiting URL: lower goes first, within its host and between hosts.
func (q *queue) band(key uint64, label frontier.Label) uint8 {
	switch {
	case label.Boosted:
		return urgentBand
	case label.Hop == AssetHop:
		return assetBand
	}
	return firstBand + q.order.Band(key, label)
}

// place is band, but for sitemaps and feeds. Those in an index go before further indexes.
func (q *queue) place(item frontier.Item, label frontier.Label) uint8 {
	band, found := q.band(item.Key, label), unpackProvenance(item.Provenance)
	if band < firstBand || !isListing(found.Purpose) {
		return band
	}
	return ListingBand + listingBands - 1 - min(found.Chain, listingBands-1)
}

func isListing(purpose journal.Purpose) bool {
	return purpose == journal.Sitemap || purpose == journal.Feed
}

// push queues a URL in the band that it earns.
func (q *queue) push(item frontier.Item, label frontier.Label, source int64) {
	item.Band = q.place(item, label)
	if q.Push(item, label, uint64(source)) {
		q.wake(item.URL.Host())
	}
}

// hurry queues a URL before all others.
func (q *queue) hurry(item frontier.Item, label frontier.Label) {
	item.Band = urgentBand
	if q.Push(item, label, 0) {
		q.wake(item.URL.Host())
	}
}

// reband is [frontier.Frontier.Reband] for a new order. The old one's priorities mean
// nothing to it, so it starts from how each URL was found and how many links it has.
func (q *queue) reband(first, most int) (next int) {
	return q.Reband(first, most, func(item frontier.Item, label frontier.Label) (band uint8, packed uint16) {
		score, link := order.ScoreOf(label), linkOf(item)
		link.Rank = order.UnrankedSeed * float64(1+score.InLinks)
		score.Priority = q.order.Rescore(order.Score{}, link)
		label.Score = score.Pack()
		if host := item.URL.Host(); len(q.woken) == 0 || q.woken[len(q.woken)-1] != host {
			q.wake(host)
		}
		return q.place(item, label), label.Score
	})
}

// linkOf returns what a queued URL still tells an order.
func linkOf(item frontier.Item) order.Link {
	from := unpackProvenance(item.Provenance)
	return order.Link{URL: item.URL, Key: item.Key, Features: from.Features, IsExample: from.IsExample}
}

func inLinksOf(label frontier.Label) int64 { return int64(order.ScoreOf(label).InLinks) }

func (p *parts) labelOf(u parser.URL) frontier.Label { return p.queue.Label(p.rules.key(u)) }
