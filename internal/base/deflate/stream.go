package deflate

import (
	"bytes"
	"io"
)

// stretch is how much of a stream is compressed at a time. No match leads out of one.
const stretch = 2 * blockSize

// Stream writes a gzip file of one member, of any length. Its bytes do not depend on how
// the text is cut into calls.
type Stream struct {
	to     io.Writer
	member Writer
	packed bytes.Buffer
}

// NewStream returns a stream that must be closed.
func NewStream(to io.Writer) *Stream {
	s := &Stream{to: to}
	s.member.Reset(&s.packed)
	return s
}

func (s *Stream) Write(p []byte) (written int, err error) {
	for {
		room := frontPadding + stretch - len(s.member.matcher.text)
		n, _ := s.member.Write(p[written:min(written+room, len(p))])
		written += n
		if n < room {
			return written, nil
		}
		s.member.compress(fastestLoops(), false)
		if _, err := s.packed.WriteTo(s.to); err != nil {
			return written, err
		}
	}
}

// Close ends the file. It does not close the writer under it.
func (s *Stream) Close() error {
	s.member.close(fastestLoops())
	_, err := s.packed.WriteTo(s.to)
	return err
}
