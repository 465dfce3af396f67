package ledger

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Queued yields a host's waiting URLs in no set order. One may come twice.
func (w *View) Queued(host string) iter.Seq[parser.URL] {
	return func(yield func(parser.URL) bool) {
		for item := range w.queue.Items(host) {
			if !yield(item.URL) {
				return
			}
		}
	}
}

// BlockedBy returns the target that blocks the whole of a host, or "".
func (w *View) BlockedBy(host string) string {
	target, _ := w.rules.scope().Blocked.MatchHost(host, w.hosts.Get(host).Addr)
	return target
}
