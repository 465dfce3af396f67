package frontier

import (
	"net/netip"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// gateMachine does the same to a gate and to a model that looks at every host each time.
// Each method is one kind of step.
type gateMachine struct {
	gate     *Gate
	delay    time.Duration
	now      time.Time
	hosts    map[string]*modelHost
	lastSent map[netip.Addr]time.Time
	tickets  int

	runLength, crowd int
}

type modelHost struct {
	admitted, awake, hasTurn, unsent, onRun bool
	notBefore, expires                      time.Time
	addr                                    netip.Addr
	band                                    uint8
	ticket, run                             int
}

func (m *gateMachine) draw(t *rapid.T, hasTurn bool) (string, *modelHost) {
	var names []string
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		if h := m.hosts[name]; h != nil && h.hasTurn == hasTurn {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		t.Skip("no such host")
	}
	name := rapid.SampledFrom(names).Draw(t, "host")
	return name, m.hosts[name]
}

func (m *gateMachine) soon(t *rapid.T, seconds int) time.Time {
	return m.now.Add(time.Duration(rapid.IntRange(0, seconds).Draw(t, "seconds")) * time.Second)
}

func (m *gateMachine) Wait(t *rapid.T) { m.now = m.soon(t, 3) }

func (m *gateMachine) Admit(t *rapid.T) {
	name, h := m.draw(t, rapid.IntRange(0, 5).Draw(t, "during a turn") == 5)
	m.admit(t, name, h)
}

func (m *gateMachine) admit(t *rapid.T, name string, h *modelHost) {
	notBefore, band := m.soon(t, 2), rapid.Uint8Range(0, 2).Draw(t, "band")
	m.gate.Admit(name, notBefore, band)
	if h.hasTurn {
		return
	}
	h.admitted, h.awake, h.notBefore, h.band = true, false, notBefore, band
	if h.ticket == 0 {
		m.tickets++
		h.ticket = m.tickets
	}
}

func (m *gateMachine) Withdraw(t *rapid.T) {
	name, h := m.draw(t, rapid.Bool().Draw(t, "during a turn"))
	m.gate.Withdraw(name)
	h.admitted = false
}

func (m *gateMachine) Locate(t *rapid.T) {
	name, h := m.draw(t, false)
	addrs := []netip.Addr{netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1"), {}}
	h.admitted, h.addr, h.expires = false, rapid.SampledFrom(addrs).Draw(t, "address"), m.now.Add(time.Duration(rapid.SampledFrom([]int{99, 99, 3, 0}).Draw(t, "life"))*time.Second)
	m.gate.Locate(name, h.addr, h.expires)
	m.admit(t, name, h)
}

func (m *gateMachine) Send(t *rapid.T) {
	name, h := m.draw(t, true)
	m.gate.Sent(name, m.now)
	m.send(h)
}

func (m *gateMachine) send(h *modelHost) {
	if h.unsent {
		h.unsent, m.lastSent[h.addr] = false, m.now
	}
}

func (m *gateMachine) Release(t *rapid.T) {
	name, h := m.draw(t, true)
	contacted := rapid.Bool().Draw(t, "contacted")
	m.gate.Release(name, m.now, contacted)
	if contacted {
		m.send(h)
		h.run++
		if !h.onRun {
			h.ticket, h.run = 0, 0
		}
	}
	h.hasTurn, h.unsent = false, false
	m.admit(t, name, h)
}

// mayGo returns when an admitted host may go, or false if it depends on another's request.
func (m *gateMachine) mayGo(h *modelHost) (time.Time, bool) {
	if !h.awake || !h.addr.IsValid() || m.delay == 0 {
		return h.notBefore, true
	}
	for _, other := range m.hosts {
		if other.unsent && other.addr == h.addr {
			return time.Time{}, false
		}
	}
	return m.lastSent[h.addr].Add(m.delay), true
}

func (m *gateMachine) Turns(t *rapid.T) {
	for again := true; again; {
		again = m.turn(t) && rapid.Bool().Draw(t, "again")
	}
}

func (m *gateMachine) turn(t *rapid.T) bool {
	var (
		want    Turn
		best    *modelHost
		soonest time.Time
	)
	for name, h := range m.hosts {
		if h.admitted && !h.awake && !h.notBefore.After(m.now) {
			h.awake = true
			if !m.now.Before(h.expires) {
				h.addr, h.expires = netip.Addr{}, time.Time{}
			}
		}
		switch at, ok := m.mayGo(h); {
		case !h.admitted || !ok:
		case at.After(m.now):
			if soonest.IsZero() || at.Before(soonest) {
				soonest = at
			}
		case best == nil || h.band < best.band || h.band == best.band && h.ticket < best.ticket:
			best, want = h, Turn{Host: name, Resolved: !h.expires.IsZero(), Addr: h.addr}
		}
	}
	if best != nil {
		others := 0
		for _, h := range m.hosts {
			if h != best && h.admitted && h.awake {
				others++
			}
		}
		best.onRun = best.run+1 < m.runLength && others >= m.crowd
		want.OnRun = best.onRun
	}
	if got, ok := m.gate.Next(m.now); got != want || ok != (best != nil) {
		t.Fatalf("Next = %v, %t, want %v", got, ok, want)
	}
	if best != nil {
		best.admitted, best.hasTurn, best.unsent = false, true, true
		return true
	}
	wake, addr := m.gate.Wakes()
	if wake.IsZero() || !addr.IsZero() && addr.Before(wake) {
		wake = addr
	}
	if wake.Sub(soonest).Abs() > time.Nanosecond {
		t.Fatalf("the gate wakes at %v, want %v", wake, soonest)
	}
	return false
}

func (*gateMachine) Check(*rapid.T) {} // the gate shows itself only in its turns

func TestGateMatchesModel(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		delay := rapid.SampledFrom([]time.Duration{2 * time.Second, time.Minute, 0}).Draw(t, "delay")
		m := &gateMachine{gate: NewGate(delay), delay: delay, now: time.Unix(1e9, 0), hosts: map[string]*modelHost{}, lastSent: map[netip.Addr]time.Time{}}
		m.runLength, m.crowd = rapid.IntRange(0, 3).Draw(t, "run"), rapid.IntRange(0, 3).Draw(t, "crowd")
		m.gate.AllowRuns(m.runLength, m.crowd)
		for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
			m.hosts[name] = new(modelHost)
			m.admit(t, name, m.hosts[name])
		}
		for range 5 {
			t.Repeat(rapid.StateMachineActions(m))
		}
	})
}

