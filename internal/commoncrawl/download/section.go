package download

import (
	"context"
	"fmt"
	"io"
	"os"
)

// Section returns length bytes from offset, without the cache. The file must still
// be size bytes long, or the error is [ErrChanged].
func (c *Client) Section(ctx context.Context, location string, size, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > size-offset {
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
