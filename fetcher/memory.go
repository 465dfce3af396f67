package fetcher

import (
	"context"
	"io"
	"net"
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

// memory lends out response buffers.
type memory struct {
	buffers sync.Pool
	large   chan struct{}
}

func newMemory() *memory {
	return &memory{large: make(chan struct{}, largeResponses)}
}

// lease is the memory of one response, and the reader that meters its growth.
type lease struct {
	memory   *memory
	done     <-chan struct{}
	conn     net.Conn
	deadline time.Time
	buffer   *[]byte
	first    [1]byte
	firstErr error
	read     int
	isLarge  bool
}

// lease takes a buffer only once the answer has begun. So a request that waits holds none,
// and the few in use stay in the processor's cache.
func (m *memory) lease(ctx context.Context, conn net.Conn, deadline time.Time) *lease {
	l := &lease{memory: m, done: ctx.Done(), conn: conn, deadline: deadline}
	_, l.firstErr = io.ReadFull(conn, l.first[:])
	var ok bool
	if l.buffer, ok = m.buffers.Get().(*[]byte); !ok {
		l.buffer = new([]byte)
	}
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
	if l.read > smallResponse && !l.isLarge {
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

// keep adopts the buffer that a response grew into, unless it is too large to hold on to.
func (l *lease) keep(grown []byte) {
	if cap(grown) <= smallResponse {
		*l.buffer = grown[:0]
	}
}

func (l *lease) release() {
	if l.isLarge {
		<-l.memory.large
	}
	l.memory.buffers.Put(l.buffer)
}
