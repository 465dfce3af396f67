package archive

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// NewWETComposer returns a composer of WARC 1.0 records, which is what readers of Common Crawl's WET files expect.
func NewWETComposer() *Composer {
	c := NewComposer()
	c.record.version = gowarc.V1_0
	return c
}

// Info returns the warcinfo record that begins the file name, as a gzip member.
func (c *Composer) Info(name string, now time.Time, fields string) []byte {
	var member bytes.Buffer
	c.begin("warcinfo", newID(), c.date(now))
	c.field(gowarc.WarcFilename, oneLine(name))
	c.write(&member, "application/warc-fields", []byte(fields))
	return member.Bytes()
}

// Conversion is the text of a capture.
type Conversion struct {
	URL      parser.URL
	Date     time.Time
	Of       string // the id of the capture's record
	Language string // ISO 639-3, or empty
	Text     string
}

// Conversion returns a conversion record, as a gzip member.
func (c *Composer) Conversion(text Conversion) []byte {
	var member bytes.Buffer
	block := []byte(text.Text)
	c.begin("conversion", newID(), c.date(text.Date))
	c.field(gowarc.WarcTargetURI, string(text.URL))
	c.field(gowarc.WarcRefersTo, text.Of)
	c.field("WARC-Identified-Content-Language", text.Language)
	c.field(gowarc.WarcPayloadDigest, "sha1:"+Digest(block))
	c.write(&member, "text/plain", block)
	return member.Bytes()
}

func (c *Composer) date(t time.Time) string {
	if c.record.version == gowarc.V1_0 { // which has no fractions of a second
		return t.UTC().Format(time.RFC3339)
	}
	return t.UTC().Format(dateLayout)
}

// Members returns a visit's records as they are stored, or fails if they have changed.
func (f *File) Members(stored journal.Stored) ([]byte, error) {
	records := make([]byte, stored.Length)
	if _, err := f.file.ReadAt(records, stored.Offset); err != nil {
		return nil, f.fault(stored.Offset, fmt.Errorf("the file ends within a visit: %w", err))
	}
	if codec.Checksum(records) != stored.CRC {
		return nil, f.fault(stored.Offset, errors.New("the records are not those that the crawl wrote"))
	}
	return records, nil
}
