package frontier

import (
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Frontier is the known URLs, and for each host a queue of those still to be fetched.
// The queues are on disk; memory holds about 17 bytes for each URL.
type Frontier struct {
	urls *frontier.Frontier
}

// Open opens or creates the frontier in the file at path.
func Open(path string) (*Frontier, error) {
	urls, err := frontier.Open(path)
	if err != nil {
		return nil, err
	}
	return &Frontier{urls}, nil
}

// Add queues a URL that is hop links from a seed, and reports whether it was new. One
// that still waits keeps the least hop that it was added with. A URL that is not http or
// https is ignored.
func (f *Frontier) Add(u parser.URL, hop uint8) (isNew bool) {
	if !u.IsWeb() {
		return false
	}
	item := itemOf(u, hop)
	old := f.urls.Label(item.Key)
	if old.State == frontier.Unknown || old.State == frontier.Queued && hop < old.Hop {
		f.urls.Push(item, frontier.Label{State: frontier.Queued, Hop: hop}, 0)
	}
	return old.State == frontier.Unknown
}

// Peek returns the waiting URL of a host that is nearest the seeds and, among equals, was
// added first. It stays there until it is [Frontier.Done], so a crash cannot lose it.
func (f *Frontier) Peek(host string) (u parser.URL, hop uint8, ok bool) {
	item, label, ok := f.urls.Peek(host, frontier.Queued)
	return item.URL, label.Hop, ok
}

// Done takes a URL out of its queue for good.
func (f *Frontier) Done(u parser.URL) {
	f.urls.Relabel(itemOf(u, 0), frontier.Label{State: frontier.Done}, 0)
}

// Hosts yields the hosts that have a URL waiting, oldest first.
func (f *Frontier) Hosts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for host := range f.urls.Hosts() {
			if f.urls.Waiting(host) > 0 && !yield(host) {
				return
			}
		}
	}
}

// Commit makes every change so far durable, all or none. Changes take memory until then.
// It also reports any failure to read the file, after which nothing more is written.
func (f *Frontier) Commit() error { return f.urls.Commit() }

// Close commits and closes the frontier.
func (f *Frontier) Close() error { return f.urls.Close() }

func itemOf(u parser.URL, hop uint8) frontier.Item {
	return frontier.Item{URL: u, Key: xxh3.HashString(parser.Equivalence{}.Key(u)), Band: hop}
}
