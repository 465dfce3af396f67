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
	whole := c.CachePath(location)
	if _, err := os.Stat(whole); err == nil || !IsURL(location) {
		return c.Stream(ctx, location)
	}
	if err := c.makeCache(); err != nil {
		return nil, err
	}
	lock := flock.New(whole + ".lock")
	if locked, _ := lock.TryLock(); !locked {
		return c.Stream(ctx, location) // someone else is filling the cache
	}
	r := &cachingReader{whole: whole, lock: lock, rest: &stream{client: c, ctx: ctx, url: location}}
	if err := r.open(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return c.watch(ctx, r, location, r.rest.version.Size), nil
}

// Recent returns a small file that changes, from the cache if it is younger than maxAge.
func (c *Client) Recent(ctx context.Context, location string, maxAge time.Duration) ([]byte, error) {
	if !IsURL(location) {
		return os.ReadFile(location)
	}
	cached := c.CachePath(location)
	if info, err := os.Stat(cached); err == nil && time.Since(info.ModTime()) < maxAge {
		return os.ReadFile(cached)
	}
	s := &stream{client: c, ctx: ctx, url: location}
	defer s.Close()
	content, err := io.ReadAll(io.LimitReader(s, 64<<20))
	if err == nil {
		_ = atomicfile.WriteBytes(cached, content) // without a cache it is only slower
	}
	return content, err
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
	} else if n, err = r.rest.Read(p); n > 0 {
		_, err = r.part.WriteAt(p[:n], r.position)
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
