package archive

import (
	"cmp"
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

// Answer is a response or revisit record, parsed.
type Answer struct {
	IndexEntry // with the media type as the header declares it
	Date       time.Time
	Response   *wire.Response
}

// Answer parses a response or revisit record of the file name.
func (r Record) Answer(name string) (a Answer, err error) {
	if a.Response, err = wire.Parse(r.Block); err != nil {
		return a, err
	}
	mime := revisitMime
	if r.Type() != "revisit" {
		mime = cmp.Or(parser.Response{Header: a.Response.Header}.MediaType(), "unk")
	}
	a.IndexEntry = IndexEntry{r.URL(), mime, a.Response.Status, r.payloadDigest(), r.Length, r.Offset, name}
	a.Date, err = r.Date()
	return a, err
}
