package archive

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/extsort"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	timestampLayout = "20060102150405"
	revisitMime     = "warc/revisit"
)

// IndexEntry is the JSON of a CDXJ line. pywb writes numbers as strings.
type IndexEntry struct {
	URL      parser.URL `json:"url"`
	Mime     string     `json:"mime"`
	Status   int        `json:"status,string"` // with which it replays
	Digest   string     `json:"digest"`
	Length   int64      `json:"length,string"`
	Offset   int64      `json:"offset,string"`
	Filename string     `json:"filename"`
}

// EntryOf returns the entry for a visit that has a response or revisit record.
func EntryOf(v *journal.Visit) IndexEntry {
	e := IndexEntry{v.URL, cmp.Or(v.MediaType, "unk"), v.Status, v.Digest, v.Stored.ResponseLength, v.Stored.ResponseOffset, v.Stored.File}
	if v.Original != nil {
		e.Mime = revisitMime
	}
	if v.Stored.IsEmpty {
		e.Status = http.StatusOK
	}
	return e
}

// IsRevisit reports whether the payload is in another record.
func (e IndexEntry) IsRevisit() bool { return e.Mime == revisitMime }

// Replays reports whether the record belongs in an index. One that holds a 304's header, as the
// first release's revisits do, would be served as an empty page in place of the capture before it.
func (e IndexEntry) Replays() bool { return e.Status != http.StatusNotModified }

// Line returns the entry's CDXJ line, with its ending.
func (e IndexEntry) Line(key string, date time.Time) []byte {
	fields, _ := json.Marshal(e) // strings and numbers always encode
	line := date.UTC().AppendFormat([]byte(key+" "), timestampLayout)
	return append(append(append(line, ' '), fields...), '\n')
}

// Index collects CDXJ lines and writes them sorted. It must be closed.
type Index struct {
	sorter *extsort.Sorter
	keys   keyer
}

// NewIndex returns an empty index that spills to dir.
func NewIndex(dir string) *Index {
	return &Index{sorter: extsort.New(dir, 64<<20), keys: newKeyer()}
}

// AddVisit indexes a visit's response or revisit record, if it has one.
func (x *Index) AddVisit(v *journal.Visit) {
	if v.Stored.ResponseLength > 0 {
		x.Add(EntryOf(v), v.Start)
	}
}

// Add indexes a record made at date, if it replays.
func (x *Index) Add(e IndexEntry, date time.Time) {
	if e.Replays() {
		x.sorter.Add(e.Line(x.keys.key(e.URL), date))
	}
}

// WriteTo writes the lines in byte order.
func (x *Index) WriteTo(w io.Writer) (written int64, err error) {
	for line := range x.sorter.All() {
		n, err := w.Write(line)
		written += int64(n)
		if err != nil {
			return written, err
		}
	}
	return written, x.sorter.Err()
}

// Save replaces the file at path with the index.
func (x *Index) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := x.WriteTo(w)
		return err
	})
}

// Close frees the index's temporary file.
func (x *Index) Close() error { return x.sorter.Close() }

// ParseIndexLine reads one line of an index.
func ParseIndexLine(line string) (key string, date time.Time, e IndexEntry, err error) {
	key, rest, _ := strings.Cut(line, " ")
	timestamp, fields, _ := strings.Cut(rest, " ")
	if date, err = time.Parse(timestampLayout, timestamp); err == nil {
		err = json.Unmarshal([]byte(fields), &e)
	}
	return key, date, e, err
}