func TestHostsTakeRunsOfTurnsOnlyInACrowd(t *testing.T) {
	for crowd, want := range map[int]string{2: "aaabbbcccaaa", 3: "abcabcabcabc"} {
		gate, now, got := NewGate(0), time.Unix(1e9, 0), ""
		gate.AllowRuns(3, crowd)
		for _, host := range []string{"a", "b", "c"} {
			gate.Admit(host, now, 1)
		}
		for range len(want) {
			turn, _ := gate.Next(now)
			got += turn.Host
			gate.Release(turn.Host, now, true)
			gate.Admit(turn.Host, now, 1)
		}
		if got != want {
			t.Errorf("where %d are a crowd, the turns are %s, want %s", crowd, got, want)
		}
	}
}

func TestLongQueueGetsNoMoreTurns(t *testing.T) {
	gate, now, turns := NewGate(0), time.Unix(1e9, 0), map[string]int{}
	for _, host := range []string{"huge", "small", "tiny"} {
		gate.Admit(host, now, 1)
	}
	for range 30 {
		turn, _ := gate.Next(now)
		turns[turn.Host]++
		gate.Release(turn.Host, now, true)
		gate.Admit(turn.Host, now, 1)
		gate.Admit("huge", now, 1) // as whenever it gains a URL
	}
	if turns["huge"] != 10 || turns["small"] != 10 {
		t.Errorf("turns: %v", turns)
	}
}
