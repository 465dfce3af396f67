package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// ErrChanged reports that bytes read earlier belong to another version of the file.
var ErrChanged = errors.New("the file changed on the server while it was being read; run the command again")

// fileVersion tells one version of a remote file from another.
type fileVersion struct {
	ETag     string `json:"etag"`
	Modified string `json:"modified"`
	Size     int64  `json:"size"` // -1 if unknown
}

// stream reads a URL from an offset to its end, reconnecting where it breaks.
type stream struct {
	client  *Client
	ctx     context.Context //nolint:containedctx // Read has no other way to get it
	url     string
	offset  int64
	end     int64 // where the caller will stop reading, if not 0
	skip    int64 // bytes of body that lie before offset: a server may ignore Range
	version fileVersion
	known   bool // version is set
	body    io.ReadCloser
	cancel  context.CancelFunc
	breaks  int // in a row, with no byte between them

	triesOnce bool // the caller can do without the file
}

// Stream is [Client.Open] without adding to the cache, for files too large to keep.
func (c *Client) Stream(ctx context.Context, location string) (io.ReadCloser, error) {
	if !IsURL(location) {
		return c.openLocal(ctx, location, location)
	}
	if whole, err := c.openLocal(ctx, c.CachePath(location), location); err == nil {
		return whole, nil
	}
	s := &stream{client: c, ctx: ctx, url: location}
	if err := s.connect(); err != nil {
		return nil, err
	}
	return c.watch(ctx, s, location, s.version.Size), nil
}

func (s *stream) connect() error {
	r := request{method: http.MethodGet, url: s.url, triesOnce: s.triesOnce}
	if s.end > 0 {
		r.byteRange = fmt.Sprintf("%d-%d", s.offset, s.end-1)
	} else if s.offset > 0 {
		r.byteRange = fmt.Sprintf("%d-", s.offset)
	}
	ctx, cancel := context.WithCancel(s.ctx)
	resp, err := s.client.do(ctx, r) //nolint:bodyclose // closed by Close
	if err != nil {
		cancel()
		return err
	}
	s.body, s.cancel = resp.Body, cancel

	start, found := versionOf(resp)
	pastEnd := resp.StatusCode == http.StatusRequestedRangeNotSatisfiable
	if s.known && s.version.differs(found) || start > s.offset || pastEnd && found.Size != s.offset {
		_ = s.Close()
		return fmt.Errorf("%s: %w", s.url, ErrChanged)
	}
	if s.known && found.Size < 0 {
		found.Size = s.version.Size
	}
	s.version = found
	s.known = true
	s.skip = s.offset - start
	return nil
}

// versionOf returns where in its file a response starts, and which version that file is.
func versionOf(resp *http.Response) (start int64, v fileVersion) {
	v = fileVersion{ETag: resp.Header.Get("ETag"), Modified: resp.Header.Get("Last-Modified"), Size: resp.ContentLength}
	if resp.StatusCode == http.StatusOK {
		return 0, v
	}
	span, total, _ := strings.Cut(strings.TrimPrefix(resp.Header.Get("Content-Range"), "bytes "), "/")
	first, _, _ := strings.Cut(span, "-")
	start, _ = strconv.ParseInt(first, 10, 64)
	var err error
	if v.Size, err = strconv.ParseInt(total, 10, 64); err != nil {
		v.Size = -1
	}
	return start, v
}

func (v fileVersion) differs(other fileVersion) bool {
	switch {
	case v.Size >= 0 && other.Size >= 0 && v.Size != other.Size:
		return true
	case v.ETag != "" && other.ETag != "":
		return v.ETag != other.ETag
	}
	return v.Modified != "" && other.Modified != "" && v.Modified != other.Modified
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
		if skipped := min(int64(n), s.skip); skipped > 0 {
			n, s.skip = copy(p, p[skipped:n]), s.skip-skipped
		}
		s.offset += int64(n)
		switch {
		case n > 0 || len(p) == 0:
			s.breaks = 0
			return n, nil
		case err == nil:
			continue
		case errors.Is(err, io.EOF) && s.version.Size < 0 && s.skip == 0:
			return 0, io.EOF
		}
		_ = s.Close()
		if s.ctx.Err() != nil {
			return 0, s.ctx.Err()
		}
		err = fmt.Errorf("%s: the download broke off at byte %d: %v", s.url, s.offset, err) //nolint:errorlint // an EOF here must not pass for the end
		s.breaks++
		if s.breaks > outageRetries || s.triesOnce {
			return 0, failure{err, outageRetries}
		}
		if err := s.client.wait(s.ctx, s.breaks-1, err); err != nil {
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
