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
	"testing"
	"testing/iotest"

	"github.com/andybalholm/brotli"
	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	ok      = "HTTP/1.1 200 OK\r\n"
	chunked = ok + "Transfer-Encoding: chunked\r\n\r\n"
	six     = "Content-Length: 6\r\n\r\nabcdef"
)

// poison is a [Grow] that gives little room, and spoils the memory that it leaves.
func poison(buf []byte, n int) []byte {
	if len(buf) < 256 {
		n = min(n, max(len(buf), 16))
	}
	grown := slices.Grow(buf, n)
	if cap(grown) != cap(buf) {
		clear(buf)
	}
	return grown
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		before, raw, after string // what was sent; only raw is kept
		payload, truncated string
		reusable           bool
	}{
		"length":            {raw: ok + six, payload: "abcdef", reusable: true},
		"chunks":            {raw: chunked + "2;x=y\r\nab\r\n04 \r\ncdef\r\n0\r\nTrailer: 1\r\n\r\n", payload: "abcdef", reusable: true},
		"to the close":      {raw: ok + "\r\nabcdef", payload: "abcdef"},
		"HTTP/1.0":          {raw: "HTTP/1.0 200 OK\r\n" + six, payload: "abcdef"},
		"1.0, kept alive":   {raw: "HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\n" + six, payload: "abcdef", reusable: true},
		"asked to close":    {raw: ok + "Connection: close\r\n" + six, payload: "abcdef"},
		"no body":           {raw: "HTTP/1.1 304 x\r\nContent-Length: 6\r\n\r\n", reusable: true},
		"interim":           {before: "HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n", raw: ok + six, payload: "abcdef", reusable: true},
		"stray bytes":       {before: "\r\n\uFEFF", raw: ok + six, payload: "abcdef", reusable: true},
		"sloppy":            {raw: "http/1.1  200\nno colon\n: x\ncontent-length : 6, 6\n\nabcdef", payload: "abcdef", reusable: true},
		"two lengths":       {raw: ok + "Content-Length: 2\r\n" + six, payload: "abcdef"},
		"body starts blank": {raw: ok + "Content-Length: 3\r\n\r\n\r\na", payload: "\r\na", reusable: true},
		"not chunked":       {raw: chunked + "<html>", payload: "<html>"},
		"more than said":    {raw: ok + six, after: "g", payload: "abcdef"},
		"less than said":    {raw: ok + "Content-Length: 6\r\n\r\nabc", payload: "abc", truncated: CutByDisconnect},
		"no last chunk":     {raw: chunked + "3\r\nabc\r\n", payload: "abc", truncated: CutByDisconnect},
		"long chunk":        {raw: chunked + "2\r\nabc\r\n", after: "0\r\n\r\n", payload: "ab", truncated: CutByDisconnect},
		"length, over":      {raw: ok + "Content-Length: 7\r\n\r\nabcdef", after: "g", payload: "abcdef", truncated: CutByLength},
		"chunks, over":      {raw: chunked + "6\r\nabcdef\r\n1\r\n", after: "g\r\n0\r\n\r\n", payload: "abcdef", truncated: CutByLength},
		"unframed, over":    {raw: ok + "\r\nabcdef", after: "g", payload: "abcdef", truncated: CutByLength},
	} {
		resp, err := Read(strings.NewReader(c.before+c.raw+c.after), poison, 6, nil)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if string(resp.Raw) != c.raw || string(resp.Payload) != c.payload || resp.Truncated != c.truncated || resp.Reusable != c.reusable {
			t.Errorf("%s: raw %q, payload %q, truncated %q, reusable %v", name, resp.Raw, resp.Payload, resp.Truncated, resp.Reusable)
		}
	}
}

