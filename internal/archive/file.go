package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

var errNotRecord = errors.New("the gzip member is not one WARC record")

// File is a WARC file opened for reading, even while a crawl appends to it. It trusts
// gzip's checksums, where [Records] checks everything, and is cheap enough to open at
// any offset. One goroutine uses it, for one sequence at a time.
type File struct {
	Name   string // as it is, or will be, once sealed
	Size   int64  // when it was opened
	IsOpen bool   // not yet sealed

	file   *os.File
	in     *bufio.Reader
	member gzip.Reader
}

// Open opens a file by either of its names.
func Open(dir, name string) (*File, error) {
	f := &File{Name: strings.TrimSuffix(name, OpenSuffix), IsOpen: true, in: bufio.NewReaderSize(nil, 16<<10)}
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
	f.in.Reset(f.Section(start, min(end, start+enough)))
	if err := f.member.Reset(f.in); err != nil {
		return nil, f.fault(start, err)
	}
	text, _ := io.ReadAll(&f.member) // it ends early
	head, block, _ := bytes.Cut(text, []byte("\r\n\r\n"))
	if end-start <= enough || !bytes.Contains(block, []byte("\r\n\r\n")) {
		return f.recordIn(start, end)
	}
	return &Record{Header: parseFields(head), Block: block, Offset: start, Length: end - start}, nil
}

// records ends with an error at the first fault, a cut-off end included.
func (f *File) records(start, end int64) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		section := f.Section(start, end)
		f.in.Reset(section)
		for at := start; at < end; {
			record, err := f.next()
			if err != nil {
				yield(nil, f.fault(at, err))
				return
			}
			read, _ := section.Seek(0, io.SeekCurrent) // this cannot fail
			record.Offset = at
			at = start + read - int64(f.in.Buffered())
			record.Length = at - record.Offset
			if !yield(record, nil) {
				return
			}
		}
	}
}

func (f *File) fault(offset int64, err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("%s at offset %d: %w", f.Name, offset, err)
}

func (f *File) next() (*Record, error) {
	if err := f.member.Reset(f.in); err != nil {
		return nil, err
	}
	f.member.Multistream(false)
	var text bytes.Buffer
	if _, err := f.member.WriteTo(&text); err != nil {
		return nil, err
	}
	head, rest, _ := bytes.Cut(text.Bytes(), []byte("\r\n\r\n"))
	block, isClosed := bytes.CutSuffix(rest, []byte("\r\n\r\n"))
	record := &Record{Header: parseFields(head), Block: block}
	if !bytes.HasPrefix(head, []byte("WARC/1.")) || !isClosed || record.Header.Get(gowarc.ContentLength) != strconv.Itoa(len(block)) {
		return nil, errNotRecord
	}
	return record, nil
}

// parseFields reads lines of "name: value", and skips any others.
func parseFields(text []byte) *gowarc.WarcFields {
	fields := new(gowarc.WarcFields)
	for line := range strings.Lines(string(text)) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			fields.Add(name, strings.TrimSpace(value))
		}
	}
	return fields
}
