package archive

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Record is one record of a file that this program wrote.
type Record struct {
	Header         *gowarc.WarcFields
	Block          []byte
	Offset, Length int64 // in the file, compressed

	notModified string // the HTTP header of an empty revisit, if its metadata record has been read
}

// Type returns the WARC-Type.
func (r Record) Type() string { return r.Header.Get(gowarc.WarcType) }

// IsCapture reports whether r is a response or revisit record.
func (r Record) IsCapture() bool {
	kind := r.Type()
	return kind == "response" || kind == "revisit"
}

// URL returns the WARC-Target-URI.
func (r Record) URL() parser.URL { return parser.URL(r.Header.Get(gowarc.WarcTargetURI)) }

// Date returns the WARC-Date, which is when the visit started.
func (r Record) Date() (time.Time, error) {
	return time.Parse(time.RFC3339, r.Header.Get(gowarc.WarcDate))
}

func (r Record) payloadDigest() string {
	return strings.TrimPrefix(r.Header.Get(gowarc.WarcPayloadDigest), "sha1:")
}

// isEmpty reports whether r is the revisit record of a 304, and leaves the header to its original.
func (r Record) isEmpty() bool { return len(r.Block) == 0 && r.Type() == "revisit" }

// Response parses what a response or revisit record says that the server sent.
func (r Record) Response() (*wire.Response, error) { return wire.Parse(r.message()) }

func (r Record) message() []byte {
	if r.isEmpty() {
		return []byte(cmp.Or(r.notModified, "HTTP/1.1 304 Not Modified\r\n\r\n"))
	}
	return r.Block
}

// Answer is a response or revisit record, parsed.
type Answer struct {
	IndexEntry // with the media type as the header declares it
	Date       time.Time
	Response   *wire.Response
}

// Answer parses a response or revisit record of the file name.
func (r Record) Answer(name string) (a Answer, err error) {
	if a.Response, err = r.Response(); err != nil {
		return a, err
	}
	mime := revisitMime
	if r.Type() != "revisit" {
		mime = cmp.Or(parser.Response{Header: a.Response.Header}.MediaType(), "unk")
	}
	a.IndexEntry = IndexEntry{r.URL(), mime, a.Response.Status, r.payloadDigest(), r.Length, r.Offset, name}
	if r.isEmpty() {
		a.Status = http.StatusOK
	}
	a.Date, err = r.Date()
	return a, err
}
