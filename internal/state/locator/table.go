package locator

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	wordSize   = 8
	offsetBits = 48
	maxWords   = 1 << 14
)

// table is a file of rows, in little-endian words. A row's first word holds the entry's
// offset and, above it, how many words of filter follow.
//
// Filters are stored inverted. So the zeros that a power cut can leave match every
// search, which costs time and hides nothing.
type table struct {
	name         string
	appendFilter func(b []byte, e *journal.Entry) []byte
}

// row is valid until the next one is read.
type row struct {
	offset int64
	filter []byte
}

func (r row) words() int { return len(r.filter) / wordSize }

func (r row) word(i int) uint64 { return ^binary.LittleEndian.Uint64(r.filter[i*wordSize:]) }

func hasRow(e *journal.Entry) bool {
	if d := e.Delivery; d != nil { // what another worker found at the end of a robots.txt's redirect
		return d.Visit != nil && d.Visit.For != "" && d.Visit.Status != 0 && d.Visit.URL.Host() != parser.URL(d.Visit.For).Host()
	}
	return e.Visit != nil && e.Visit.Stored.File != "" || e.Joined != nil || e.Start != nil || e.Control != nil || e.Opened != ""
}

func (t table) appendRow(b []byte, e *journal.Entry, offset int64) []byte {
	start := len(b)
	b = t.appendFilter(binary.LittleEndian.AppendUint64(b, 0), e)
	words := (len(b)-start)/wordSize - 1
	binary.LittleEndian.PutUint64(b[start:], uint64(offset)|uint64(words)<<offsetBits)
	return b
}

// rows yields a row for every entry that has one: from the file as far as it goes, and
// then from the journal.
func (t table) rows(dir folder.Dir, entries *journal.File) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		last := int64(-1)
		if file, err := os.Open(dir.State(t.name)); err == nil {
			defer file.Close()
			for r := range storedRows(file, entries.Size()) {
				last = r.offset
				if !yield(r, nil) {
					return
				}
			}
		}
		var filter []byte
		for e, err := range entries.From(max(last, 0)) {
			switch {
			case errors.Is(err, journal.ErrTorn):
				return // as recovery would
			case err != nil:
				yield(row{}, err)
				return
			case e.Offset > last && hasRow(&e.Entry):
				filter = t.appendFilter(filter[:0], &e.Entry)
				if !yield(row{e.Offset, filter}, nil) {
					return
				}
			}
		}
	}
}

// storedRows yields the rows that can be trusted. A power cut can leave zeros, or rows
// for entries that the journal lost.
func storedRows(file io.Reader, journalSize int64) iter.Seq[row] {
	return func(yield func(row) bool) {
		in := bufio.NewReaderSize(file, 2*maxWords*wordSize)
		previous := int64(-1)
		for b, err := in.Peek(wordSize); err == nil; b, err = in.Peek(wordSize) {
			head := binary.LittleEndian.Uint64(b)
			offset := int64(head & (1<<offsetBits - 1))
			words := int(head >> offsetBits)
			if offset <= previous || offset >= journalSize || words == 0 {
				return
			}
			b, err = in.Peek((1 + words) * wordSize)
			if err != nil || !yield(row{offset, b[wordSize:]}) {
				return
			}
			previous = offset
			_, _ = in.Discard(len(b)) // they have been peeked at
		}
	}
}
