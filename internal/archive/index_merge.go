package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/heap"
)

// SaveOnto is [Index.Save] for the lines of this index together with those of an earlier
// file, which may be the one that it replaces. It returns the checksum of what it wrote.
func (x *Index) SaveOnto(path, earlier string) (sum uint64, err error) {
	hash := xxh3.New()
	err = atomicfile.Write(path, func(w io.Writer) error {
		in, err := os.Open(earlier)
		if err != nil {
			return err
		}
		defer in.Close() // before the rename, which an open file would stop on Windows
		out := bufio.NewWriterSize(io.MultiWriter(w, hash), 256<<10)
		added, stop := iter.Pull(x.sorter.All())
		defer stop()
		lines := newLineReader(in)
		for line := range heap.Merge(func(a, b []byte) bool { return bytes.Compare(a, b) < 0 }, added, lines.next) {
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
		return errors.Join(lines.err, x.sorter.Err(), out.Flush())
	})
	return hash.Sum64(), err
}

// IndexSum returns the checksum of an index file, as [Index.SaveOnto] gave it.
func IndexSum(path string) (uint64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return hash.Sum64(), err
}

// lineReader gives an index's lines, each with its ending and valid until the next.
type lineReader struct {
	in  *bufio.Reader
	err error
}

func newLineReader(index io.Reader) *lineReader {
	const longestLine = 1 << 20 // far more than a URL and its key can take
	return &lineReader{in: bufio.NewReaderSize(index, longestLine)}
}

func (r *lineReader) next() ([]byte, bool) {
	line, err := r.in.ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return line, err == nil
}
