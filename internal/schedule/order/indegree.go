package order

import (
	"github.com/sidecrawl/sidecrawl/frontier"
)

// inDegree takes the URLs with the most links to them first.
type inDegree struct{ plain }

func (inDegree) Band(_ uint64, label frontier.Label) uint8 {
	if label.Hop == 0 { // nothing has had the chance to link to a seed
		return 0
	}
	return uint8(maxInLinks - ScoreOf(label).InLinks)
}

func (inDegree) CountsLinks() bool { return true }
