package urlindex

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/sstable"
	"github.com/sidecrawl/sidecrawl/parser"
)

const sortMemory = 64 << 20

// table is the sorted keys of the URLs that a file holds.
type table struct {
	mu sync.Mutex
	*sstable.Table
}

// urlReader calls use for each URL that a file holds, and counts the file's bytes on bar.
type urlReader func(ctx context.Context, path string, bar *progress.Bar, use func(parser.URL)) error

// openTable sorts a file's keys into the cache, where they stay until it changes. They are
// made anew from the URLs, since each tool that writes CDX has keys of its own.
func (s *Set) openTable(ctx context.Context, name, path string, read urlReader) (*table, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	changed := info.ModTime()
	if !info.Mode().IsRegular() { // a pipe never holds the same again
		changed = time.Now()
	}
	home := s.client.CachePath(absolute) + ".keys"
	sorted := filepath.Join(home, fmt.Sprintf("%d-%d", info.Size(), changed.UnixNano()))
	err = s.client.Derive(ctx, sorted, home, func() error {
		bar := progress.Bytes(s.client.Progress, name, info.Size())
		defer bar.Close()
		keys := extsort.New(s.client.CacheDir, sortMemory)
		defer keys.Close()
		if err := read(ctx, path, bar, func(u parser.URL) { keys.Add([]byte(s.keyOf(u))) }); err != nil {
			return err
		}
		return atomicfile.Write(sorted, func(w io.Writer) error { return errors.Join(sstable.Write(w, keys.All()), keys.Err()) })
	})
	if err != nil {
		return nil, err
	}
	t, err := sstable.Open(sorted)
	return &table{Table: t}, err
}

func (t *table) plan([]Key, *Cost) error { return nil }

func (t *table) find(ctx context.Context, keys []Key, _ *progress.Bar) ([]bool, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	isHeld := make([]bool, len(keys))
	for i, k := range keys {
		isHeld[i] = t.holds(k)
	}
	return isHeld, errors.Join(t.Err(), ctx.Err())
}

func (t *table) holds(k Key) bool {
	cursor := t.Seek([]byte(k))
	for {
		filed, ok := cursor.Next()
		if ok && k.covers(Key(filed)) {
			return true
		}
		if !ok || !k.isHost() {
			return false
		}
	}
}
