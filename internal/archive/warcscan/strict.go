package warcscan

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"math"
)

const separator = "\r\n\r\n"

var errNotOneRecord = errors.New("the gzip member is not one WARC record")

// Strict reads files that must have one gzip member for each record, and stops at the
// first damage. Its records are whole, and have their stored Length. It keeps its buffers, so it
// is cheap to start anywhere, and reads one stream at a time. The zero value is ready to use.
type Strict struct {
	scanner scanner
	source  source
	tape    tape
}

func (r *Strict) reset(file io.Reader) {
	r.tape = tape{file: file, kept: r.tape.kept[:0]}
	if r.source.in == nil {
		r.source = source{tape: &r.tape, in: bufio.NewReaderSize(nil, 16<<10), isGzip: true, isStrict: true}
	}
	r.source.in.Reset(&r.tape)
	r.source.inside = false
	r.scanner = scanner{maxBlock: math.MaxInt32, window: window{source: &r.source, buf: r.scanner.buf[:0], pieces: r.scanner.pieces[:0]}}
}

// Records yields the records of a stream, and ends with the first error. A [*Damage] that is
// only a cut-off end wraps [io.ErrUnexpectedEOF].
func (r *Strict) Records(file io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		r.reset(file)
		for {
			record, err := r.next()
			if errors.Is(err, errEnd) || !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// next inflates a whole member, so that its checksum has passed, before it looks inside.
func (r *Strict) next() (Record, error) {
	s := &r.scanner
	s.fill()
	for s.stop == nil && r.source.inside {
		s.fill()
	}
	if s.stop != nil {
		return Record{}, s.stop
	}
	offset := r.source.member
	s.stop = errEnd // of what this record may take
	defer func() { s.stop = nil }()
	if !s.startsRecord(0) {
		return Record{}, &Damage{offset, errNotOneRecord}
	}
	record, err := s.record()
	if err != nil || string(s.rest()) != separator {
		return Record{}, &Damage{offset, errNotOneRecord}
	}
	s.pos += len(separator)
	record.Offset = offset
	record.Length = r.source.position() - offset
	return record, nil
}

// Head returns the record that a stream starts with, unchecked, and as much of its block as
// one step of the decompressor gives. It reports false if that does not pass the header.
func (r *Strict) Head(start io.Reader) (Record, bool) {
	r.reset(start)
	s := &r.scanner
	s.fill()
	length, ok := s.headerLength()
	return Record{Header: string(s.rest()[:length]), Block: s.rest()[length:], Cut: true}, ok
}
