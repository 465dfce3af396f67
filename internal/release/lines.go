package release

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
)

const maxLine = 64 << 10

// ErrStop ends a scan early, without an error, when its callback returns it.
var ErrStop = errors.New("stop scanning")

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
	var text io.Reader = bufio.NewReaderSize(file, 64<<10)
	if strings.HasSuffix(location, ".gz") {
		if text, err = gzip.NewReader(text); err != nil {
			return fmt.Errorf("not a gzip file: %v", err) //nolint:errorlint // an EOF here must not pass for the end
		}
	}
	for lines := bufio.NewReaderSize(text, maxLine); ; number++ {
		line, err := lines.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return errors.New("the line is longer than 64 KiB")
		case errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the file is cut short")
		case err != nil && !errors.Is(err, io.EOF):
			return err
		}
		if line = bytes.TrimRight(line, "\r\n"); len(line) > 0 {
			if err := use(line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

func unlessStopped(err error) error {
	if errors.Is(err, ErrStop) {
		return nil
	}
	return err
}

// Parts returns, in order, the files that hold a level's "vertices" or "edges": those
// in its .paths.gz, or else the single .txt.gz.
func (r *Release) Parts(ctx context.Context, level Level, kind string) ([]string, error) {
	single, _, err := r.Find(ctx, level, "-"+kind+".txt.gz")
	if !errors.Is(err, fs.ErrNotExist) {
		return []string{single}, err
	}
	list, location, listErr := r.File(ctx, level, "-"+kind+".paths.gz")
	if errors.Is(listErr, fs.ErrNotExist) {
		return nil, err
	}
	if listErr != nil {
		return nil, listErr
	}
	// A path is relative to the server's root, but always ends in kind/name beside its
	// list, which is how a mirror or a partial copy has it too.
	beside := location[:strings.LastIndexByte(location, '/')+1]
	var parts []string
	err = scanLines(list, location, func(line []byte) error {
		dir, name := path.Split(string(line))
		parts = append(parts, beside+path.Join(path.Base(dir), name))
		return nil
	})
	return parts, err
}

// scanParts scans each part in turn. Only parts that are to be kept enter the cache.
func (r *Release) scanParts(ctx context.Context, level Level, kind string, keep bool, use func(line []byte) error) error {
	parts, err := r.Parts(ctx, level, kind)
	if err != nil {
		return err
	}
	open := r.servers.Client.Stream
	if keep {
		open = r.servers.Client.Open
	}
	for _, part := range parts {
		file, err := open(ctx, part)
		if err == nil {
			err = scanLines(file, part, use)
		}
		if err != nil {
			return unlessStopped(err)
		}
	}
	return nil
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
