package archive

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/base/deflate"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	dateLayout = "2006-01-02T15:04:05.000000Z"

	// Records below smallRecord bytes, and bodies that are compressed already, are stored.
	smallRecord = 1024

	maxFields = 16 // of a record's header

	tdmrepPurpose = "tdmrep"

	// headerField is where a metadata record keeps the HTTP header of an empty revisit.
	headerField = "responseHeader"
)

// Composer turns visits into compressed records. It keeps its compressors, so it
// must not be shared between goroutines.
type Composer struct {
	marshaler gowarc.Marshaler
	deflate   deflate.Writer
	stored    *gzip.Writer
	buffer    *bufio.Writer // gathers the marshaler's many small writes
	record    record
}

// NewComposer returns a composer.
func NewComposer() *Composer {
	stored, _ := gzip.NewWriterLevel(nil, gzip.NoCompression) // the level is valid
	c := &Composer{marshaler: gowarc.NewMarshaler(), stored: stored, buffer: bufio.NewWriter(nil)}
	c.record.version = gowarc.V1_1
	for range maxFields {
		c.record.header.Add("", "")
	}
	return c
}

// Compose replaces out's content with v's records, and sets v.Stored as if they
// stood at the start of a file. If v has an Original, the body is left out.
func (c *Composer) Compose(out *bytes.Buffer, v *journal.Visit, capture Capture) {
	out.Reset()
	expected := len(capture.Response)
	if !capture.Compressed {
		expected /= 4 // what a page usually comes to
	}
	out.Grow(4*smallRecord + expected)
	date := v.Start.UTC().Format(dateLayout)
	requestID := newID()
	responseID := newID()
	begin := func(kind, id, concurrentTo string) {
		c.begin(kind, id, date)
		c.field(gowarc.WarcTargetURI, string(v.URL))
		c.field(gowarc.WarcConcurrentTo, concurrentTo)
		if v.Addr.IsValid() && kind != "metadata" {
			c.field(gowarc.WarcIPAddress, v.Addr.String())
		}
	}

	begin("request", requestID, "")
	c.write(out, "application/http;msgtype=request", capture.Request)

	v.Stored = journal.Stored{}
	subject := requestID
	if capture.Response != nil {
		subject = responseID
		v.Stored.ResponseID = responseID
		v.Stored.ResponseOffset = int64(out.Len())
		v.Stored.IsEmpty = v.Original != nil && v.Status == http.StatusNotModified
		block, contentType := capture.Response, "application/http;msgtype=response"
		if v.Original == nil {
			begin("response", responseID, requestID)
			c.field(gowarc.WarcTruncated, v.Truncated)
		} else {
			begin("revisit", responseID, requestID)
			c.referTo(v)
			block = block[:capture.HeaderLen]
		}
		if v.Stored.IsEmpty { // replay tools serve a revisit's own header if it has one, and a 304 has no body
			block, contentType = nil, ""
		}
		c.field(gowarc.WarcPayloadDigest, "sha1:"+v.Digest)
		c.writeDigested(out, contentType, block, capture.digestOf(block), !capture.Compressed)
		v.Stored.ResponseLength = int64(out.Len()) - v.Stored.ResponseOffset
	}

	begin("metadata", newID(), subject)
	c.write(out, "application/warc-fields", outcome(v, capture))
	v.Stored.Length = int64(out.Len())
	v.Stored.CRC = codec.Checksum(out.Bytes())
}

func (c *Composer) referTo(v *journal.Visit) {
	if v.Status == http.StatusNotModified {
		c.field(gowarc.WarcProfile, gowarc.ProfileServerNotModifiedV1_1)
	} else {
		c.field(gowarc.WarcProfile, gowarc.ProfileIdenticalPayloadDigestV1_1)
	}
	c.field(gowarc.WarcRefersTo, v.Original.ID)
	c.field(gowarc.WarcRefersToTargetURI, string(v.Original.URL))
	c.field(gowarc.WarcRefersToDate, v.Original.Date.UTC().Format(dateLayout))
}

// outcome is the block of a visit's metadata record.
func outcome(v *journal.Visit, capture Capture) []byte {
	block := strconv.AppendFloat(append(make([]byte, 0, 64), "fetchTimeMs: "...), float64(v.Took)/float64(time.Millisecond), 'f', 3, 64)
	add := func(name, value string) { block = append(block, "\r\n"+name+": "+value...) }
	switch {
	case v.IsTDMRep:
		add("purpose", tdmrepPurpose)
	case v.Purpose == journal.Robots:
		add("purpose", v.Purpose.String())
		add("robotsFor", v.For)
	case v.Purpose == journal.Asset:
		add("purpose", v.Purpose.String())
	default:
		add("purpose", v.Purpose.String())
		add("hop", strconv.Itoa(int(v.Hop)))
	}
	if v.Original != nil {
		add("bytesReceived", strconv.FormatInt(v.Bytes, 10))
	}
	if v.Stored.IsEmpty {
		add(headerField, strconv.QuoteToASCII(string(capture.Response[:capture.HeaderLen])))
	}
	if v.Cause != "" {
		add("error", v.Cause+": "+oneLine(v.Detail))
	}
	return append(block, "\r\n"...)
}

func (c *Composer) begin(kind, id, date string) {
	c.record.header = c.record.header[:0]
	c.field(gowarc.WarcType, kind)
	c.field(gowarc.WarcRecordID, id)
	c.field(gowarc.WarcDate, date)
}

// field adds a header field unless its value is empty. No value is free text.
// Entries are filled in place, because Add would allocate one and respell its name.
func (c *Composer) field(name, value string) {
	if n := len(c.record.header); value != "" {
		c.record.header = c.record.header[:n+1]
		c.record.header[n].Name = name
		c.record.header[n].Value = value
	}
}

func (c *Composer) write(out *bytes.Buffer, contentType string, content []byte) {
	c.writeDigested(out, contentType, content, Digest(content), true)
}

func (c *Composer) writeDigested(out *bytes.Buffer, contentType string, content []byte, digest string, compressible bool) {
	c.field(gowarc.WarcBlockDigest, "sha1:"+digest)
	c.field(gowarc.ContentType, contentType)
	c.field(gowarc.ContentLength, strconv.Itoa(len(content)))
	c.record.block.content.Reset(content)

	var member io.WriteCloser
	if compressible && len(content) >= smallRecord {
		c.deflate.Reset(out)
		member = &c.deflate
	} else {
		c.stored.Reset(out)
		member = c.stored
	}
	c.buffer.Reset(member)
	_, _, _ = c.marshaler.Marshal(c.buffer, &c.record, 0) // from memory to memory: it cannot fail
	_ = c.buffer.Flush()
	_ = member.Close()
	c.record.block.content.Reset(nil)
}

// record is as much of a gowarc record as its marshaler calls. gowarc's own builder
// is unsafe for concurrent use and allocates 100 KB a record.
type record struct {
	gowarc.WarcRecord
	version *gowarc.WarcVersion
	header  gowarc.WarcFields
	block   block
}

type block struct {
	gowarc.Block
	content bytes.Reader
}

func (r *record) Version() *gowarc.WarcVersion   { return r.version }
func (r *record) WarcHeader() *gowarc.WarcFields { return &r.header }
func (r *record) Block() gowarc.Block            { return &r.block }
func (b *block) RawBytes() (io.Reader, error)    { return &b.content, nil }

func newID() string { return "<" + uuid.New().URN() + ">" }

// oneLine keeps text from starting a field of its own.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
