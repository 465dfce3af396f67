package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

// errChanged reports that bytes read earlier belong to another version of the file.
var errChanged = errors.New("the file changed on the server while it was being read; run the command again")

// fileVersion tells one version of a remote file from another.
type fileVersion struct {
	ETag string `json:"etag"`
	Size int64  `json:"size"` // -1 if unknown
}

// stream reads a URL from an offset to its end, reconnecting where it breaks.
type stream struct {
	client  *Client
	ctx     context.Context //nolint:containedctx // Read has no other way to get it
	url     string
	offset  int64
	version fileVersion
	known   bool // version is set
	body    io.ReadCloser
	cancel  context.CancelFunc
	breaks  int // in a row, with no byte between them
}

// Stream is [Client.Open] without adding to the cache, for files too large to keep.
func (c *Client) Stream(ctx context.Context, location string) (io.ReadCloser, error) {
	if !IsURL(location) {
		return os.Open(location)
	}
	if whole, err := os.Open(c.CachePath(location)); err == nil {
		return whole, nil
	}
	s := &stream{client: c, ctx: ctx, url: location}
	if err := s.connect(); err != nil {
		return nil, err
	}
	return c.withProgress(s, location, s.version.Size), nil
}

func (s *stream) connect() error {
	header := http.Header{}
	if s.offset > 0 {
		header.Set("Range", fmt.Sprintf("bytes=%d-", s.offset))
	}
	ctx, cancel := context.WithCancel(s.ctx)
	resp, err := s.client.Do(ctx, http.MethodGet, s.url, header) //nolint:bodyclose // closed by Close
	if err != nil {
		cancel()
		return err
	}
	s.body, s.cancel = resp.Body, cancel

	found, start := fileVersion{ETag: resp.Header.Get("ETag"), Size: resp.ContentLength}, int64(0)
	if resp.StatusCode != http.StatusOK {
		span, total, _ := strings.Cut(strings.TrimPrefix(resp.Header.Get("Content-Range"), "bytes "), "/")
		first, _, _ := strings.Cut(span, "-")
		start, _ = strconv.ParseInt(first, 10, 64)
		if found.Size, err = strconv.ParseInt(total, 10, 64); err != nil {
			found.Size = -1
		}
	}
	pastEnd := resp.StatusCode == http.StatusRequestedRangeNotSatisfiable
	if s.known && s.version.differs(found) || start > s.offset || pastEnd && found.Size != s.offset {
		_ = s.Close()
		return fmt.Errorf("%s: %w", s.url, errChanged)
	}
	if !s.known || s.version.Size < 0 {
		s.version, s.known = found, true
	}
	if !pastEnd { // a server may ignore Range; a failure here shows in the next read
		_, _ = io.CopyN(io.Discard, s.body, s.offset-start)
	}
	return nil
}

func (v fileVersion) differs(other fileVersion) bool {
	return v.ETag != "" && other.ETag != "" && v.ETag != other.ETag || v.Size >= 0 && other.Size >= 0 && v.Size != other.Size
}

func (s *stream) Read(p []byte) (int, error) {
	for {
		if s.known && s.offset == s.version.Size {
			return 0, io.EOF
		}
		if s.body == nil {
			if err := s.connect(); err != nil {
				return 0, err
			}
			continue
		}
		stalled := time.AfterFunc(stallTimeout, s.cancel)
		n, err := s.body.Read(p)
		stalled.Stop()
		if s.offset += int64(n); n > 0 || err == nil {
			s.breaks = 0
			return n, nil
		}
		if errors.Is(err, io.EOF) && s.version.Size < 0 {
			return 0, io.EOF
		}
		_ = s.Close()
		err = fmt.Errorf("%s: the download broke off at byte %d: %v", s.url, s.offset, err) //nolint:errorlint // an EOF here must not pass for the end
		if s.breaks++; s.breaks > brokenRetries || s.ctx.Err() != nil {
			return 0, err
		}
		if err := s.client.wait(s.ctx, s.breaks-1, 0, err); err != nil {
			return 0, err
		}
	}
}

func (s *stream) Close() error {
	if s.body != nil {
		s.cancel()
		_ = s.body.Close()
		s.body = nil
	}
	return nil
}