func TestFields(t *testing.T) {
	const head = ok + "a: 1\r\nB: 2\r\n\t3 \r\nbroken\r\nA:\xe0 \r\nc:\r\n\r\n"
	resp, err := Parse([]byte(head + "body"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(http.Header{"A": {"1", "\xe0"}, "B": {"2 3"}, "C": {""}}, resp.Header); diff != "" || resp.HeaderLen != len(head) {
		t.Errorf("a header of %d bytes (-want +got):\n%s", resp.HeaderLen, diff)
	}
}

// endless repeats a text for ever.
func endless(text string) io.Reader { return &repeater{text: text} }

type repeater struct {
	text string
	at   int
}

func (r *repeater) Read(p []byte) (int, error) {
	n := copy(p, r.text[r.at:])
	r.at = (r.at + n) % len(r.text)
	return n, nil
}

func TestUnusableAnswers(t *testing.T) {
	for want, sources := range map[error][]io.Reader{
		ErrNoResponse:          {strings.NewReader("")},
		ErrNotHTTP:             {strings.NewReader("SSH-2.0\r\n"), strings.NewReader("<html>"), strings.NewReader("HTTP/1.1 OK\r\n\r\n")},
		io.ErrUnexpectedEOF:    {strings.NewReader(ok + "Content-Le")},
		os.ErrDeadlineExceeded: {iotest.ErrReader(os.ErrDeadlineExceeded)},
		ErrHeaderLimit:         {endless("\n"), endless("HTTP/1.1 100 Continue\r\n\r\n"), io.MultiReader(strings.NewReader(ok), endless("A: b\r\n"))},
	} {
		for i, src := range sources {
			if _, err := Read(src, poison, 100, nil); !errors.Is(err, want) {
				t.Errorf("source %d gave %v, want %v", i, err, want)
			}
		}
	}
}

func TestEndlessBodiesAreCut(t *testing.T) {
	for _, c := range []struct {
		head string
		body io.Reader
		want string
	}{
		{ok + "\r\n", endless("a"), CutByLength},
		{chunked, endless("1\r\na\r\n"), CutByLength},
		{chunked, endless("1;" + strings.Repeat("x", 1000) + "\r\na\r\n"), CutByLength},
		{ok + "\r\nabc", iotest.ErrReader(os.ErrDeadlineExceeded), CutByTime},
		{chunked + "5\r\nabc", iotest.ErrReader(os.ErrDeadlineExceeded), CutByTime},
	} {
		resp, err := Read(io.MultiReader(strings.NewReader(c.head), c.body), poison, 4096, nil)
		if err != nil || resp.Truncated != c.want || len(resp.Raw) > 8*4096 {
			t.Errorf("%q: %v, or not cut by %s", c.head, err, c.want)
		}
	}
}

func pack(w io.WriteCloser, out *bytes.Buffer, text string) string {
	out.Reset()
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestDecode(t *testing.T) {
	var out bytes.Buffer
	text := strings.Repeat("abcd", 1024)
	gzipped := pack(gzip.NewWriter(&out), &out, text)
	raw, _ := flate.NewWriter(&out, 1)
	standard, _ := zstd.NewWriter(&out)
	var d Decoder
	for _, c := range [][2]string{
		{"", text}, {"identity", text}, {"UTF-8", text}, {"gzip", text},
		{"GZIP", gzipped}, {"x-gzip", gzipped + "\n"}, {"gzip", gzipped + "<!-- served in 3 ms -->"},
		{"gzip, gzip", pack(gzip.NewWriter(&out), &out, gzipped)},
		{"deflate", pack(zlib.NewWriter(&out), &out, text)}, {"deflate", pack(raw, &out, text)},
		{"br", pack(brotli.NewWriter(&out), &out, text)}, {"zstd", pack(standard, &out, text)},
	} {
		resp := &Response{Header: http.Header{"Content-Encoding": {c[0]}}, Payload: []byte(c[1])}
		if got, err := d.Decode(resp, len(text)); err != nil || string(got) != text {
			t.Errorf("%s: %d bytes, %v", c[0], len(got), err)
		}
		if got, err := d.Decode(resp, len(text)-1); c[1] != text && (!errors.Is(err, ErrDecodedLimit) || len(got) != len(text)-1) {
			t.Errorf("%s past the limit: %d bytes, %v", c[0], len(got), err)
		}
	}
	torn := &Response{Header: http.Header{"Content-Encoding": {"gzip"}}, Payload: []byte(gzipped[:len(gzipped)-4])}
	if got, err := d.Decode(torn, len(text)); err == nil || string(got) != text {
		t.Errorf("a torn body gave %d bytes, %v", len(got), err)
	}
}

func TestDecodingTakesNoMoreMemoryThanItsLimit(t *testing.T) {
	const limit = 300_000
	var out bytes.Buffer
	var d Decoder
	bomb := &Response{Header: http.Header{"Content-Encoding": {"gzip"}}, Payload: []byte(pack(gzip.NewWriter(&out), &out, strings.Repeat(" ", 4*limit)))}
	if got, err := d.Decode(bomb, limit); !errors.Is(err, ErrDecodedLimit) || len(got) != limit || cap(got) > limit+1 {
		t.Errorf("%d bytes in a buffer of %d, %v", len(got), cap(got), err)
	}
}

// FuzzRead holds that how the bytes arrive changes nothing, and that an archived
// response reads as the live one did.
func FuzzRead(f *testing.F) {
	f.Add([]byte(ok + "A: b\r\n c\r\n" + six))
	f.Add([]byte("HTTP/1.1 100\n\n" + chunked + "2\r\nab\r\n1;x\nc\n0\r\nA: b\r\n\r\n"))
	f.Add([]byte(ok + "Content-Encoding: deflate,br,gzip\r\n\r\n\x1f\x8b\x08"))
	var d Decoder
	f.Fuzz(func(t *testing.T, sent []byte) {
		const limit = 40
		live, err := Read(bytes.NewReader(sent), poison, limit, nil)
		slow, slowErr := Read(iotest.OneByteReader(bytes.NewReader(sent)), poison, limit, nil)
		if err != nil || slowErr != nil {
			if !errors.Is(slowErr, err) {
				t.Fatalf("at once: %v; byte by byte: %v", err, slowErr)
			}
			return
		}
		slow.Reusable = live.Reusable // only bytes that have come can show that more were sent
		if diff := cmp.Diff(live, slow); diff != "" || len(live.Payload) > limit || !bytes.Contains(sent, live.Raw) {
			t.Fatalf("%q (-at once +byte by byte):\n%s", live.Raw, diff)
		}
		stored, err := Parse(live.Raw)
		if err != nil || stored.Status != live.Status || live.Truncated == "" && !bytes.Equal(stored.Payload, live.Payload) {
			t.Fatalf("%q is read again as %+v, %v", live.Raw, stored, err)
		}
		if body, _ := d.Decode(live, 2*limit); len(body) > 2*limit {
			t.Fatalf("decoded %d bytes", len(body))
		}
	})
}

func TestALargeBodyOfKnownLengthIsMovedOnlyAFewTimes(t *testing.T) {
	const size = 10 << 20
	asked := 0
	grow := func(buf []byte, n int) []byte {
		asked += len(buf) + n
		return append(make([]byte, 0, len(buf)+n), buf...)
	}
	head := strings.NewReader(ok + "Content-Length: " + strconv.Itoa(size) + "\r\n\r\n")
	resp, err := Read(io.MultiReader(head, endless(strings.Repeat("a", 1<<16))), grow, size, nil)
	if err != nil || len(resp.Payload) != size || asked > size+4*trustedRoom {
		t.Errorf("%v, after asking for %d bytes", err, asked)
	}
}
