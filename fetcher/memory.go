package fetcher

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sidecrawl/sidecrawl/internal/base/ram"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// Responses share two budgets, so their memory depends neither on their number nor on their
// size. One on its way in takes from the first, and never waits for it: if it is refused, the
// rest goes to disk as it comes. It then waits for its whole size from the second, whose
// holders need no server in order to finish.
const (
	arrivingBudget = 96 << 20
	spooledBudget  = 64 << 20
)

// The sizes of buffer that an arriving response may have are powers of two, from
// 1<<leastBits up to 1<<mostBits. They are kept for reuse.
const leastBits, mostBits = 15, 21

// memory lends out response buffers.
type memory struct {
	buffers           [mostBits - leastBits + 1]sync.Pool
	arriving, spooled *semaphore.Weighted
	mostSpooled       int64
	tempDir           string
}

func newMemory(tempDir string) *memory {
	spooled := ram.Budget(spooledBudget)
	return &memory{
		arriving: semaphore.NewWeighted(ram.Budget(arrivingBudget)),
		spooled:  semaphore.NewWeighted(spooled), mostSpooled: spooled, tempDir: tempDir,
	}
}

// take returns nil if the buffer would be too large, or over the budget.
func (m *memory) take(size int) *[]byte {
	sizeBits := max(bits.Len(uint(size-1)), leastBits)
	if sizeBits > mostBits || !m.arriving.TryAcquire(1<<sizeBits) {
		return nil
	}
	if buffer, ok := m.buffers[sizeBits-leastBits].Get().(*[]byte); ok {
		return buffer
	}
	return new(make([]byte, 1<<sizeBits))
}

func (m *memory) giveBack(buffer *[]byte) {
	if buffer != nil {
		m.arriving.Release(int64(len(*buffer)))
		m.buffers[bits.TrailingZeros(uint(len(*buffer)))-leastBits].Put(buffer)
	}
}

// lease is the memory of one response.
type lease struct {
	memory   *memory
	buffers  [2]*[]byte // as it came, and without chunk framing
	reserved int64      // of the budget for spooled responses

	src       io.Reader
	first     [1]byte
	firstErr  error
	read      int  // into the first buffer
	isRefused bool // more memory
	isCut     bool // a read was denied for that reason
}

var errNoRoom = errors.New("no memory is left for responses")

// read reads one response from conn, whose deadline is given. The lease is never nil.
func (m *memory) read(ctx context.Context, conn net.Conn, deadline time.Time, limit int, wants wire.Wants) (*wire.Response, *lease, error) {
	l := &lease{memory: m, src: conn}
	// A request that waits holds no buffer, so the few in use stay in the processor's cache.
	_, l.firstErr = io.ReadFull(conn, l.first[:])
	resp, err := wire.Read(l, l.grow, limit, wants)
	if !l.isCut {
		return resp, l, err
	}

	s := newSpool(m.tempDir, conn)
	defer s.close()
	s.keep(l.received())
	l.release()
	size := s.readAhead(limit)
	left := time.Until(deadline) // the wait is ours, and not held against the server
	weight := min(2*int64(size), m.mostSpooled)
	if err := m.spooled.Acquire(ctx, weight); err != nil {
		return nil, l, err
	}
	l.reserved = weight
	_ = conn.SetDeadline(time.Now().Add(left)) // fails once closed, which Read reports better
	growOnce := func(buf []byte, n int) []byte {
		if n <= cap(buf)-len(buf) {
			return buf
		}
		return slices.Grow(buf, max(n, size+1-len(buf)))
	}
	resp, err = wire.Read(s.replay(), growOnce, limit, wants)
	return resp, l, err
}

func (l *lease) received() []byte {
	if l.read == 0 {
		return l.first[:]
	}
	return (*l.buffers[0])[:l.read]
}

func (l *lease) Read(p []byte) (n int, err error) {
	switch {
	case l.firstErr != nil:
		return 0, l.firstErr
	case l.isRefused:
		l.isCut = true
		return 0, errNoRoom
	case l.read == 0:
		n = copy(p, l.first[:])
	default:
		n, err = l.src.Read(p)
	}
	l.read += n
	return n, err
}

// grow is a [wire.Grow]. If it is refused, it leaves buf as it is, and the next read fails.
func (l *lease) grow(buf []byte, n int) []byte {
	if n <= cap(buf)-len(buf) || l.isRefused {
		return buf
	}
	grown := l.memory.take(len(buf) + max(n, len(buf)/2))
	if grown == nil {
		l.isRefused = true
		return buf
	}
	i := slices.IndexFunc(l.buffers[:], func(held *[]byte) bool { return held == nil || cap(buf) > 0 && &(*held)[0] == &buf[:1][0] })
	buf = append((*grown)[:0], buf...)
	l.memory.giveBack(l.buffers[i])
	l.buffers[i] = grown
	return buf
}

func (l *lease) release() {
	l.memory.spooled.Release(l.reserved)
	for _, buffer := range l.buffers {
		l.memory.giveBack(buffer)
	}
	*l = lease{memory: l.memory}
}
