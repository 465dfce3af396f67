package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// File is a WARC file opened for reading, even while a crawl appends to it. It trusts
// gzip's checksums, where [Records] checks everything, and is cheap enough to open at
// any offset. One goroutine uses it, for one sequence at a time.
type File struct {
	Name   string // as it is, or will be, once sealed
	Size   int64  // when it was opened
	IsOpen bool   // not yet sealed

	file   *os.File
	reader warcscan.Strict
}

// Open opens a file by either of its names.
func Open(dir, name string) (*File, error) {
	f := &File{Name: strings.TrimSuffix(name, OpenSuffix), IsOpen: true}
	// In this order, a file that is sealed meanwhile is found.
	file, err := os.Open(filepath.Join(dir, f.Name+OpenSuffix))
	if errors.Is(err, os.ErrNotExist) {
		f.IsOpen = false
		file, err = os.Open(filepath.Join(dir, f.Name))
	}
	if err != nil {
		return nil, err
	}
	if f.Size, err = file.Seek(0, io.SeekEnd); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	f.file = file
	return f, nil
}

// Close closes the file.
func (f *File) Close() error { return f.file.Close() }

// Section returns the compressed bytes from start to end.
func (f *File) Section(start, end int64) *io.SectionReader {
	return io.NewSectionReader(f.file, start, end-start)
}

// Holds reports whether a visit's records are where, and what, the journal says.
func (f *File) Holds(stored journal.Stored) (bool, error) {
	if stored.Offset+stored.Length > f.Size {
		return false, nil
	}
	records := make([]byte, stored.Length)
	_, err := f.file.ReadAt(records, stored.Offset)
	return err == nil && codec.Checksum(records) == stored.CRC, err
}

// RecordAt returns the record at offset.
func (f *File) RecordAt(offset int64) (*Record, error) { return f.recordIn(offset, f.Size) }

func (f *File) recordIn(start, end int64) (*Record, error) {
	for record, err := range f.records(start, end) {
		return record, err
	}
	return nil, f.fault(start, io.ErrUnexpectedEOF)
}

// headIn is recordIn for a capture of which only the headers are wanted. The decompressor
// is starved of input, since it would otherwise fill its window before it gave anything.
func (f *File) headIn(start, end int64) (*Record, error) {
	const enough = 1200 // compressed bytes, for most headers
	if end-start > enough {
		head, ok := f.reader.Head(f.Section(start, start+enough))
		if ok && bytes.Contains(head.Block, []byte("\r\n\r\n")) {
			head.Length = end - start
			return newRecord(head, start), nil
		}
	}
	return f.recordIn(start, end)
}

// records ends with an error at the first fault, a cut-off end included.
func (f *File) records(start, end int64) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		at := start
		for scanned, err := range f.reader.Records(f.Section(start, max(start, end))) {
			if damage, ok := errors.AsType[*warcscan.Damage](err); ok {
				err = damage.Err
			}
			if err != nil {
				yield(nil, f.fault(at, err))
				return
			}
			at += scanned.Length
			if !yield(newRecord(scanned, start), nil) {
				return
			}
		}
	}
}

// newRecord keeps a record of a stream that began at start.
func newRecord(r warcscan.Record, start int64) *Record {
	return &Record{Header: parseFields(r.Header), Block: bytes.Clone(r.Block), Offset: start + r.Offset, Length: r.Length}
}

func (f *File) fault(offset int64, err error) error {
	return fmt.Errorf("%s at offset %d: %w", f.Name, offset, err)
}

// parseFields reads lines of "name: value", and skips any others.
func parseFields(text string) *gowarc.WarcFields {
	fields := new(gowarc.WarcFields)
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			fields.Add(name, strings.TrimSpace(value))
		}
	}
	return fields
}
