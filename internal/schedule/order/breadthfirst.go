package order

import (
	"github.com/sidecrawl/sidecrawl/frontier"
)

// breadthFirst takes the URLs nearest the seeds first.
type breadthFirst struct{ plain }

func (breadthFirst) Band(_ uint64, label frontier.Label) uint8 {
	return 2*min(label.Hop, hopBands-1) + listedLast(label)
}

func (breadthFirst) HasFavourites() bool { return false }

// hopBands is how many hops an order by hops tells apart, at two bands each.
const hopBands = Bands / 2

// listedLast returns 1 for a URL that a sitemap or feed lists and no page links to, and else 0.
func listedLast(label frontier.Label) uint8 {
	if label.Hop > 0 && ScoreOf(label).InLinks == 0 {
		return 1
	}
	return 0
}
