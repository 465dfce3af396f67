package order

import (
	"github.com/sidecrawl/sidecrawl/frontier"
)

// depthFirst takes the URLs furthest from the seeds first.
type depthFirst struct{ plain }

func (depthFirst) Band(_ uint64, label frontier.Label) uint8 {
	return 2*(hopBands-1-min(label.Hop, hopBands-1)) + listedLast(label)
}
