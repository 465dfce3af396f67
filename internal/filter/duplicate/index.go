// Package duplicate finds the pages that repeat earlier ones, exactly or nearly, and
// the hosts that mirror others.
package duplicate

import (
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// Index is the digests and sketches of a crawl's pages, and the evidence on its mirrors.
type Index struct {
	visitAt   journal.VisitAt
	originals *store.Map // by payload digest: the entry of the visit that stored it
	sketches  *shingle.Index
	mirrors   *store.Cache[Mirror]
}

// NewIndex returns the index in db.
func NewIndex(db *store.DB, visitAt journal.VisitAt) *Index {
	return &Index{
		visitAt:   visitAt,
		originals: store.NewMap(db, "originals"),
		sketches:  shingle.NewIndex(db),
		mirrors:   store.NewCache[Mirror](db, "mirrors", 1000),
	}
}

// MayShare reports whether a visit's payload may stand for an equal one, or be stood
// for: it is whole, successful and not empty. Each robots.txt is stored in full, so
// that an audit needs only the records of its own host.
func MayShare(v *journal.Visit) bool {
	const emptyDigest = "3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"
	return v.Status == 200 && v.Truncated == "" && v.Purpose != journal.Robots && v.Digest != emptyDigest
}

// NoteStored lets later visits refer to the payload of the visit at offset, if it stored one.
func (x *Index) NoteStored(v *journal.Visit, offset int64) {
	if MayShare(v) && v.Original == nil && v.Stored.ResponseID != "" {
		x.originals.Put(xxh3.HashString(v.Digest), offset)
	}
}

// Original returns the stored response that has a visit's payload, or nil. Any goroutine may call it.
func (x *Index) Original(v *journal.Visit) *journal.Original {
	if !MayShare(v) {
		return nil
	}
	offset, ok := x.originals.Get(xxh3.HashString(v.Digest))
	if !ok {
		return nil
	}
	// pywb puts a revisit's header before the original's stored bytes, and would serve
	// the chunk framing of those as text unless that header announces it.
	earlier := x.visitAt(offset)
	if earlier.Digest != v.Digest || earlier.IsChunked && !v.IsChunked {
		return nil
	}
	return earlier.AsOriginal(offset)
}

// Finding is what a page's first answer turned out to be.
type Finding struct {
	Marks  []shingle.Mark // by entries: the page's own, and those of earlier pages that change with it
	Mirror *Mirror        // set if the page completed the evidence on two hosts
}

// Add compares the first answer at offset with all before it. sizeOf tells of a host.
func (x *Index) Add(v *journal.Visit, offset int64, sizeOf func(host string) HostSize) (f Finding) {
	var earlier int64
	if v.Original != nil {
		earlier = v.Original.Entry
	} else {
		f.Marks = x.sketches.Add(v.Sketch, offset)
	}
	if last := len(f.Marks) - 1; last >= 0 && f.Marks[last].Page == offset {
		earlier = f.Marks[last].Original
	}
	if earlier != 0 && v.Text != 0 {
		f.Mirror = x.compareHosts(x.visitAt(earlier), v, sizeOf)
	}
	return f
}

// Settle is [shingle.Index.Settle].
func (x *Index) Settle() []shingle.Mark { return x.sketches.Settle() }
