package frontier_test

import (
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/parser"
)

func Example() {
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

	for _, u := range []parser.URL{"https://example.org/a", "https://example.org/b", "https://example.org/a"} {
		if key := xxh3.HashString(string(u)); f.Label(key).State == frontier.Unknown {
			f.Push(frontier.Item{URL: u, Key: key}, frontier.Label{State: frontier.Queued}, 0)
		}
	}
	for {
		item, label, ok := f.Peek("example.org", frontier.Queued)
		if !ok {
			break
		}
		fmt.Println("fetch", item.URL)
		label.State = frontier.Done
		f.Relabel(item, label, 0)
	}
	fmt.Println(f.Counts().Known, "known")
	// Output:
	// fetch https://example.org/a
	// fetch https://example.org/b
	// 2 known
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
