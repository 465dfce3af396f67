package frontier

import (
	"math"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// Gate gives hosts their turns. It does no I/O and reads no clock.
//
// Invariants: a host has at most one turn at a time, and never before the time it
// was admitted for. Turns of hosts at one address start at least the address delay
// after the previous request there was sent. Among the hosts that may go, the lowest
// band goes first, and then the one that has waited longest.
//
// A host moves from the heap of sleeping hosts to its address's heap, and an address
// from the heap of resting addresses to the ready one, as their times come. A host that
// asks for no turn for some minutes is forgotten, with its place in the line,
// once its address has expired.
type Gate struct {
	addrDelay time.Duration
	hosts     map[string]*gateHost
	addrs     map[netip.Addr]*gateAddr
	sleeping  heap.Heap[*gateHost]
	resting   heap.Heap[*gateAddr]
	ready     heap.Heap[*gateAddr]
	tickets   uint64
	waiting   int // hosts in the addresses' heaps
	sweptAt   time.Time

	crowd, runLength int
}

// Turn is a host's permission to make one request.
type Turn struct {
	Host string
	// Resolved is false if the host has no current address. The turn is then for
	// resolving it and calling [Gate.Locate], and not for a request.
	Resolved bool
	Addr     netip.Addr
	// OnRun says that the host will keep its place in the line: see [Gate.AllowRuns].
	OnRun bool
}

type gateHost struct {
	name      string
	in        *heap.Heap[*gateHost] // nil when idle or having its turn
	index     int
	notBefore time.Time
	addr      *gateAddr
	expires   time.Time // of addr
	ticket    uint64
	run       int32 // turns taken on that ticket
	band      uint8
	idleFor   uint8 // sweeps
	hasTurn   bool
	onRun     bool
	holdsAddr bool
}

type gateAddr struct {
	addr      netip.Addr
	hosts     heap.Heap[*gateHost]
	in        *heap.Heap[*gateAddr] // nil when it has no hosts or is held
	index     int
	notBefore time.Time
	held      bool // a request has been let through but not yet sent
}

// NewGate returns an empty gate.
func NewGate(addrDelay time.Duration) *Gate {
	addrMoved := func(a *gateAddr, i int) { a.index = i }
	return &Gate{
		addrDelay: addrDelay,
		hosts:     map[string]*gateHost{},
		addrs:     map[netip.Addr]*gateAddr{},
		sleeping:  heap.New(func(a, b *gateHost) bool { return a.notBefore.Before(b.notBefore) }, hostMoved),
		resting:   heap.New(func(a, b *gateAddr) bool { return a.notBefore.Before(b.notBefore) }, addrMoved),
		ready:     heap.New(func(a, b *gateAddr) bool { return goesFirst(a.hosts.Min(), b.hosts.Min()) }, addrMoved),
	}
}

// AllowRuns lets a host keep its place in the line for so many turns, whenever at least crowd
// others could go but have not. In such a line, its connection would not last until it came
// round again. Every delay still holds, and so do the bands.
func (g *Gate) AllowRuns(turns, crowd int) { g.runLength, g.crowd = turns, crowd }

func hostMoved(h *gateHost, i int) { h.index = i }

func goesFirst(a, b *gateHost) bool {
	return a.band < b.band || a.band == b.band && a.ticket < b.ticket
}

// Admit asks for a turn for host, replacing any earlier request. It does nothing
// during the host's turn.
func (g *Gate) Admit(host string, notBefore time.Time, band uint8) {
	h := g.host(host)
	if h.hasTurn {
		return
	}
	g.withdraw(h)
	if h.ticket == 0 {
		g.tickets++
		h.ticket = g.tickets
	}
	h.notBefore = notBefore
	h.band = band
	h.idleFor = 0
	h.in = &g.sleeping
	g.sleeping.Push(h)
}

// Withdraw cancels a host's request for a turn.
func (g *Gate) Withdraw(host string) { g.withdraw(g.hosts[host]) }

func (g *Gate) withdraw(h *gateHost) {
	switch {
	case h == nil || h.in == nil:
	case h.in == &g.sleeping:
		g.sleeping.Remove(h.index).in = nil
	default:
		g.waiting--
		g.update(h.addr, func() { h.in.Remove(h.index).in = nil })
	}
}

// Next returns a turn that may start now. [Gate.Release] must end it.
func (g *Gate) Next(now time.Time) (Turn, bool) { return g.NextUpTo(now, math.MaxUint8) }

// NextUpTo is [Gate.Next] among the hosts up to a band. The others keep their places.
func (g *Gate) NextUpTo(now time.Time, band uint8) (Turn, bool) {
	if now.Sub(g.sweptAt) >= sweepEvery {
		g.sweep(now)
	}
	for g.sleeping.Len() > 0 && !g.sleeping.Min().notBefore.After(now) {
		h := g.sleeping.Remove(0)
		if h.addr == nil || !now.Before(h.expires) {
			h.addr = g.address(netip.Addr{})
			h.expires = time.Time{}
		}
		h.in, g.waiting = &h.addr.hosts, g.waiting+1
		g.update(h.addr, func() { h.in.Push(h) })
	}
	for g.resting.Len() > 0 && !g.resting.Min().notBefore.After(now) {
		a := g.resting.Remove(0)
		a.in = &g.ready
		g.ready.Push(a)
	}
	if !g.isReady(band) {
		return Turn{}, false
	}
	a := g.ready.Min()
	h := a.hosts.Min()
	g.waiting--
	h.onRun = int(h.run)+1 < g.runLength && g.waiting >= g.crowd
	h.in = nil
	h.hasTurn = true
	h.holdsAddr = g.addrDelay > 0 && a.addr.IsValid()
	g.update(a, func() {
		a.hosts.Remove(0)
		a.held = h.holdsAddr
	})
	return Turn{Host: h.name, Resolved: !h.expires.IsZero(), Addr: a.addr, OnRun: h.onRun}, true
}

func (g *Gate) isReady(band uint8) bool {
	return g.ready.Len() > 0 && g.ready.Min().hosts.Min().band <= band
}

// Len returns how many hosts have asked for a turn and not yet had it.
func (g *Gate) Len() int { return g.waiting + g.sleeping.Len() }

// Sent says that the request of a host's turn has left, which starts its address's
// delay. Counting from the turn's start would let a slow handshake eat the gap.
func (g *Gate) Sent(host string, now time.Time) {
	if h := g.hosts[host]; h.holdsAddr {
		h.holdsAddr = false
		g.update(h.addr, func() { h.addr.held, h.addr.notBefore = false, now.Add(g.addrDelay) })
	}
}

// Release ends a host's turn. If the turn was used to contact the host, the host
// goes to the back of the line when it is next admitted, unless it is on a run.
func (g *Gate) Release(host string, now time.Time, contacted bool) {
	h := g.hosts[host]
	h.hasTurn = false
	if contacted {
		g.Sent(host, now)
		h.run++
		if !h.onRun {
			h.ticket, h.run = 0, 0
		}
	} else if h.holdsAddr {
		h.holdsAddr = false
		g.update(h.addr, func() { h.addr.held = false })
	}
}

// Locate gives a released host its address until expires. The zero address stands
// for one that only a proxy knows, and is not spaced.
func (g *Gate) Locate(host string, addr netip.Addr, expires time.Time) {
	h := g.host(host)
	g.withdraw(h)
	h.addr, h.expires = g.address(addr), expires
}

// Wakes returns when the first sleeping host and the first resting address are due.
// Each is zero if there is none.
func (g *Gate) Wakes() (host, addr time.Time) { return g.WakesUpTo(math.MaxUint8) }

// WakesUpTo is [Gate.Wakes] for a caller of [Gate.NextUpTo].
func (g *Gate) WakesUpTo(band uint8) (host, addr time.Time) {
	// A host or address that was never delayed is due at the earliest time that is not zero.
	earliest := func(t time.Time) time.Time { return t.Add(time.Nanosecond) }
	if g.sleeping.Len() > 0 {
		host = earliest(g.sleeping.Min().notBefore)
	}
	if g.isReady(band) {
		addr = earliest(time.Time{})
	} else if g.resting.Len() > 0 {
		addr = earliest(g.resting.Min().notBefore)
	}
	return host, addr
}

func (g *Gate) host(name string) *gateHost {
	h := g.hosts[name]
	if h == nil {
		h = &gateHost{name: strings.Clone(name)}
		g.hosts[h.name] = h
	}
	return h
}

func (g *Gate) address(addr netip.Addr) *gateAddr {
	a := g.addrs[addr]
	if a == nil {
		a = &gateAddr{addr: addr, hosts: heap.New(goesFirst, hostMoved)}
		g.addrs[addr] = a
	}
	return a
}

// update takes an address out of its heap while change alters what it is ordered by.
func (g *Gate) update(a *gateAddr, change func()) {
	if a.in != nil {
		a.in.Remove(a.index).in = nil
	}
	change()
	if a.hosts.Len() > 0 && !a.held {
		a.in = &g.resting
		g.resting.Push(a)
	}
}
