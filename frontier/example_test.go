package frontier_test

import (
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
)

func ExampleFrontier() {
	dir, err := os.MkdirTemp("", "frontier")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	f, err := frontier.Open(filepath.Join(dir, "frontier.db"))
	if err != nil {
		log.Panic(err)
	}
	defer f.Close()

	f.Add("https://example.org/a", 2)
	f.Add("https://example.org/b", 1)
	f.Add("https://example.org/a", 3)
	for host := range f.Hosts() {
		for u, hop, ok := f.Peek(host); ok; u, hop, ok = f.Peek(host) {
			fmt.Println("fetch", u, "at hop", hop)
			f.Done(u)
		}
	}
	if err := f.Commit(); err != nil {
		log.Panic(err)
	}
	// Output:
	// fetch https://example.org/b at hop 1
	// fetch https://example.org/a at hop 2
}

// Two hosts share an address, whose requests must be a second apart.
func ExampleGate() {
	gate, start := frontier.NewGate(time.Second), time.Now()
	for _, host := range []string{"a.example", "b.example"} {
		gate.Admit(host, start, 0)
	}
	for now := start; now.Sub(start) < 2*time.Second; {
		turn, ok := gate.Next(now)
		if !ok {
			now = now.Add(100 * time.Millisecond) // a crawler sleeps until gate.Wakes
			continue
		}
		gate.Release(turn.Host, now, turn.Resolved)
		if turn.Resolved {
			fmt.Println(now.Sub(start), "fetch from", turn.Host)
		} else {
			gate.Locate(turn.Host, netip.MustParseAddr("192.0.2.1"), now.Add(time.Hour))
			gate.Admit(turn.Host, now, 0)
		}
	}
	// Output:
	// 0s fetch from a.example
	// 1s fetch from b.example
}
