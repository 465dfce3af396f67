package shingle

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/hugepage"
)

// A bucket is chosen by a hash's top bits, and has its newest slot first. A slot is the 24 bits
// that follow the hash's top eleven; a bit that says the present page has counted it; and a count.
type bucket [4]uint32

const (
	bucketSize = 16 // bytes
	maxCount   = 1<<4 - 1
	counted    = 1 << 7
	tagMask    = ^uint32(0xff)
	firstBits  = 11
	growBits   = 3
	lastBits   = firstBits + 3*growBits // 16 MiB
)

// Memory counts, in bounded space, the pages that held each phrase. When it is full
// it forgets rare phrases first, and what it has forgotten is new again: it errs
// towards crawling. It is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	buckets []bucket
	bits    int
	added   int       // slots, of which a full memory has dropped some again
	touched []*bucket // by the present page
}

// LoadMemory reads a saved memory. If there is none, it is empty.
func LoadMemory(path string) (*Memory, error) {
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	m := &Memory{bits: firstBits}
	for m.bits < lastBits && len(saved) > bucketSize<<m.bits {
		m.bits += growBits
	}
	m.buckets = newBuckets(1 << m.bits)
	for i := range min(len(saved)/4, len(m.buckets)*len(bucket{})) {
		if slot := binary.LittleEndian.Uint32(saved[4*i:]) & (tagMask | maxCount); slot != 0 {
			m.buckets[i/len(bucket{})][i%len(bucket{})], m.added = slot, m.added+1
		}
	}
	return m, nil
}

func newBuckets(n int) []bucket {
	buckets := make([]bucket, n)
	hugepage.Advise(buckets)
	return buckets
}

// Save writes every slot to path, in order and little-endian. Pages may be judged meanwhile.
func (m *Memory) Save(path string) error {
	m.mu.Lock()
	buckets := m.buckets
	m.mu.Unlock()
	return atomicfile.Write(path, func(w io.Writer) error {
		out := make([]byte, bucketSize<<firstBits)
		for part := range slices.Chunk(buckets, 1<<firstBits) {
			m.mu.Lock()
			for i := range part {
				b := (*[bucketSize]byte)(out[i*bucketSize:])
				for j, slot := range &part[i] {
					binary.LittleEndian.PutUint32(b[4*j:], slot)
				}
			}
			m.mu.Unlock()
			if _, err := w.Write(out); err != nil {
				return err
			}
		}
		return nil
	})
}

// begin starts a page, and takes the memory for it.
func (m *Memory) begin() {
	m.mu.Lock()
	if m.bits < lastBits && m.added > len(m.buckets) {
		m.grow()
	}
}

// end ends a page.
func (m *Memory) end() {
	for _, b := range m.touched {
		b[0] &^= counted
		b[1] &^= counted
		b[2] &^= counted
		b[3] &^= counted
	}
	m.touched = m.touched[:0]
	m.mu.Unlock()
}

// prefetch brings the buckets of some phrases into the processor's cache. Its reads
// depend on nothing, so they wait for memory together, where those of see wait in turn.
func (m *Memory) prefetch(site uint64, phrases []phrase) {
	var sum uint32
	buckets, shift := m.buckets, uint(64-m.bits)%64
	for i := range phrases {
		sum += buckets[(site^phrases[i].hash)*prime>>shift][0]
	}
	runtime.KeepAlive(sum)
}

// see counts a hash for the present page, and returns how many earlier pages had it.
func (m *Memory) see(hash uint64) int {
	earlier, _ := m.count(hash)
	return earlier
}

// count is see, and also reports whether the present page has had the hash already.
func (m *Memory) count(hash uint64) (earlier int, isRepeat bool) {
	hash *= prime
	b := &m.buckets[hash>>(uint(64-m.bits)%64)]
	tag := uint32(hash>>(32-firstBits)) & tagMask
	for i := range b {
		slot := b[i]
		if slot&tagMask != tag {
			continue
		}
		isRepeat = slot&counted != 0
		count := slot&maxCount - uint32(bit(isRepeat))
		b[i] = counted | (slot + uint32(bit(!isRepeat)&bit(count < maxCount)))
		m.touched = append(m.touched, b)
		return int(count), isRepeat
	}
	b.push(tag | counted | 1)
	m.added++
	m.touched = append(m.touched, b)
	return 0, false
}

// push puts a slot in place of the oldest, if that was seen only once. Otherwise it wears
// the oldest down and makes it the newest, so that old templates fade.
func (b *bucket) push(slot uint32) {
	if oldest := b[len(b)-1]; oldest&maxCount > 1 {
		slot = oldest - 1
	}
	b[0], b[1], b[2], b[3] = slot, b[0], b[1], b[2]
}

func (m *Memory) grow() {
	old := m.buckets
	m.bits += growBits
	m.buckets = newBuckets(1 << m.bits)
	for i := range old {
		for _, slot := range slices.Backward(old[i][:]) {
			if slot != 0 {
				m.buckets[i<<growBits|int(slot>>(32+firstBits-m.bits))%(1<<growBits)].push(slot)
			}
		}
	}
}
