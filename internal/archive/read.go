package archive

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/nlnwa/gowarc/v3"
)

// Record is one record of a file that this program wrote.
type Record struct {
	Header         *gowarc.WarcFields
	Block          []byte
	Offset, Length int64 // in the file, compressed
}

// Type returns the WARC-Type.
func (r Record) Type() string { return r.Header.Get(gowarc.WarcType) }

// Files returns the names of the sealed and open WARC files in dir, oldest first.
func Files(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), OpenSuffix), ".warc.gz") {
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Records yields the records of the file name in dir from offset on, whether it is
// sealed or open. The first fault, a cut-off end included, ends it with an error.
// gowarc does not allow two goroutines to start reading at once.
func Records(dir, name string, offset int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		at := offset
		if err := read(filepath.Join(dir, name), &at, yield); err != nil {
			yield(Record{}, fmt.Errorf("%s at offset %d: %w", name, at, err))
		}
	}
}

func read(path string, at *int64, yield func(Record, error) bool) error {
	file, err := os.Open(path + OpenSuffix)
	if errors.Is(err, os.ErrNotExist) {
		file, err = os.Open(path)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Blocks are left unparsed: gowarc refuses sloppy HTTP, and digests a chunked
	// payload with its framing.
	reader, err := gowarc.NewWarcFileReaderFromStream(file, *at, gowarc.WithStrictValidation(), gowarc.WithSkipParseBlock())
	if err != nil {
		return err
	}
	defer reader.Close()
	for *at < info.Size() {
		record, err := next(reader)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil || !yield(record, nil) {
			return err
		}
		*at = record.Offset + record.Length
	}
	return nil
}

func next(reader *gowarc.WarcFileReader) (Record, error) {
	stored, err := reader.Next()
	defer stored.Close()
	if err != nil {
		return Record{}, err
	}
	raw, err := stored.WarcRecord.Block().RawBytes()
	if err != nil {
		return Record{}, err
	}
	block, err := io.ReadAll(raw)
	return Record{Header: stored.WarcRecord.WarcHeader(), Block: block, Offset: stored.Offset, Length: stored.Size}, err
}

// Salvage seals an open file of which no journal knows, after its last whole visit.
func Salvage(dir, name string) error {
	var length int64
	for record, err := range Records(dir, name, 0) {
		if _, unreadable := errors.AsType[*os.PathError](err); unreadable {
			return err
		}
		if err == nil && record.Type() == "metadata" {
			length = record.Offset + record.Length
		}
	}
	return Seal(dir, name, length)
}
