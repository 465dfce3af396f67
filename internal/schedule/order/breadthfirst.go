package order

import (
	"github.com/sidecrawl/sidecrawl/frontier"
)

// breadthFirst takes the URLs nearest the seeds first.
type breadthFirst struct{ plain }

func (breadthFirst) Band(_ uint64, label frontier.Label) uint8 { return min(label.Hop, Bands-1) }

func (breadthFirst) HasFavourites() bool { return false }
