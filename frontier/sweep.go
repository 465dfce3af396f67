package frontier

import (
	"maps"
	"net/netip"
	"time"
)

const sweepEvery, idleSweeps = 2 * time.Minute, 3

// sweep forgets the hosts and addresses of which nothing is known that still matters.
func (g *Gate) sweep(now time.Time) {
	g.sweptAt = now
	inUse := map[*gateAddr]bool{}
	g.hosts = without(g.hosts, func(_ string, h *gateHost) bool {
		if h.in == nil && !h.hasTurn {
			h.idleFor = min(h.idleFor+1, idleSweeps)
		}
		if h.idleFor == idleSweeps && !now.Before(h.expires) {
			return true
		}
		inUse[h.addr] = true
		return false
	})
	g.addrs = without(g.addrs, func(_ netip.Addr, a *gateAddr) bool { return !inUse[a] && !now.Before(a.notBefore) })
}

// without deletes entries. It moves the rest to a new map if they are few, since a map never shrinks.
func without[K comparable, V any](m map[K]V, isUnwanted func(K, V) bool) map[K]V {
	before := len(m)
	maps.DeleteFunc(m, isUnwanted)
	if len(m) < before/2 {
		return maps.Collect(maps.All(m))
	}
	return m
}
