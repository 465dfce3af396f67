package warcscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

const (
	// MaxBlock is the most that is kept of a record's block.
	MaxBlock  = 16 << 20
	maxHeader = 64 << 10
	version   = "WARC/"
)

// ErrNotWARC reports a file in which no record begins.
var ErrNotWARC = errors.New("it holds no WARC record; WARC and WAT files are read, plain or in gzip")

// Damage is a part of a file that could not be read.
type Damage struct {
	Offset int64 // in the file; of the gzip member, if it is compressed
	Err    error
}

func (d *Damage) Error() string { return fmt.Sprintf("offset %d: %v", d.Offset, d.Err) }
func (d *Damage) Unwrap() error { return d.Err }

// Record is one record.
type Record struct {
	Offset int64 // as that of [Damage]
	Length int64 // of its gzip member; only [Strict] knows it
	Header string
	Block  []byte // valid until the next record
	Cut    bool   // the block was longer than MaxBlock
}

// Field returns the value of a header field, or "".
func (r Record) Field(name string) string {
	for line := range strings.Lines(r.Header) {
		if len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(line[:len(name)], name) {
			return strings.TrimSpace(line[len(name)+1:])
		}
	}
	return ""
}

// Records yields the records of a file. It goes on after an error that is a
// [*Damage], and ends with any other.
func Records(file io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		s := scanner{maxBlock: MaxBlock, window: window{source: newSource(file)}}
		for {
			record, err := s.next()
			_, isDamage := errors.AsType[*Damage](err)
			if errors.Is(err, errEnd) || !yield(record, err) || err != nil && !isDamage {
				return
			}
		}
	}
}

type scanner struct {
	window
	maxBlock uint64
	begun    bool   // a record has been seen to begin
	large    []byte // the kept part of a block past the limit
}

func (s *scanner) next() (Record, error) {
	s.skipBlank()
	offset := s.offset()
	var fault error
	if s.startsRecord(0) {
		s.begun = true
		record, err := s.record()
		record.Offset = offset
		if err == nil {
			return record, nil
		}
		fault = err
	} else if len(s.rest()) > 0 {
		fault = errors.New("these bytes are no WARC record")
	}
	if s.findRecord() {
		return Record{}, &Damage{offset, fault}
	}
	// The window is empty. Whatever stopped it also explains the fault.
	switch stop := s.resume(); {
	case !errors.Is(stop, errEnd):
		return Record{}, stop
	case !s.begun:
		return Record{}, ErrNotWARC
	case fault != nil:
		return Record{}, &Damage{offset, fault}
	}
	return Record{}, errEnd
}

// record consumes the record that the window starts with. If it is faulty it stays,
// so that records which a wrong length would swallow can be found inside it.
func (s *scanner) record() (r Record, err error) {
	start, ok := s.headerLength()
	if !ok {
		return r, errors.New("the record's header has no end")
	}
	r.Header = string(s.rest()[:start])
	length, err := strconv.ParseUint(r.Field("Content-Length"), 10, 62)
	if err != nil {
		return r, errors.New("the record has no valid Content-Length")
	}
	end := start + int(min(length, s.maxBlock))
	if !s.has(end) {
		return r, errors.New("the record is cut short")
	}
	r.Cut = length > s.maxBlock
	if r.Cut {
		s.large = append(s.large[:0], s.rest()[start:end]...)
		r.Block = s.large
		if !s.discard(int64(start)+int64(length)) || !s.endsRecord(0) {
			return r, errors.New("the record is cut short, or its Content-Length is wrong")
		}
		return r, nil
	}
	if !s.endsRecord(end) {
		return r, errors.New("the record does not end where its Content-Length says")
	}
	r.Block = s.rest()[start:end:end]
	s.pos += end
	return r, nil
}

func (s *scanner) headerLength() (int, bool) {
	for at := 0; at < maxHeader; {
		n := bytes.IndexByte(s.rest()[at:], '\n')
		if n < 0 {
			if len(s.rest()) > maxHeader || !s.fill() {
				break
			}
			continue
		}
		isBlank := n == 0 || n == 1 && s.rest()[at] == '\r'
		at += n + 1
		if isBlank {
			return at, true
		}
		if s.startsRecord(at) {
			break
		}
	}
	return 0, false
}

// endsRecord reports whether a block can end at i. Two line ends should follow, but
// writers have miscounted those, so the next record or the end will also do.
func (s *scanner) endsRecord(i int) bool {
	if s.has(i+len(separator)) && string(s.rest()[i:i+len(separator)]) == separator {
		return true
	}
	for limit := i + 2*len(separator); i < limit && s.has(i+1) && isLineEnd(s.rest()[i]); {
		i++
	}
	return !s.has(i+1) || s.startsRecord(i)
}

// startsRecord reports whether a line such as "WARC/1.0" starts at i.
func (s *scanner) startsRecord(i int) bool {
	if !s.has(i + len("WARC/1.0\n")) {
		return false
	}
	number, ok := bytes.CutPrefix(s.rest()[i:], []byte(version))
	return ok && number[1] == '.' && (isLineEnd(number[3]) || number[0] == '0') // drafts were 0.17 and 0.18
}

// findRecord moves past at least one byte to the next record, or empties the window.
func (s *scanner) findRecord() bool {
	for s.has(1) {
		s.pos++
		if s.startsRecord(0) {
			return true
		}
		if skipped, _, _ := bytes.Cut(s.rest(), []byte(version[:1])); len(skipped) > 0 {
			s.pos += len(skipped) - 1
		}
	}
	return false
}

func (s *scanner) skipBlank() {
	for s.has(1) && isLineEnd(s.rest()[0]) {
		s.pos++
	}
}

func isLineEnd(c byte) bool { return c == '\r' || c == '\n' }
