package cluster

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// mostAddrs bounds the addresses in a lease. Any more are spaced as if all workers used them.
const mostAddrs = 100_000

// Pacer is what the cluster adds to a worker's gate. It belongs to the ledger's goroutine.
type Pacer struct {
	ledger  *ledger.Ledger
	ipDelay time.Duration
	addrs   addrBook

	turnCtx   *turnContext
	abort     context.CancelFunc
	turns     map[string]netip.Addr // in flight, by host
	pageLimit int64
	isAhead   bool // of the slowest worker, by too much
}

// turnContext ends with its term, and as promptly.
type turnContext struct {
	context.Context //nolint:containedctx // it is one
	term            *term
}

func (c *turnContext) Err() error { return cmp.Or(c.term.Err(), c.Context.Err()) }

func newPacer(l *ledger.Ledger, c *config.Config) *Pacer {
	p := &Pacer{
		ledger: l, ipDelay: c.Politeness.IPDelay.Duration, turns: map[string]netip.Addr{},
		addrs: addrBook{lease: c.Cluster.Lease.Duration, own: map[uint32]addrUse{}},
	}
	if c.Scope.MaxPages > 0 {
		l.Budget.LimitTo(func() int64 { return p.pageLimit - l.Totals().Pages })
	}
	return p
}

// serve lets turns start under a term.
func (p *Pacer) serve(t *term) {
	if p.turnCtx == nil || p.turnCtx.term != t {
		p.turnCtx = &turnContext{term: t}
		p.turnCtx.Context, p.abort = context.WithCancel(t)
	}
}

// Holds reports whether no turn may start for now.
func (p *Pacer) Holds() bool {
	return p.abort == nil || p.turnCtx.Err() != nil || p.isAhead || sharded.Of(p.ledger).IsBackedUp()
}

// isStarved reports whether the next round would let the worker go on.
func (p *Pacer) isStarved() bool {
	needsGrant := p.ledger.Config().Scope.MaxPages > 0 && p.ledger.Budget.IsBooked(time.Now())
	return needsGrant || sharded.Of(p.ledger).IsBackedUp()
}

func (p *Pacer) pagesUsed() int64 { return p.ledger.Totals().Pages + p.ledger.Budget.Reserved() }

// Begin notes a turn, and returns the context that ends it when the lease does.
func (p *Pacer) Begin(turn frontier.Turn) context.Context {
	p.turns[turn.Host] = turn.Addr
	return p.turnCtx
}

// End notes that a host's turn is over.
func (p *Pacer) End(host string) { delete(p.turns, host) }

// Abort ends every turn.
func (p *Pacer) Abort() {
	if p.abort != nil {
		p.abort()
	}
}

// Rest returns how much longer than ip_delay the address of a host's turn must rest: one
// more delay for each other worker that uses it.
func (p *Pacer) Rest(host string, now time.Time) time.Duration {
	addr := p.turns[host]
	if p.ipDelay == 0 || !addr.IsValid() {
		return 0
	}
	return p.ipDelay * time.Duration(p.addrs.sharers(uint32(xxh3.Hash(addr.AsSlice())), now))
}

func (p *Pacer) busyShards() map[journal.ShardID]bool {
	busy := map[journal.ShardID]bool{}
	for host := range p.turns {
		busy[sharded.Of(p.ledger).ShardOf(host)] = true
	}
	return busy
}

// addrBook is which workers use which addresses, by hash, as their leases tell. Any goroutine may use it.
type addrBook struct {
	lease time.Duration

	mu     sync.Mutex
	own    map[uint32]addrUse
	others [][]uint32
}

type addrUse struct{ first, last time.Time }

// sharers notes the use of an address, and returns how many other workers use it. Until
// the news has had time to go round, that is taken to be all of them.
func (b *addrBook) sharers(addr uint32, now time.Time) (sharers int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	use, isKnown := b.own[addr]
	if !isKnown {
		use.first = now
	}
	use.last = now
	if isKnown || len(b.own) < mostAddrs {
		b.own[addr] = use
	}
	if now.Sub(use.first) < b.lease/2 {
		return len(b.others)
	}
	for _, addrs := range b.others {
		if _, found := slices.BinarySearch(addrs, addr); found {
			sharers++
		}
	}
	return sharers
}

// announce returns the addresses used within the last two leases, in order.
func (b *addrBook) announce(now time.Time) []uint32 {
	b.mu.Lock()
	maps.DeleteFunc(b.own, func(_ uint32, use addrUse) bool { return now.Sub(use.last) > 2*b.lease })
	addrs := slices.Collect(maps.Keys(b.own))
	b.mu.Unlock()
	slices.Sort(addrs)
	return addrs
}

func (b *addrBook) setOthers(others [][]uint32) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.others = others
}
