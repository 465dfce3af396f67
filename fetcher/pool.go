package fetcher

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// maxIdleTime is how long a connection is trusted to have survived on the path.
	maxIdleTime = time.Minute
	// keptTime is how long a connection keeps its place in a full pool.
	keptTime = 15 * time.Second
)

// pool keeps at most one idle connection to each host. Hosts take turns, so the connection
// idle longest is the next one wanted: a full pool that always closed it would reuse none.
type pool struct {
	mu     sync.Mutex
	size   int
	byHost *simplelru.LRU[string, *connection]
}

func newPool(size int) *pool {
	byHost, _ := simplelru.NewLRU[string, *connection](max(size, 0)+1, nil) // fails only on a size below one
	return &pool{size: size, byHost: byHost}
}

// take returns a connection to u's origin at addr that the server has not closed.
func (p *pool) take(u parser.URL, addr netip.Addr) (*connection, bool) {
	p.mu.Lock()
	conn, ok := p.byHost.Peek(u.Host())
	p.byHost.Remove(u.Host())
	p.mu.Unlock()
	if !ok {
		return nil, false
	}
	if conn.origin != u.Origin() || conn.addr != addr || time.Since(conn.idleFrom) > maxIdleTime || !isQuiet(conn.socket) {
		conn.close()
		return nil, false
	}
	return conn, true
}

func (p *pool) put(u parser.URL, conn *connection, displaces bool) {
	conn.idleFrom = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if other, ok := p.byHost.Peek(u.Host()); ok {
		other.close()
	}
	p.byHost.Add(u.Host(), conn)
	for {
		_, oldest, _ := p.byHost.GetOldest()
		idle := conn.idleFrom.Sub(oldest.idleFrom)
		mustYield := p.byHost.Len() > p.size && (displaces || idle > keptTime)
		if oldest == conn || idle <= maxIdleTime && !mustYield {
			break
		}
		p.byHost.RemoveOldest()
		oldest.close()
	}
	if p.byHost.Len() > p.size {
		p.byHost.Remove(u.Host())
		conn.close()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.byHost.Values() {
		conn.close()
	}
	p.byHost.Purge()
}
