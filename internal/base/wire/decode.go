package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/sidecrawl/sidecrawl/internal/base/inflate"
)

// ErrDecodedLimit reports a body that decompresses to more than was allowed.
var ErrDecodedLimit = errors.New("the body decompresses to more than the limit")

// Decoder removes content codings. It reuses its memory from one call to the
// next. The zero value is ready to use.
type Decoder struct {
	inflater inflate.Inflater
	gzip     gzip.Reader
	out      []byte
}

// Decode returns at most limit bytes of r's body, valid until the next call. With
// an error it still returns the part that could be decoded.
func (d *Decoder) Decode(r *Response, limit int) ([]byte, error) {
	body := r.Payload
	codings := strings.Split(strings.ToLower(strings.Join(r.Header["Content-Encoding"], ",")), ",")
	for i, coding := range slices.Backward(codings[:min(len(codings), 3)]) {
		if i < len(codings)-1 {
			body = bytes.Clone(body) // it may be in d.out
		}
		coding = strings.TrimSpace(coding)
		if isGzip(coding, body) && d.inflate(body, limit) {
			body = d.out
			continue
		}
		src, err := d.open(coding, body)
		if err != nil {
			return nil, fmt.Errorf("decoding %s: %w", coding, err)
		}
		if src == nil {
			continue
		}
		body, err = d.read(src, limit+1)
		if len(body) > limit {
			return body[:limit], ErrDecodedLimit
		}
		if err != nil {
			return body, fmt.Errorf("decoding %s: %w", coding, err)
		}
	}
	return body, nil
}

func isGzip(coding string, body []byte) bool {
	return (coding == "gzip" || coding == "x-gzip") && bytes.HasPrefix(body, []byte{0x1f, 0x8b})
}

// inflate takes the fast way, which is open to a body that is whole and within the limit.
func (d *Decoder) inflate(body []byte, limit int) (ok bool) {
	d.out, ok = d.inflater.Gzip(d.out, body, limit)
	return ok
}

// read is [io.ReadAll] into a buffer that is reused, and never grows past limit.
func (d *Decoder) read(src io.Reader, limit int) (_ []byte, err error) {
	for d.out = d.out[:0]; err == nil && len(d.out) < limit; {
		size := len(d.out)
		if size == cap(d.out) {
			d.out = append(make([]byte, 0, min(max(4*size, 64<<10), limit)), d.out...)
		}
		var n int
		n, err = src.Read(d.out[size:min(cap(d.out), limit)])
		d.out = d.out[:size+n]
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return d.out, err
}

// open returns nil if body is not really coded, whatever its header says.
func (d *Decoder) open(coding string, body []byte) (io.Reader, error) {
	switch {
	case len(body) < 2:
	case isGzip(coding, body):
		err := d.gzip.Reset(bytes.NewReader(body))
		d.gzip.Multistream(false) // browsers ignore bytes after the stream
		return &d.gzip, err
	case coding == "deflate" && body[0]&0x0f == 8 && (int(body[0])<<8|int(body[1]))%31 == 0:
		return zlib.NewReader(bytes.NewReader(body))
	case coding == "deflate": // often sent without its zlib wrapper
		return flate.NewReader(bytes.NewReader(body)), nil
	case coding == "zstd": // never asked for, but found in archives that browsers made
		// Without concurrency it starts no goroutine and needs no closing. RFC 9659 caps the window.
		return zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	case coding == "br":
		return brotli.NewReader(bytes.NewReader(body)), nil
	}
	return nil, nil
}
