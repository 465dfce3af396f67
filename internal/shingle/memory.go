package shingle

import (
	"encoding/binary"
	"errors"
	"os"
	"runtime"
	"sync"

	"github.com/sidecrawl/sidecrawl/internal/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/hugepage"
)

// A slot is 40 bits of a hash, 16 that tell which page last counted it, and a count.
// A bucket is one cache line of them, and is chosen by the hash's top bits.
type bucket [8]uint64

const (
	tagMask   = ^uint64(1<<24 - 1)
	pageMask  = uint64(0xffff) << 8
	maxCount  = 15
	firstBits = 10
	growBits  = 3
	lastBits  = firstBits + 3*growBits // 32 MiB
)

// Memory counts, in bounded space, the pages that held each phrase. When it is full
// it forgets rare phrases first, and what it has forgotten is new again: it errs
// towards crawling. It is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	buckets []bucket
	bits    int
	used    int
	page    uint64
}

// LoadMemory reads a saved memory. If there is none, it is empty.
func LoadMemory(path string) (*Memory, error) {
	m := &Memory{buckets: make([]bucket, 1<<firstBits), bits: firstBits}
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for m.bits < lastBits && len(saved)/8 > 4*len(m.buckets) {
		m.grow()
	}
	for ; len(saved) >= 8; saved = saved[8:] {
		m.insert(binary.LittleEndian.Uint64(saved) &^ pageMask)
	}
	return m, nil
}

// Save writes the slots in use to path, eight bytes each.
func (m *Memory) Save(path string) error {
	m.mu.Lock()
	slots := make([]byte, 0, 8*m.used)
	for i := range m.buckets {
		for _, slot := range m.buckets[i] {
			if slot != 0 {
				slots = binary.LittleEndian.AppendUint64(slots, slot)
			}
		}
	}
	m.mu.Unlock()
	return atomicfile.WriteBytes(path, slots)
}

// begin starts a page.
func (m *Memory) begin() {
	if m.page = (m.page + 1<<8) & pageMask; m.page == 0 {
		m.page = 1 << 8 // zero is that of loaded slots
	}
	if m.bits < lastBits && m.used > 4*len(m.buckets) {
		m.grow()
	}
}

// prefetch brings the buckets of a page's phrases into the processor's cache. Its reads
// depend on nothing, so they wait for memory together, where those of see wait in turn.
func (m *Memory) prefetch(site uint64, phrases []phrase) {
	var sum uint64
	for i := range phrases {
		sum += m.buckets[mix(site^phrases[i].hash)>>(64-m.bits)][0]
	}
	runtime.KeepAlive(sum)
}

// see counts a hash for the present page, and returns how many earlier pages had it.
func (m *Memory) see(hash uint64) int {
	tag := mix(hash) & tagMask
	b := &m.buckets[tag>>(64-m.bits)]
	for i, slot := range b {
		if slot&tagMask == tag {
			count := slot & 0xff
			if slot&pageMask == m.page {
				return int(count) - 1
			}
			b[i] = tag | m.page | min(count+1, maxCount)
			return int(count)
		}
	}
	m.insert(tag | m.page | 1)
	return 0
}

// insert takes an empty slot or one seen only once. Failing that it wears a slot
// down, so that old templates fade.
func (m *Memory) insert(slot uint64) {
	b := &m.buckets[slot>>(64-m.bits)]
	for i := range b {
		if b[i] == 0 {
			b[i], m.used = slot, m.used+1
			return
		}
	}
	if victim := &b[slot>>24&7]; *victim&0xff > 1 {
		*victim--
	} else {
		*victim = slot
	}
}

func (m *Memory) grow() {
	old := m.buckets
	m.buckets, m.bits, m.used = make([]bucket, len(old)<<growBits), m.bits+growBits, 0
	hugepage.Advise(m.buckets)
	for i := range old {
		for _, slot := range old[i] {
			if slot != 0 {
				m.insert(slot)
			}
		}
	}
}
