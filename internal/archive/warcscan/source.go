package warcscan

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
)

const (
	pieceSize = 256 << 10
	// history is how far the search for the next gzip member can go back. A broken
	// member may be inflated past its end before the fault shows.
	history   = 1 << 20
	gzipMagic = "\x1f\x8b\x08"
)

var errEnd = errors.New("the end of the file")

// source gives a file's bytes, decompressed.
type source struct {
	tape     *tape
	in       *bufio.Reader
	isGzip   bool
	isStrict bool // nothing is sought after damage

	gzip   gzip.Reader
	member int64 // where the last one began
	inside bool  // it has not ended
	lost   bool  // it was broken, so what looks like the next may be chance
}

func newSource(file io.Reader) *source {
	s := &source{tape: &tape{file: file}}
	s.in = bufio.NewReaderSize(s.tape, 64<<10)
	head, _ := s.in.Peek(s.in.Size()) // the tape repeats an error
	compressed := bytes.Index(head, []byte(gzipMagic))
	plain := bytes.Index(head, []byte(version))
	s.isGzip = compressed >= 0 && (plain < 0 || compressed < plain) // neither need be first, if the start is damaged
	return s
}

// appendPiece appends some bytes, all from one gzip member, whose offset it returns.
// A member no longer than a piece is thus withheld until its checksum has passed.
// After a [*Damage] it can be called again.
func (s *source) appendPiece(buf []byte) (_ []byte, offset int64, err error) {
	var n int
	buf = slices.Grow(buf, pieceSize)
	if space := buf[len(buf):][:pieceSize]; s.isGzip {
		n, err = s.inflate(space)
	} else {
		n, err = s.in.Read(space)
		if errors.Is(err, io.EOF) {
			err = errEnd
		}
	}
	if failure := s.tape.err; err != nil && failure != nil && !errors.Is(failure, io.EOF) {
		err = failure // not the file's fault
	}
	return buf[:len(buf)+n], s.member, err
}

// position returns the offset in the file of the next byte to be inflated.
func (s *source) position() int64 { return s.tape.position() - int64(s.in.Buffered()) }

func (s *source) inflate(space []byte) (n int, err error) {
	if !s.inside {
		if _, err := s.in.Peek(1); err != nil {
			return 0, errEnd
		}
		s.member = s.position()
		err = s.gzip.Reset(s.in)
		s.gzip.Multistream(false)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
	}
	for more := 0; err == nil && n < len(space); n += more {
		more, err = s.gzip.Read(space[n:])
	}
	if s.lost && !bytes.HasPrefix(space[:n], []byte(version)) {
		s.findMember()
		return 0, nil
	}
	s.inside, s.lost = err == nil, false
	if err == nil || errors.Is(err, io.EOF) {
		return n, nil
	}
	if s.isStrict {
		return n, &Damage{s.member, err}
	}
	s.findMember()
	if errors.Is(err, io.ErrUnexpectedEOF) && s.in.Buffered() == 0 {
		return n, &Damage{s.member, errors.New("the file is cut short")} // what came before the cut is sound
	}
	return 0, &Damage{s.member, fmt.Errorf("the compressed data is broken: %w", err)}
}

// findMember goes to the first bytes after the start of the last member that could begin another.
func (s *source) findMember() {
	s.inside, s.lost = false, true
	s.tape.rewind(s.member + 1)
	s.in.Reset(s.tape)
	for {
		if _, err := s.in.Peek(len(gzipMagic)); err != nil {
			_, _ = s.in.Discard(s.in.Buffered())
			return
		}
		ahead, _ := s.in.Peek(s.in.Buffered())
		if i := bytes.Index(ahead, []byte(gzipMagic)); i >= 0 {
			_, _ = s.in.Discard(i)
			return
		}
		_, _ = s.in.Discard(len(ahead) - len(gzipMagic) + 1)
	}
}

// tape is a stream that can go back over its recent bytes.
type tape struct {
	file io.Reader
	kept []byte
	base int64 // the offset of kept
	pos  int   // in kept
	err  error
}

func (t *tape) position() int64 { return t.base + int64(t.pos) }

// rewind goes back to offset, or as near as it can.
func (t *tape) rewind(offset int64) { t.pos = int(max(offset-t.base, 0)) }

func (t *tape) Read(p []byte) (n int, err error) {
	if t.pos < len(t.kept) {
		n = copy(p, t.kept[t.pos:])
		t.pos += n
		return n, nil
	}
	if t.err != nil {
		return 0, t.err
	}
	if old := len(t.kept) - history; old > history {
		t.kept = append(t.kept[:0], t.kept[old:]...)
		t.base += int64(old)
	}
	n, t.err = t.file.Read(p)
	t.kept = append(t.kept, p[:n]...)
	t.pos = len(t.kept)
	return n, nil
}
