package pages

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Entries is as much of a [Page] as points into the journal, which is much quicker to read.
type Entries struct {
	URL             parser.URL `cbor:"1,keyasint"`
	Visits          []int64    `cbor:"2,keyasint"`
	Answered        int64      `cbor:"3,keyasint"`
	NearDuplicateOf int64      `cbor:"6,keyasint"`
}

// EntriesFrom yields the rows, with their keys, from one of those keys on.
func (t *Table) EntriesFrom(key string) iter.Seq2[string, Entries] {
	return store.Narrow[Entries](t.rows).From(key)
}
