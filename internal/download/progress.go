package download

import (
	"io"
	"path"

	"github.com/sidecrawl/sidecrawl/internal/progress"
)

type progressReader struct {
	io.ReadCloser
	bar *progress.Bar
}

func (c *Client) withProgress(r io.ReadCloser, location string, size int64) io.ReadCloser {
	return progressReader{r, progress.Bytes(c.Progress, path.Base(location), size)}
}

func (r progressReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.bar.Add(int64(n))
	return n, err
}

func (r progressReader) Close() error {
	r.bar.Close()
	return r.ReadCloser.Close()
}
