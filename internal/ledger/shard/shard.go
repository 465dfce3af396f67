// Package shard cuts the web into the parts that a cluster's workers own, and deals
// them out. Both are pure functions, so every worker comes to the same answer.
package shard

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Map gives each site its shard. The shards come in equal blocks: one for the sites
// that no region claims, then one for each region, by name.
type Map struct {
	blockSize int
	regions   []string       // by block
	blocks    map[string]int // by suffix
}

// NewMap returns the map of a valid config.
func NewMap(c *config.Cluster) *Map {
	m := &Map{blockSize: c.Shards, regions: append([]string{""}, slices.Sorted(maps.Keys(c.Regions))...), blocks: map[string]int{}}
	for block, region := range m.regions {
		for _, suffix := range c.Regions[region] {
			m.blocks[suffix] = block
		}
	}
	return m
}

// Len returns the number of shards.
func (m *Map) Len() int { return m.blockSize * len(m.regions) }

// Of returns a site's shard, in the region that has its longest suffix.
func (m *Map) Of(site string) journal.ShardID {
	block := 0
	for suffix := site; suffix != "" && block == 0; _, suffix, _ = strings.Cut(suffix, ".") {
		block = m.blocks[suffix]
	}
	return journal.ShardID(block*m.blockSize + int(xxh3.HashString(site)%uint64(m.blockSize)))
}

// Worker is one that shards can be dealt to.
type Worker struct{ Name, Region string }

// Deal returns the name of each shard's worker. A region's shards go to its own workers
// or, if it has none, to all. Each shard goes to the worker that it hashes best with
// among those that still have room, so loads are even and a new worker moves few shards.
func (m *Map) Deal(workers []Worker) []string {
	owners := make([]string, m.Len())
	if len(workers) == 0 {
		return owners
	}
	for block, region := range m.regions {
		takers := slices.DeleteFunc(slices.Clone(workers), func(w Worker) bool { return w.Region != region })
		if region == "" || len(takers) == 0 {
			takers = slices.Clone(workers)
		}
		loads := map[string]int{}
		least := m.blockSize / len(takers)
		spare := m.blockSize % len(takers)
		for id := block * m.blockSize; id < (block+1)*m.blockSize; id++ {
			takers = slices.DeleteFunc(takers, func(w Worker) bool { return loads[w.Name] >= least+min(spare, 1) })
			owners[id] = slices.MaxFunc(takers, func(a, b Worker) int {
				return cmp.Compare(xxh3.HashStringSeed(a.Name, uint64(id)), xxh3.HashStringSeed(b.Name, uint64(id)))
			}).Name
			loads[owners[id]]++
			if loads[owners[id]] > least {
				spare--
			}
		}
	}
	return owners
}
