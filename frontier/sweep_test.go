package frontier

import (
	"net/netip"
	"testing"
	"time"
)

func TestTheGateForgetsOnlyWhatNoLongerMatters(t *testing.T) {
	const addrDelay = time.Hour
	start, addr := time.Unix(1e9, 0), netip.MustParseAddr("192.0.2.1")
	g := NewGate(addrDelay)
	g.Locate("done.example", addr, start.Add(time.Minute))
	g.Admit("done.example", start, 0)
	g.Admit("asleep.example", start.Add(24*time.Hour), 0)
	g.Next(start)
	g.Release("done.example", start, true)

	later := start
	pass := func(d time.Duration) {
		for end := later.Add(d); later.Before(end); later = later.Add(time.Minute) {
			g.Next(later)
		}
	}
	pass(addrDelay / 2)
	if len(g.hosts) != 1 {
		t.Fatalf("it knows %d hosts, of which one waits", len(g.hosts))
	}
	g.Locate("neighbour.example", addr, later.Add(time.Minute))
	g.Admit("neighbour.example", later, 0)
	if turn, ok := g.Next(later); ok {
		t.Fatalf("%s went before its address had rested", turn.Host)
	}

	g.Withdraw("neighbour.example")
	pass(addrDelay)
	turn, _ := g.Next(start.Add(24 * time.Hour))
	if turn.Host != "asleep.example" || len(g.hosts) != 1 || g.addrs[addr] != nil {
		t.Errorf("a day later the turn is %q, among %d hosts and the addresses %v", turn.Host, len(g.hosts), g.addrs)
	}
}
