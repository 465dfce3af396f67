package ledger

import (
	"github.com/sidecrawl/sidecrawl/parser"
)

// outsideAfter returns how far outside the scope a link on from leads, if its target lies
// outside at all. It returns 0 if scope.outside_hops does not reach so far.
func (r *rules) outsideAfter(from parser.URL, kind parser.Kind) uint8 {
	if r.Scope.OutsideHops == 0 {
		return 0
	}
	if r.scope().IsWithin(from) {
		return 1
	}
	hops := r.distances.Of(r.key(from))
	if hops != 0 && kind != parser.Redirect {
		hops++
	}
	if int(hops) > r.Scope.OutsideHops {
		return 0
	}
	return hops
}

// noteOutside keeps the distance of an offered page that lies outside the scope, and reports
// whether it has come closer.
func (r *rules) noteOutside(o *offer) bool {
	if o.Outside == 0 || o.Hop == AssetHop || r.scope().IsWithin(o.URL) {
		return false
	}
	return r.distances.Note(r.key(o.URL), o.Outside)
}

// isNeighbour reports whether scope.outside_hops lets u in.
func (r *rules) isNeighbour(u parser.URL) bool {
	if r.Scope.OutsideHops == 0 {
		return false
	}
	hops := r.distances.Of(r.key(u))
	return hops != 0 && int(hops) <= r.Scope.OutsideHops && !r.scope().IsWithin(u)
}
