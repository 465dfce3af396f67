package fetcher

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// spool reads a response ahead into a temporary file, so that the server need not wait while
// memory is short. It only guesses where the response ends. What it has read is replayed in
// front of the connection, so a wrong guess, or a full disk, loses nothing.
type spool struct {
	conn      io.Reader
	connErr   error
	file      *os.File // nil if none could be made
	size      int64
	unwritten []byte // what the file did not take
}

func newSpool(dir string, conn io.Reader) *spool {
	s := &spool{conn: conn}
	if file, err := os.CreateTemp(dir, "response-"); err == nil {
		s.file = file
		_ = os.Remove(file.Name()) // so that a kill leaves nothing; Windows refuses until it is closed
	}
	return s
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
		_ = os.Remove(s.file.Name())
	}
}

func (s *spool) keep(p []byte) {
	if s.file != nil && len(s.unwritten) == 0 {
		n, _ := s.file.Write(p)
		s.size += int64(n)
		p = p[n:]
	}
	s.unwritten = append(s.unwritten, p...)
}

func (s *spool) kept() io.Reader {
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.size), bytes.NewReader(s.unwritten))
}

// readAhead returns the size of a response whose payload is cut at limit or, if it could not
// get to the end, the size that it is likely to stay within.
func (s *spool) readAhead(limit int) int {
	most := wire.MaxHeader + limit + limit/4 // with room for the usual chunk framing
	keeping := readerFunc(func(p []byte) (int, error) {
		if len(s.unwritten) > 0 {
			return 0, errNoRoom
		}
		n, err := s.readConn(p)
		s.keep(p[:n])
		return n, err
	})
	in := &io.LimitedReader{R: io.MultiReader(s.kept(), keeping), N: wire.MaxHeader}
	resp, err := http.ReadResponse(bufio.NewReader(in), nil) //nolint:bodyclose // closing would read past the limit
	if err != nil || resp.StatusCode < http.StatusOK {
		return most
	}
	in.N = int64(most)
	if _, err := io.Copy(io.Discard, io.LimitReader(resp.Body, int64(limit)+1)); err != nil && s.connErr == nil {
		return most
	}
	return int(s.size) + len(s.unwritten)
}

// replay returns the response from its start.
func (s *spool) replay() io.Reader { return io.MultiReader(s.kept(), readerFunc(s.readConn)) }

// readConn repeats the connection's first error, which may have been a deadline that has since been moved.
func (s *spool) readConn(p []byte) (n int, err error) {
	if s.connErr == nil {
		n, s.connErr = s.conn.Read(p)
	}
	return n, s.connErr
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
