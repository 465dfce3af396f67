package urlindex

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// readJournal reads a crawl folder's journal, which unlike its index is whole while it runs
// and after a kill.
func readJournal(ctx context.Context, path string, bar *progress.Bar, use func(parser.URL)) error {
	file, err := journal.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var counted int64
	for e, err := range file.Outlines(0) {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if v := e.Visit; v != nil && (v.Status == http.StatusOK || v.Status == http.StatusNotModified) {
			use(v.URL)
		}
		bar.Add(e.Offset - counted)
		counted = e.Offset
	}
	return nil
}

type barWriter struct{ *progress.Bar }

func (w barWriter) Write(p []byte) (int, error) {
	w.Add(int64(len(p)))
	return len(p), nil
}

// readCDX reads CDX or CDXJ, in any order, gzipped or not.
func readCDX(ctx context.Context, path string, bar *progress.Bar, use func(parser.URL)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReader(io.TeeReader(file, barWriter{bar}))
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		if text, err = gzip.NewReader(buffered); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	lines := bufio.NewScanner(transform.NewReader(text, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestLine)
	r := cdxReader{columns: usualColumns}
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		if err := r.read(bytes.TrimSpace(lines.Bytes()), use); err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	switch {
	case lines.Err() != nil:
		return fmt.Errorf("%s:%d: %w", path, number, lines.Err())
	case ctx.Err() == nil && !r.hasURLs: // or every page would pass for new
		return fmt.Errorf("%s lists no capture of an http or https URL", path)
	}
	return ctx.Err()
}

type cdxReader struct {
	columns string
	hasURLs bool
}

func (r *cdxReader) read(line []byte, use func(parser.URL)) error {
	switch {
	case bytes.IndexByte(line, '\r') >= 0:
		return errors.New("the lines end in CR alone; save the file with LF or CRLF")
	case len(line) == 0 || strings.IndexByte("!@#", line[0]) >= 0: // CDXJ's metadata, or a comment
		return nil
	case bytes.HasPrefix(line, []byte("CDX ")) || bytes.HasPrefix(line, []byte("CDX\t")):
		r.columns = strings.Join(strings.Fields(string(line))[1:], "")
		return nil
	}
	c, err := parseCapture(line, r.columns)
	if err != nil {
		return err
	}
	u, err := parser.ParseURL(c.url)
	if err != nil {
		return nil // archives also index dns: and urn: records
	}
	r.hasURLs = true
	if c.counts() {
		use(u)
	}
	return nil
}
