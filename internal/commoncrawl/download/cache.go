package download

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/disk"
)

// CachePath returns where the whole file at a URL is kept. Beside it may lie its
// first bytes, as .part, and their version, as .json.
func (c *Client) CachePath(location string) string {
	sum := sha256.Sum256([]byte(location))
	name := url.QueryEscape(path.Base(location))
	return filepath.Join(c.CacheDir, fmt.Sprintf("%x-%s", sum[:8], name[max(0, len(name)-100):]))
}

// Open reads a file from its start. What is read is kept, and only what has never
// been read is downloaded, so reading the head of a large file stays cheap.
func (c *Client) Open(ctx context.Context, location string) (io.ReadCloser, error) {
	if !IsURL(location) || c.IsCached(location) {
		return c.Stream(ctx, location)
	}
	file, err := c.fill(ctx, location)
	if errors.Is(err, errBeingFilled) {
		return c.Stream(ctx, location)
	}
	return file, err
}

var errBeingFilled = errors.New("another reader is adding the file to the cache")

// fill opens a file whose reading adds to the cache.
func (c *Client) fill(ctx context.Context, location string) (io.ReadCloser, error) {
	if err := c.makeCache(); err != nil {
		return nil, err
	}
	whole := c.CachePath(location)
	lock := flock.New(whole + ".lock")
	locked, err := lock.TryLock()
	if err != nil {
		return nil, cacheError(err)
	}
	if !locked {
		return nil, errBeingFilled
	}
	r := &cachingReader{whole: whole, lock: lock, rest: &stream{client: c, ctx: ctx, url: location}}
	if err := r.open(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return c.watch(ctx, r, location, r.rest.version.Size), nil
}

// Fetch downloads the rest of a file into the cache, and returns the path to read it at.
func (c *Client) Fetch(ctx context.Context, location string) (path string, err error) {
	if !IsURL(location) {
		_, err := os.Stat(location)
		return location, err
	}
	path = c.CachePath(location)
	for !c.IsCached(location) {
		r, err := c.fill(ctx, location)
		if errors.Is(err, errBeingFilled) {
			err = sleep(ctx, time.Second)
		} else if err == nil {
			_, err = io.Copy(io.Discard, r)
			err = errors.Join(err, r.Close())
		}
		if err != nil {
			return "", err
		}
	}
	return path, nil
}

// IsCached reports whether the cache has all of the file at a URL.
func (c *Client) IsCached(location string) bool {
	_, err := os.Stat(c.CachePath(location))
	return err == nil
}

// Cached returns how many bytes the cache has of the file at a URL.
func (c *Client) Cached(location string) int64 {
	for _, suffix := range []string{"", ".part"} {
		if info, err := os.Stat(c.CachePath(location) + suffix); err == nil {
			return info.Size()
		}
	}
	return 0
}

// HasRoom reports whether size more bytes would leave half of the cache's free space free.
func (c *Client) HasRoom(size int64) bool {
	if c.makeCache() != nil {
		return false
	}
	free, _, ok := disk.Space(c.CacheDir)
	return ok && size <= free/2
}

// Recent passes a small file that changes to parse, from the cache if that copy is younger
// than maxAge. Only what parse accepts is cached, and an older copy stands in while the
// server gives nothing better.
func (c *Client) Recent(ctx context.Context, location string, maxAge time.Duration, parse func([]byte) error) error {
	parseFile := func(path string) error {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return parse(content)
	}
	if !IsURL(location) {
		return parseFile(location)
	}
	cached := c.CachePath(location)
	info, err := os.Stat(cached)
	hasCopy := err == nil && parseFile(cached) == nil
	if hasCopy && time.Since(info.ModTime()) < maxAge {
		return nil
	}
	s := &stream{client: c, ctx: ctx, url: location, triesOnce: hasCopy}
	defer s.Close()
	content, err := io.ReadAll(io.LimitReader(s, 64<<20))
	if err == nil {
		err = parse(content)
	}
	switch {
	case err == nil:
		_ = atomicfile.WriteBytes(cached, content) // without a cache it is only slower
	case hasCopy && ctx.Err() == nil:
		c.Notify("%v; using the copy of %s", err, info.ModTime().UTC().Format("2006-01-02 15:04 UTC"))
		return parseFile(cached)
	}
	return err
}

// Forget drops what is cached of a file that proved damaged, so that the next read
// asks the server again.
func (c *Client) Forget(location string) {
	for _, suffix := range []string{"", ".json", ".part"} {
		_ = os.Remove(c.CachePath(location) + suffix) // at most two of them exist
	}
}

// cachingReader reads the cached start of a file, then the rest, which it appends.
type cachingReader struct {
	whole    string
	lock     *flock.Flock
	part     *os.File
	rest     *stream
	position int64
	isWhole  bool
}

func (r *cachingReader) open() (err error) {
	if r.part, err = os.OpenFile(r.whole+".part", os.O_RDWR|os.O_CREATE, 0o666); err != nil {
		return err
	}
	if r.rest.offset, err = r.part.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	if r.rest.offset > 0 {
		r.rest.version, r.rest.known = readVersion(r.whole)
		if r.rest.known {
			return nil
		}
	}
	r.rest.offset = 0
	if err := errors.Join(r.part.Truncate(0), r.rest.connect()); err != nil {
		return err
	}
	version, _ := json.Marshal(r.rest.version) // strings and a number always encode
	return atomicfile.WriteBytes(r.whole+".json", version)
}

func readVersion(whole string) (version fileVersion, ok bool) {
	content, err := os.ReadFile(whole + ".json")
	return version, err == nil && json.Unmarshal(content, &version) == nil
}

func (r *cachingReader) Read(p []byte) (n int, err error) {
	if cached := r.rest.offset - r.position; cached > 0 {
		n, err = r.part.ReadAt(p[:min(int64(len(p)), cached)], r.position)
	} else {
		n, err = r.rest.Read(p)
		if n > 0 {
			_, err = r.part.WriteAt(p[:n], r.position)
		}
	}
	if errors.Is(err, ErrChanged) {
		_ = os.Remove(r.whole + ".json") // which disowns the part
	}
	r.position += int64(n)
	r.isWhole = r.position == r.rest.offset && (errors.Is(err, io.EOF) || err == nil && r.position == r.rest.version.Size)
	return n, err
}

func (r *cachingReader) Close() (err error) {
	_ = r.rest.Close()
	switch {
	case r.isWhole:
		if err = errors.Join(r.part.Sync(), r.part.Close()); err == nil {
			err = os.Rename(r.whole+".part", r.whole)
		}
	case r.part != nil:
		err = r.part.Close()
		if r.rest.offset == 0 {
			_ = os.Remove(r.whole + ".part") // most often of a file that is not there
		}
	}
	return errors.Join(err, r.lock.Unlock())
}
