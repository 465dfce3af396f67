package store

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/sidecrawl/sidecrawl/internal/base/hashtable"
)

const pairSize = 16 // a key and its value, little-endian

// Map holds a number under each hash. A table would scatter such keys over the file, and pay a
// page for each at every commit. So they go to a log, which is read when the first question comes.
//
// Put is for the writing goroutine alone, and any goroutine may call Get.
type Map struct {
	mu     sync.Mutex
	log    *Log
	places *hashtable.Table // one more than the index in values; nil until first needed
	values []int64
}

// NewMap returns the map stored in bucket.
func NewMap(db *DB, bucket string) *Map { return &Map{log: NewLog(db, bucket)} }

// Put sets the number under a hash.
func (m *Map) Put(hash uint64, value int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.log.Append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, pairSize), hash), uint64(value)))
	if m.places != nil {
		m.note(hash, value)
	}
}

// Get returns the number under a hash.
func (m *Map) Get(hash uint64) (value int64, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.places == nil {
		m.places = new(hashtable.Table)
		for block := range m.log.Blocks() {
			for pair := range slices.Chunk(block, pairSize) {
				m.note(binary.LittleEndian.Uint64(pair), int64(binary.LittleEndian.Uint64(pair[8:])))
			}
		}
	}
	if place := m.places.Get(hash); place != 0 {
		return m.values[place-1], true
	}
	return 0, false
}

func (m *Map) note(hash uint64, value int64) {
	m.values = append(m.values, value)
	m.places.Put(hash, uint32(len(m.values)))
}
