package fetcher

import (
	"context"
	"io"
	"math/bits"
	"net"
	"slices"
	"sync"
	"time"
)

// Any number of responses may grow to smallResponse bytes, but only largeResponses
// of them beyond it. So memory is bounded by the body limit times a constant, not
// times the number of connections.
const (
	smallResponse  = 512 << 10
	largeResponses = 32
)

// The sizes of buffer that are kept for reuse are powers of two, from 1<<leastBits up to 1<<mostBits.
const leastBits, mostBits = 15, 20

// memory lends out response buffers.
type memory struct {
	buffers [mostBits - leastBits + 1]sync.Pool
	large   chan struct{}
}

func newMemory() *memory {
	return &memory{large: make(chan struct{}, largeResponses)}
}

func (m *memory) take(size int) *[]byte {
	sizeBits := max(bits.Len(uint(size-1)), leastBits)
	if sizeBits > mostBits {
		return new(make([]byte, size))
	}
	if buffer, ok := m.buffers[sizeBits-leastBits].Get().(*[]byte); ok {
		return buffer
	}
	return new(make([]byte, 1<<sizeBits))
}

func (m *memory) giveBack(buffer *[]byte) {
	if buffer != nil && len(*buffer) <= 1<<mostBits {
		m.buffers[bits.TrailingZeros(uint(len(*buffer)))-leastBits].Put(buffer)
	}
}

// lease is the memory of one response, and the reader that meters its growth.
type lease struct {
	memory   *memory
	done     <-chan struct{}
	conn     net.Conn
	deadline time.Time
	buffers  [2]*[]byte
	first    [1]byte
	firstErr error
	read     int
	isLarge  bool
}

// lease returns only once the answer has begun. So a request that waits holds no buffer,
// and the few in use stay in the processor's cache.
func (m *memory) lease(ctx context.Context, conn net.Conn, deadline time.Time) *lease {
	l := &lease{memory: m, done: ctx.Done(), conn: conn, deadline: deadline}
	_, l.firstErr = io.ReadFull(conn, l.first[:])
	return l
}

func (l *lease) Read(p []byte) (int, error) {
	if l.firstErr != nil {
		return 0, l.firstErr
	}
	if l.read == 0 {
		l.read = copy(p, l.first[:])
		return l.read, nil
	}
	if l.read >= smallResponse && !l.isLarge {
		left := time.Until(l.deadline) // the wait is ours, and not held against the server
		select {
		case l.memory.large <- struct{}{}:
			l.isLarge = true
		case <-l.done:
			return 0, context.Canceled
		}
		_ = l.conn.SetDeadline(time.Now().Add(left)) // fails once closed, which Read reports better
	}
	n, err := l.conn.Read(p)
	l.read += n
	return n, err
}

// grow is a [wire.Grow]. A response has at most two buffers: as it came, and without chunk framing.
func (l *lease) grow(buf []byte, n int) []byte {
	if n <= cap(buf)-len(buf) {
		return buf
	}
	i := slices.IndexFunc(l.buffers[:], func(held *[]byte) bool { return held == nil || cap(buf) > 0 && &(*held)[0] == &buf[:1][0] })
	grown := l.memory.take(len(buf) + max(n, len(buf)/2))
	buf = append((*grown)[:0], buf...)
	l.memory.giveBack(l.buffers[i])
	l.buffers[i] = grown
	return buf
}

func (l *lease) release() {
	if l.isLarge {
		<-l.memory.large
	}
	for _, buffer := range l.buffers {
		l.memory.giveBack(buffer)
	}
}
