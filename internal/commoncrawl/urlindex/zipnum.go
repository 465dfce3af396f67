package urlindex

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

const (
	largestRequest = 8 << 20 // which is also the most that an interruption loses of one
	readers        = 4       // enough to keep the pace on a slow line, and to unpack on several cores
)

// zipNum is an index in Common Crawl's form, on a server or on disk.
type zipNum struct {
	client   *download.Client
	location string // of the summary

	mu      sync.Mutex
	summary *summary
}

func openZipNum(ctx context.Context, client *download.Client, name, location string) (*zipNum, error) {
	size, err := client.Size(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no URL index: %w", name, err)
	}
	if err != nil {
		return nil, err
	}
	if download.IsURL(location) && !client.IsCached(location) {
		client.Notify("Downloading the list of %s's index blocks, once: %s in 1 request", name, humanize.Bytes(uint64(max(size-client.Cached(location), 0))))
	}
	path, err := client.Fetch(ctx, location)
	if err != nil {
		return nil, err
	}
	z := &zipNum{client: client, location: location}
	if z.summary, err = openSummary(path); err != nil {
		client.Forget(location)
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return z, nil
}

func (z *zipNum) Close() error { return z.summary.file.Close() }

// choose returns, in order, the unread blocks to read next for the keys not yet found: all
// that a URL's key may be in, and one for each host, since any capture settles that.
func (z *zipNum) choose(keys []Key, isHeld []bool, isRead map[int]bool) ([]block, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	chosen := map[int]block{}
	lowest := -1                              // of those chosen
	for i, k := range slices.Backward(keys) { // so a host comes after its URLs, whose blocks will do for it
		if isHeld[i] {
			continue
		}
		first, last := z.summary.span(k)
		if k.isHost() && first <= lowest && lowest <= last {
			continue
		}
		if k.isHost() && first < last && !isRead[first+1] {
			first++ // which begins with the host, while the one before may have none of it
		}
		for number := first; number <= last; number++ {
			if isRead[number] {
				continue
			}
			chosen[number] = z.summary.block(number)
			if lowest < 0 || number < lowest {
				lowest = number
			}
			if k.isHost() {
				break
			}
		}
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b block) int { return a.number - b.number }), z.summary.err
}

// run is neighbouring blocks of one shard, which are read at once.
type run struct {
	blocks   []block
	length   int64
	isRemote bool // it takes a request
}

func (z *zipNum) join(blocks []block) (runs []run) {
	for i, b := range blocks {
		isRemote := download.IsURL(z.location) && !z.isCached(b)
		if isRemote && i > 0 {
			r, before := &runs[len(runs)-1], blocks[i-1]
			adjoins := before.shard == b.shard && before.offset+before.length == b.offset
			if r.isRemote && adjoins && r.length+b.length <= largestRequest {
				r.blocks = append(r.blocks, b)
				r.length += b.length
				continue
			}
		}
		runs = append(runs, run{[]block{b}, b.length, isRemote})
	}
	return runs
}

func (z *zipNum) plan(keys []Key, cost *Cost) error {
	blocks, err := z.choose(keys, make([]bool, len(keys)), nil)
	for _, r := range z.join(blocks) {
		cost.Work += r.length
		if r.isRemote {
			cost.Requests++
			cost.Download += r.length
		}
	}
	return err
}

func (z *zipNum) find(ctx context.Context, keys []Key, bar *progress.Bar) ([]bool, error) {
	isHeld, isRead := make([]bool, len(keys)), map[int]bool{}
	var mu sync.Mutex // of isHeld
	for {
		blocks, err := z.choose(keys, isHeld, isRead)
		if err != nil || len(blocks) == 0 {
			return isHeld, err
		}
		err = z.readAll(ctx, blocks, func(b block, lines []byte) error {
			found, err := search(lines, b, keys)
			bar.Add(b.length)
			mu.Lock()
			defer mu.Unlock()
			for _, i := range found {
				isHeld[i] = true
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, b := range blocks {
			isRead[b.number] = true
		}
	}
}

// readAll calls use, concurrently, with the lines of each block, which are valid during the call.
func (z *zipNum) readAll(ctx context.Context, blocks []block, use func(b block, lines []byte) error) error {
	unpackers := make(chan *unpacker, readers)
	for range readers {
		unpackers <- new(unpacker)
	}
	reading, ctx := errgroup.WithContext(ctx)
	for _, r := range z.join(blocks) {
		u := <-unpackers
		reading.Go(func() error {
			defer func() { unpackers <- u }()
			return z.read(ctx, r, u, use)
		})
	}
	return reading.Wait()
}

func (z *zipNum) read(ctx context.Context, r run, u *unpacker, use func(b block, lines []byte) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	first := r.blocks[0]
	if download.IsURL(z.location) && !r.isRemote {
		packed, _ := os.ReadFile(z.cachePath(first)) // what is lost or damaged there is downloaded again
		if lines, err := u.unpack(first, packed); err == nil {
			return use(first, lines)
		}
	}
	shard := z.shard(first)
	content, err := z.client.Section(ctx, shard, -1, first.offset, r.length)
	if errors.Is(err, download.ErrChanged) {
		return z.mismatch(first, errors.New("the file ends too soon"))
	}
	if err != nil {
		return err
	}
	for _, b := range r.blocks {
		packed := content[b.offset-first.offset:][:b.length]
		lines, err := u.unpack(b, packed)
		if err != nil {
			return z.mismatch(b, err)
		}
		if download.IsURL(shard) {
			_ = atomicfile.WriteBytes(z.cachePath(b), packed) // without a cache it is only slower
		}
		if err := use(b, lines); err != nil {
			return fmt.Errorf("%s at byte %d: %w", shard, b.offset, err)
		}
	}
	return nil
}

// mismatch drops the cached summary, which may be of an index that has been published anew.
func (z *zipNum) mismatch(b block, cause error) error {
	z.client.Forget(z.location)
	return fmt.Errorf("%s at byte %d is not the block that %s lists: %w", z.shard(b), b.offset, summaryName, cause)
}

func (z *zipNum) shard(b block) string { return strings.TrimSuffix(z.location, summaryName) + b.shard }

func (z *zipNum) cachePath(b block) string {
	return filepath.Join(z.client.CachePath(z.shard(b))+".blocks", fmt.Sprint(b.offset))
}

func (z *zipNum) isCached(b block) bool {
	info, err := os.Stat(z.cachePath(b))
	return err == nil && info.Size() == b.length
}
