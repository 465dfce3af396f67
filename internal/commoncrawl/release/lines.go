package release

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const maxLine = 64 << 10

// ErrStop ends a scan early, without an error, when its callback returns it.
var ErrStop = errors.New("stop scanning")

// damageError blames a file's content, and not the way to it or the caller.
type damageError struct{ error }

func damaged(format string, args ...any) error { return damageError{fmt.Errorf(format, args...)} }

// sourceReader remembers whether a file itself could not be read.
type sourceReader struct {
	io.Reader
	failure error
}

func (s *sourceReader) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	return n, err
}

// scanLines calls use for each line of a file, which is gzip if its name says so,
// and closes it. An error names the file and the line.
func scanLines(file io.ReadCloser, location string, use func(line []byte) error) (err error) {
	number := 0
	defer func() {
		if errors.Is(err, ErrStop) {
			_ = file.Close()
		} else if err = errors.Join(err, file.Close()); err != nil {
			err = fmt.Errorf("%s:%d: %w", location, number+1, err)
		}
	}()
	source := &sourceReader{Reader: file}
	var text io.Reader = bufio.NewReaderSize(source, 64<<10)
	if strings.HasSuffix(location, ".gz") {
		if text, err = gzip.NewReader(text); err != nil {
			return cmp.Or(source.failure, damaged("not a gzip file: %v", err))
		}
	}
	for lines := bufio.NewReaderSize(text, maxLine); ; number++ {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return damaged("the line is longer than 64 KiB")
		case errors.Is(err, io.ErrUnexpectedEOF):
			return cmp.Or(source.failure, damaged("the file is cut short"))
		case err != nil && !errors.Is(err, io.EOF):
			return cmp.Or(source.failure, damaged("the file is damaged: %v", err))
		case number == 0:
			line = bytes.TrimPrefix(line, []byte("\uFEFF"))
		}
		line = trimSpace(line)
		if len(line) > 0 {
			if err := use(line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

// trimSpace drops a line's ending, and the spaces, tabs and control characters before it.
func trimSpace(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// scan is scanLines for a file that may come from the cache, where damage must not stay.
func (s Servers) scan(file io.ReadCloser, location string, use func(line []byte) error) error {
	err := scanLines(file, location, use)
	if _, isDamaged := errors.AsType[damageError](err); isDamaged {
		s.Client.Forget(location)
	}
	return err
}

// UnlessStopped returns err, or nil if that is [ErrStop].
func UnlessStopped(err error) error {
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

// parseID reads a decimal node id without allocating.
func parseID(field []byte) (id int64, ok bool) {
	for _, c := range field {
		if c < '0' || c > '9' {
			return 0, false
		}
		id = id*10 + int64(c-'0')
	}
	return id, len(field) > 0 && len(field) <= 18
}
