package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
)

// MaxHeader is the most bytes accepted before a response's body.
const MaxHeader = 256 << 10

// Room is made for firstRoom bytes at once, and for up to trustedRoom on a server's word that they will come.
const firstRoom, trustedRoom = 32 << 10, 512 << 10

// Why a body is incomplete, in the words of the WARC-Truncated field.
const (
	CutByLength     = "length"
	CutByTime       = "time"
	CutByDisconnect = "disconnect"
	CutByChoice     = "unspecified" // after its header, since it was not wanted
)

// Errors for input that holds no usable response.
var (
	ErrNoResponse  = errors.New("the connection closed before any answer")
	ErrNotHTTP     = errors.New("the answer is not HTTP")
	ErrHeaderLimit = errors.New("the response header is larger than 256 KiB")
)

// Response is one final HTTP response.
type Response struct {
	Status    int
	Header    http.Header
	Raw       []byte // as received, from the status line on; interim 1xx responses are left out
	HeaderLen int    // of Raw
	Payload   []byte // the body without chunk framing, still content-encoded
	Truncated string // empty if the body is whole
	Reusable  bool   // the connection can carry another request
}

// Parse reads the response stored in a WARC block. The result shares its memory.
func Parse(block []byte) (*Response, error) {
	r := reader{grow: slices.Grow[[]byte], buf: block, err: io.EOF, limit: len(block)}
	return r.response()
}

// Grow is like [slices.Grow], but may take the memory that it has moved out of for another use.
type Grow func(buf []byte, n int) []byte

// Wants says by a response's header whether its body is to be read. Nil wants every one.
type Wants func(status int, header http.Header) bool

// Read reads one response from src into memory that grow gives. It cuts a payload longer than
// limit, and stops after the header of a response that is not wanted. A failure after the
// header truncates the body and is not an error.
func Read(src io.Reader, grow Grow, limit int, wants Wants) (*Response, error) {
	r := reader{src: src, grow: grow, limit: limit, wants: wants}
	return r.response()
}

// reader is a window on a stream that keeps everything read so far.
type reader struct {
	src      io.Reader
	grow     Grow
	buf      []byte
	pos      int // in buf, of the first byte not yet consumed
	err      error
	limit    int
	wants    Wants
	declared int // where the header says that the body ends
}

// fill reads more, and reports whether any came.
func (r *reader) fill() bool {
	for had := len(r.buf); r.err == nil; {
		switch {
		case cap(r.buf) > had:
		case had > trustedRoom && r.declared > had:
			r.buf = r.grow(r.buf, r.declared-had)
		default:
			r.buf = r.grow(r.buf, max(had, firstRoom))
		}
		var n int
		n, r.err = r.src.Read(r.buf[had:cap(r.buf)])
		r.buf = r.buf[:had+n]
		if n > 0 {
			return true
		}
	}
	return false
}

// expect makes room for n more bytes: at once if they are few, and otherwise when many have come.
func (r *reader) expect(n int) {
	r.declared = r.pos + n
	if room := min(r.declared, trustedRoom) - len(r.buf); room > 0 && r.err == nil {
		r.buf = r.grow(r.buf, room)
	}
}

// take consumes n bytes, or as many as come.
func (r *reader) take(n int) []byte {
	for len(r.buf)-r.pos < n {
		if !r.fill() {
			break
		}
	}
	start := r.pos
	r.pos += min(n, len(r.buf)-start)
	return r.buf[start:r.pos]
}

// line consumes a line that ends before offset end, and returns it without its ending.
func (r *reader) line(end int) (line []byte, ok bool) {
	for from := r.pos; ; {
		if n := bytes.IndexByte(r.buf[from:], '\n'); n >= 0 && from+n < end {
			line, r.pos = r.buf[r.pos:from+n], from+n+1
			return bytes.TrimSuffix(line, []byte("\r")), true
		}
		from = len(r.buf)
		if from >= end || !r.fill() {
			return nil, false
		}
	}
}

