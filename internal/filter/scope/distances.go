package scope

import (
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Distances keeps, for the URLs that scope.outside_hops lets in, the fewest links that lead to
// each from a page within the scope. It stays empty, and costs nothing, without that key.
type Distances struct{ byKey *store.Map }

// NewDistances returns the distances in db.
func NewDistances(db *store.DB) Distances { return Distances{store.NewMap(db, "outside")} }

// Of returns the distance of the URL under key, or 0 if it has none.
func (d Distances) Of(key uint64) uint8 {
	hops, _ := d.byKey.Get(key)
	return uint8(hops)
}

// Note keeps a distance if it is the URL's least, and reports whether it replaces a greater one.
func (d Distances) Note(key uint64, hops uint8) (isCloser bool) {
	old := d.Of(key)
	if old == 0 || hops < old {
		d.byKey.Put(key, int64(hops))
	}
	return hops < old
}
