package hashtable

import "runtime"

const shardBits = 5

// Table is open addressing with linear probing, in shards that grow one at a
// time, so that growing needs neither twice the memory nor a long pause. The
// zero value is empty. The value zero means absent, and nothing is removed.
type Table struct {
	shards [1 << shardBits]shard
}

type shard struct {
	slots  []slot
	memory *memory // which slots must not outlive
	used   int
}

type slot struct {
	low, high, value uint32
}

// Get returns the value under key, or zero.
func (t *Table) Get(key uint64) uint32 {
	s, low, high := t.split(key)
	if len(s.slots) == 0 {
		return 0
	}
	value := s.find(low, high).value
	runtime.KeepAlive(s)
	return value
}

// Put stores a value, which must not be zero, and returns the one it replaced.
func (t *Table) Put(key uint64, value uint32) (old uint32) {
	s, low, high := t.split(key)
	if 5*s.used >= 4*len(s.slots) {
		s.resize(len(s.slots) + len(s.slots)/4 + 16)
	}
	found := s.find(low, high)
	old = found.value
	if old == 0 {
		s.used++
	}
	*found = slot{low, high, value}
	runtime.KeepAlive(s)
	return old
}

// Prefetch brings the slots of a few dozen keys into the processor's cache. Its reads
// depend on nothing, so they wait for memory together, where Gets and Puts wait in turn.
func (t *Table) Prefetch(keys []uint64) {
	var sum uint32
	for _, key := range keys {
		if s, low, _ := t.split(key); len(s.slots) > 0 {
			sum += s.slots[s.home(low)].value
		}
	}
	runtime.KeepAlive(sum)
	runtime.KeepAlive(t)
}

// Reserve makes room for n keys.
func (t *Table) Reserve(n int) {
	for i := range t.shards {
		if s, size := &t.shards[i], n/len(t.shards)*7/5+16; size > len(s.slots) {
			s.resize(size)
		}
	}
}

// split stirs a key, one to one, so that even counted keys spread over the table.
func (t *Table) split(key uint64) (s *shard, low, high uint32) {
	key = (key ^ key>>32) * 0x9e3779b97f4a7c15
	return &t.shards[key>>(64-shardBits)], uint32(key), uint32(key >> 32)
}

// home keeps slots nearly in the order of low, so a resize reads and writes in sequence.
func (s *shard) home(low uint32) int { return int(uint64(low) * uint64(len(s.slots)) >> 32) }

// find returns the slot that holds the key, or the empty one where it belongs.
func (s *shard) find(low, high uint32) *slot {
	for i := s.home(low); ; i++ {
		if i == len(s.slots) {
			i = 0
		}
		if found := &s.slots[i]; found.value == 0 || found.low == low && found.high == high {
			return found
		}
	}
}

func (s *shard) resize(size int) {
	old := *s
	s.slots, s.memory = allocate(size)
	for _, moved := range old.slots {
		if moved.value != 0 {
			*s.find(moved.low, moved.high) = moved
		}
	}
	old.memory.free()
}

// Update replaces every value by what change makes of it, which must not be zero.
func (t *Table) Update(change func(value uint32) uint32) {
	for i := range t.shards {
		s := &t.shards[i]
		for j := range s.slots {
			if s.slots[j].value != 0 {
				s.slots[j].value = change(s.slots[j].value)
			}
		}
		runtime.KeepAlive(s)
	}
}
