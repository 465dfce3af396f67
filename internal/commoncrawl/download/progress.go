package download

import (
	"context"
	"io"
	"os"
	"path"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
)

// WithBar returns a client whose files all count towards one bar, which the caller closes.
func (c *Client) WithBar(bar *progress.Bar) *Client {
	counting := *c
	counting.bar = bar
	return &counting
}

// watched is a file whose reading shows progress and ends with its context.
type watched struct {
	io.ReadCloser
	interrupted func() error
	bar         *progress.Bar
	ownsBar     bool
}

func (c *Client) watch(ctx context.Context, file io.ReadCloser, location string, size int64) io.ReadCloser {
	if c.bar != nil {
		return watched{file, ctx.Err, c.bar, false}
	}
	return watched{file, ctx.Err, progress.Bytes(c.Progress, path.Base(location), size), true}
}

func (c *Client) openLocal(ctx context.Context, name, location string) (io.ReadCloser, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	size := int64(-1)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	return c.watch(ctx, file, location, size), nil
}

func (w watched) Read(p []byte) (int, error) {
	if err := w.interrupted(); err != nil {
		return 0, err
	}
	n, err := w.ReadCloser.Read(p)
	w.bar.Add(int64(n))
	return n, err
}

func (w watched) Close() error {
	if w.ownsBar {
		w.bar.Close()
	}
	return w.ReadCloser.Close()
}
