package backlinks

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/heap"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Sample says how to draw from the web URLs that are linked to but were never visited.
type Sample struct {
	Size   int
	Seed   uint64
	ByHost bool // draw hosts of which no URL was visited, and give their home pages
	Filter      // of the links that count; Internal makes no difference
}

// Draw returns a sample in random order. Each URL or host has the same chance, however
// often it is linked to: those with the least hashes under the seed are taken. So the
// order of the journal does not matter, and a larger sample starts with a smaller.
func (x *Index) Draw(ctx context.Context, s Sample) ([]parser.URL, error) {
	type drawn struct {
		hash uint64
		url  parser.URL
	}
	var (
		taken   = heap.New(func(a, b drawn) bool { return a.hash > b.hash }, nil)
		settled []byte // the last name that was taken, or found to be visited
	)
	for link := range distinct(scan(x.segments, Target{}.prefixes(true)...)) {
		if ctx.Err() != nil || s.Size <= 0 {
			break
		}
		name := link.target
		if s.ByHost {
			name = name[:bytes.IndexByte(name, '/')+1]
		}
		hash := xxh3.HashSeed(name, s.Seed)
		if taken.Len() == s.Size && hash >= taken.Min().hash || bytes.Equal(name, settled) || !s.takes(link) {
			continue
		}
		if x.hasVisit(name) {
			settled = name
		} else if u := urlOf(link.target); u.IsWeb() && x.page(link.source).stamp == link.stamp {
			settled = name
			if s.ByHost {
				u = parser.URL(u.Origin() + "/")
			}
			taken.Push(drawn{hash, u})
			if taken.Len() > s.Size {
				taken.Remove(0)
			}
		}
	}
	var urls []parser.URL
	for taken.Len() > 0 {
		urls = append(urls, taken.Remove(0).url)
	}
	slices.Reverse(urls)
	return urls, cmp.Or(ctx.Err(), x.err())
}

func (x *Index) hasVisit(prefix []byte) bool {
	for range scan(x.segments, append([]byte{visits}, prefix...)) {
		return true
	}
	return false
}
