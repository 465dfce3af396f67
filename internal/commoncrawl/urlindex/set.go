package urlindex

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Key is what a URL is filed under, such as "org,example)/a", or the start that all the
// keys of a host share, "org,example)". A source holds a host if it holds any of its
// URLs but robots.txt, which is fetched even from a host that forbids everything.
type Key string

// Keys returns the function that gives a URL's key.
func Keys() func(parser.URL) Key {
	keyOf := archive.CommonCrawlKeys()
	return func(u parser.URL) Key { return Key(keyOf(u)) }
}

// Host returns the key of k's host.
func (k Key) Host() Key { return k[:strings.IndexByte(string(k), ')')+1] }

func (k Key) isHost() bool { return k == k.Host() }

// covers reports whether a capture filed under other answers for k.
func (k Key) covers(other Key) bool {
	return other == k || k == other.Host() && other[len(k):] != "/robots.txt"
}

// source is given keys in order, each once. It is safe for concurrent use.
type source interface {
	// plan adds what find would take.
	plan(keys []Key, cost *Cost) error
	// find reports, for each key, whether it is held.
	find(ctx context.Context, keys []Key, bar *progress.Bar) ([]bool, error)
	Close() error
}

// Set is some sources. It is safe for concurrent use, and must be closed.
type Set struct {
	client  *download.Client
	keyOf   func(parser.URL) Key
	names   []string
	sources []source
}

// Names returns the sources in the order in which they are asked. A crawl of Common Crawl
// goes by its id, however it was asked for.
func (s *Set) Names() []string { return s.names }

// Holders returns, for each URL, the name of the first source that holds it, or "".
// The more URLs are asked for together, the fewer requests each takes.
func (s *Set) Holders(ctx context.Context, urls []parser.URL) ([]string, error) {
	keys := make([]Key, len(urls))
	for i, u := range urls {
		keys[i] = s.keyOf(u)
	}
	return s.Lookup(ctx, keys, progress.Count(nil, "", -1))
}

// Lookup is [Set.Holders] for keys. It counts [Cost.Work] on bar.
func (s *Set) Lookup(ctx context.Context, keys []Key, bar *progress.Bar) ([]string, error) {
	holders := make([]string, len(keys))
	for i, source := range s.sources {
		var unheld []Key
		for k, key := range keys {
			if holders[k] == "" {
				unheld = append(unheld, key)
			}
		}
		unheld = inOrder(unheld)
		isHeld, err := source.find(ctx, unheld, bar)
		if err != nil {
			return nil, err
		}
		for k, key := range keys {
			if at, ok := slices.BinarySearch(unheld, key); ok && isHeld[at] {
				holders[k] = s.names[i]
			}
		}
	}
	return holders, nil
}

func inOrder(keys []Key) []Key {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Cost is what lookups take.
type Cost struct {
	Requests int64
	Download int64 // bytes
	Work     int64 // bytes of blocks, wherever they are read from
}

// Plan adds to cost what [Set.Lookup] would take. It takes less where an earlier source
// spares a later one a block, and rarely more, where a host's first block does not settle it.
func (s *Set) Plan(keys []Key, cost *Cost) error {
	keys = inOrder(slices.Clone(keys))
	for _, source := range s.sources {
		if err := source.plan(keys, cost); err != nil {
			return err
		}
	}
	return nil
}

// Duration returns how long the downloads take, at the client's pace or at 10 MB a second.
func (s *Set) Duration(cost Cost) time.Duration {
	const perByte = time.Second / 10e6
	return max(time.Duration(cost.Requests)*s.client.Pace, time.Duration(cost.Download)*perByte)
}

// Close closes the sources' files.
func (s *Set) Close() (err error) {
	for _, source := range s.sources {
		err = errors.Join(err, source.Close())
	}
	return err
}
