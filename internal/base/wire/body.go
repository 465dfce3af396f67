package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
)

// maxChunkLine is the longest line accepted in chunk framing.
const maxChunkLine = 4096

// body reads resp's body (RFC 9112 §6.3) and reports whether the message itself,
// not the closing of the connection, marked its end.
func (r *reader) body(resp *Response) (framed bool) {
	if resp.Status < 200 || resp.Status == http.StatusNoContent || resp.Status == http.StatusNotModified {
		return resp.Status >= 200
	}
	if strings.Contains(strings.ToLower(strings.Join(resp.Header["Transfer-Encoding"], ",")), "chunked") && r.startsWithChunk() {
		return r.chunks(resp)
	}
	if length, ok := contentLength(resp.Header); ok {
		r.expect(min(length, r.limit))
		resp.Payload = r.take(min(length, r.limit))
		if len(resp.Payload) < length {
			resp.Truncated = r.cutReason(len(resp.Payload))
		}
		return true
	}
	resp.Payload = r.take(r.limit + 1)
	if len(resp.Payload) > r.limit {
		r.pos--
		resp.Payload = resp.Payload[:r.limit]
		resp.Truncated = CutByLength
	} else if !errors.Is(r.err, io.EOF) && !errors.Is(r.err, io.ErrUnexpectedEOF) { // TLS closed without a farewell
		resp.Truncated = r.cutReason(0)
	}
	return false
}

// contentLength accepts a length that is repeated, but not lengths that differ.
func contentLength(header http.Header) (length int, ok bool) {
	for value := range strings.SplitSeq(strings.Join(header["Content-Length"], ","), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || n < 0 || ok && n != length {
			return 0, false
		}
		length, ok = n, true
	}
	return length, ok
}

// startsWithChunk is false for a body that is declared chunked but is not, as in
// archives whose writer removed the framing and kept the header.
func (r *reader) startsWithChunk() bool {
	start := r.pos
	_, ok := r.chunkSize()
	r.pos = start
	return ok || start == len(r.buf)
}

func (r *reader) chunkSize() (int, bool) {
	line, ok := r.line(r.pos + maxChunkLine)
	digits, _, _ := bytes.Cut(line, []byte(";"))
	size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 31)
	return int(size), ok && err == nil
}

func (r *reader) chunks(resp *Response) (framed bool) {
	// Framing is not payload, so it needs a limit of its own: that of one-byte chunks.
	end := r.pos + 6*r.limit + maxChunkLine
	for {
		size, ok := r.chunkSize()
		if ok && size == 0 {
			return r.trailer()
		}
		if !ok {
			resp.Truncated = r.cutReason(0)
			return false
		}
		data := r.take(min(size, r.limit-len(resp.Payload)))
		resp.Payload = append(r.grow(resp.Payload, len(data)), data...)
		if len(data) < size {
			resp.Truncated = r.cutReason(len(resp.Payload))
			return false
		}
		if r.pos > end {
			resp.Truncated = CutByLength
			return false
		}
		if rest, _ := r.line(r.pos + maxChunkLine); len(bytes.TrimSpace(rest)) > 0 { // the chunk was longer than it said
			resp.Truncated = CutByDisconnect
			return false
		}
	}
}

// trailer consumes the fields after the last chunk, and reports whether they ended.
func (r *reader) trailer() bool {
	for end := r.pos + MaxHeader; ; {
		if line, ok := r.line(end); !ok || len(line) == 0 {
			return ok
		}
	}
}

func (r *reader) cutReason(payloadLen int) string {
	switch {
	case payloadLen >= r.limit:
		return CutByLength
	case errors.Is(r.err, os.ErrDeadlineExceeded):
		return CutByTime
	}
	return CutByDisconnect
}
