package store

import (
	"encoding/binary"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
)

// Set is a set of hashes that is often added to and seldom asked. Adding only appends to
// a log, which is read when the first question comes. It is for the writing goroutine alone.
type Set struct {
	log   *Log
	table *hashtable.Table // nil until first needed
}

// NewSet returns the set stored in bucket.
func NewSet(db *DB, bucket string) *Set { return &Set{log: NewLog(db, bucket)} }

// Add adds a hash.
func (s *Set) Add(hash uint64) {
	if s.table == nil || s.table.Put(hash, 1) == 0 {
		s.log.Append(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), hash))
	}
}

// Has reports whether a hash has been added.
func (s *Set) Has(hash uint64) bool {
	if s.table == nil {
		s.table = new(hashtable.Table)
		for block := range s.log.Blocks() {
			for record := range slices.Chunk(block, 8) {
				s.table.Put(binary.LittleEndian.Uint64(record), 1)
			}
		}
	}
	return s.table.Get(hash) != 0
}