func (r *reader) response() (*Response, error) {
	for {
		start, persistent, status, err := r.statusLine()
		if err != nil {
			return nil, err
		}
		header, err := r.header()
		if err != nil {
			return nil, err
		}
		if status < 200 && status != http.StatusSwitchingProtocols {
			continue
		}
		resp := &Response{Status: status, Header: header, HeaderLen: r.pos - start}
		if r.wants != nil && !r.wants(status, header) {
			resp.Raw = r.buf[start:r.pos]
			resp.Truncated = CutByChoice
			return resp, nil
		}
		framed := r.body(resp)
		resp.Raw = r.buf[start:r.pos]
		connection := strings.ToLower(strings.Join(header["Connection"], ","))
		persistent = !strings.Contains(connection, "close") && (persistent || strings.Contains(connection, "keep-alive"))
		resp.Reusable = framed && persistent && resp.Truncated == "" && r.pos == len(r.buf) && r.err == nil
		return resp, nil
	}
}

// statusLine reads up to the end of the status line and says where that began.
func (r *reader) statusLine() (start int, persistent bool, status int, err error) {
	var line []byte
	for len(bytes.TrimSpace(line)) == 0 { // some servers send blank lines first
		var ok bool
		start = r.pos
		line, ok = r.line(MaxHeader)
		if !ok {
			return 0, false, 0, r.headerError()
		}
	}
	// Browsers also pass over a few stray bytes, such as a byte-order mark.
	const maxStray = 4
	stray := bytes.IndexAny(line[:min(len(line), maxStray+1)], "Hh")
	if stray < 0 {
		return 0, false, 0, ErrNotHTTP
	}
	words := bytes.Fields(line[stray:min(len(line), 64)])
	if len(words) < 2 || !bytes.EqualFold(words[0][:min(4, len(words[0]))], []byte("HTTP")) {
		return 0, false, 0, ErrNotHTTP
	}
	status, err = strconv.Atoi(string(words[1][:min(3, len(words[1]))]))
	if err != nil || status < 100 {
		return 0, false, 0, ErrNotHTTP
	}
	return start + stray, bytes.EqualFold(words[0], []byte("HTTP/1.1")), status, nil
}

// header reads fields up to the blank line.
func (r *reader) header() (http.Header, error) {
	for start, count := r.pos, 0; ; count++ {
		line, ok := r.line(MaxHeader)
		if !ok {
			return nil, r.headerError()
		}
		if len(line) == 0 {
			return parseFields(string(r.buf[start:r.pos]), min(count, 64)), nil
		}
	}
}

// parseFields skips lines that are not fields. Names and values share text's memory.
func parseFields(text string, expected int) http.Header {
	header := make(http.Header, expected)
	values := make([]string, 0, expected)
	for text != "" {
		end, folded := strings.IndexByte(text, '\n')+1, false
		hasName := strings.Contains(text[:end], ":")
		for end < len(text) && (text[end] == ' ' || text[end] == '\t') {
			end += strings.IndexByte(text[end:], '\n') + 1
			folded = true
		}
		name, value, _ := strings.Cut(text[:end], ":")
		text = text[end:]
		if !hasName {
			continue
		}
		name = http.CanonicalHeaderKey(strings.TrimSpace(name))
		value = strings.TrimFunc(value, isBlank)
		if folded {
			value = strings.Join(strings.FieldsFunc(value, isBlank), " ")
		}
		if earlier, ok := header[name]; ok {
			header[name] = append(earlier, value)
		} else {
			values = append(values, value)
			header[name] = slices.Clip(values[len(values)-1:])
		}
	}
	return header
}

func isBlank(c rune) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

func (r *reader) headerError() error {
	switch {
	case len(r.buf) >= MaxHeader:
		return ErrHeaderLimit
	case errors.Is(r.err, os.ErrDeadlineExceeded):
		return r.err
	case len(r.buf) == 0:
		return ErrNoResponse
	case !errors.Is(r.err, io.EOF):
		return r.err
	case !bytes.Contains(bytes.ToUpper(r.buf), []byte("HTTP")):
		return ErrNotHTTP
	}
	return io.ErrUnexpectedEOF
}
