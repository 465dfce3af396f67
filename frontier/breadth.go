package frontier

import (
	"iter"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Add queues a URL that is hop links from a seed, and reports whether it was new. One
// that still waits keeps the least hop that it was added with. A URL that is not http or
// https is ignored.
func (f *Frontier) Add(u parser.URL, hop uint8) (isNew bool) {
	if !u.IsWeb() {
		return false
	}
	item := itemOf(u, hop)
	old := f.Label(item.Key)
	if old.State == Unknown || old.State == Queued && hop < old.Hop {
		f.Push(item, Label{State: Queued, Hop: hop}, 0)
	}
	return old.State == Unknown
}

// Peek returns the waiting URL of a host that is nearest the seeds and, among equals, was
// added first. It stays there until it is [Frontier.Done], so a crash cannot lose it.
func (f *Frontier) Peek(host string) (u parser.URL, hop uint8, ok bool) {
	item, label, ok := f.Head(host, Queued)
	return item.URL, label.Hop, ok
}

// Done takes a URL out of its queue for good.
func (f *Frontier) Done(u parser.URL) {
	f.Relabel(itemOf(u, 0), Label{State: Done}, 0)
}

// Hosts yields the hosts that have a URL waiting, oldest first.
func (f *Frontier) Hosts() iter.Seq[string] {
	return func(yield func(string) bool) {
		for host := range f.AllHosts() {
			if f.Waiting(host) > 0 && !yield(host) {
				return
			}
		}
	}
}

func itemOf(u parser.URL, hop uint8) Item {
	return Item{URL: u, Key: xxh3.HashString(parser.Equivalence{}.Key(u)), Band: hop}
}
