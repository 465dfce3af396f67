package download

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// Section returns length bytes from offset, without the cache. Unless size is -1, the
// file must still be that long, or the error is [ErrChanged].
func (c *Client) Section(ctx context.Context, location string, size, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || size >= 0 && length > size-offset {
		return nil, fmt.Errorf("%s has %d bytes, and so no %d at byte %d", location, size, length, offset)
	}
	var source io.Reader
	if IsURL(location) {
		s := &stream{client: c, ctx: ctx, url: location, offset: offset, end: offset + length, version: fileVersion{Size: size}, known: true}
		defer s.Close()
		source = s
	} else {
		file, err := os.Open(location)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = io.NewSectionReader(file, offset, length)
	}
	content := make([]byte, length)
	n, err := io.ReadFull(source, content)
	if err == io.EOF || err == io.ErrUnexpectedEOF { // bare, so they are ReadFull's own
		return nil, fmt.Errorf("%s ends at byte %d: %w", location, offset+int64(n), ErrChanged)
	}
	if err != nil {
		return nil, err
	}
	return content, ctx.Err()
}

// Tail returns up to length bytes from the end of a file, and the file's size, for one request.
func (c *Client) Tail(ctx context.Context, location string, length int64) (content []byte, size int64, err error) {
	if IsURL(location) {
		asking, cancel := context.WithCancel(ctx)
		defer cancel()
		resp, err := c.do(asking, request{method: http.MethodGet, url: location, byteRange: fmt.Sprint(-length)})
		if err != nil {
			return nil, 0, err
		}
		defer resp.Body.Close()
		start, found := versionOf(resp)
		if found.Size >= 0 && start == max(found.Size-length, 0) {
			stalled := time.AfterFunc(stallTimeout, cancel)
			content, err = io.ReadAll(io.LimitReader(resp.Body, length))
			stalled.Stop()
			if err == nil && int64(len(content)) == found.Size-start {
				return content, found.Size, nil
			}
		}
	}
	// The file is local, its server ignores Range, or the connection broke.
	if size, err = c.Size(ctx, location); err != nil {
		return nil, 0, err
	}
	if size < 0 {
		return nil, 0, fmt.Errorf("%s: the server does not say how long it is", location)
	}
	content, err = c.Section(ctx, location, size, max(size-length, 0), min(size, length))
	return content, size, err
}
