package order

import (
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// random takes URLs by a hash, so that one seed gives one order.
type random struct {
	plain
	seed uint64
}

func (r random) Band(key uint64, _ frontier.Label) uint8 {
	return uint8(xxh3.HashStringSeed(store.Key(key), r.seed) % Bands)
}
