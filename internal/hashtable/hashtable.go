// Package hashtable maps 64-bit hashes to 32-bit values in 15 to 19 bytes each,
// without pointers for the garbage collector to follow.
package hashtable

// Table is open addressing with linear probing, in shards that grow one at a
// time, so that growing needs neither twice the memory nor a long pause. The
// zero value is empty. The value zero means absent, and nothing is removed.
type Table struct {
	shards [256]shard
}

type shard struct {
	slots []slot
	used  int
}

type slot struct {
	low, high, value uint32
}

// Get returns the value under key, or zero.
func (t *Table) Get(key uint64) uint32 {
	s := &t.shards[key>>56]
	if len(s.slots) == 0 {
		return 0
	}
	return s.find(uint32(key), uint32(key>>32)).value
}

// Put stores a value, which must not be zero, and returns the one it replaced.
func (t *Table) Put(key uint64, value uint32) (old uint32) {
	s := &t.shards[key>>56]
	if 5*s.used >= 4*len(s.slots) {
		s.resize(len(s.slots) + len(s.slots)/4 + 16)
	}
	found := s.find(uint32(key), uint32(key>>32))
	if old = found.value; old == 0 {
		s.used++
	}
	*found = slot{uint32(key), uint32(key >> 32), value}
	return old
}

// Reserve makes room for n keys in an empty table.
func (t *Table) Reserve(n int) {
	for i := range t.shards {
		t.shards[i].resize(n/len(t.shards)*3/2 + 16)
	}
}

// find returns the slot that holds the key, or the empty one where it belongs.
func (s *shard) find(low, high uint32) *slot {
	for i := int(uint64(low) * uint64(len(s.slots)) >> 32); ; i++ {
		if i == len(s.slots) {
			i = 0
		}
		if found := &s.slots[i]; found.value == 0 || found.low == low && found.high == high {
			return found
		}
	}
}

func (s *shard) resize(size int) {
	old := s.slots
	s.slots = make([]slot, size)
	for _, moved := range old {
		if moved.value != 0 {
			*s.find(moved.low, moved.high) = moved
		}
	}
}
