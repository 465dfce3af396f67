package archive

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// CheckFolder fails unless dir is a crawl folder that this build can read, or the
// outputs of one, handed on without its state.
func CheckFolder(dir folder.Dir) error {
	if _, err := os.Stat(dir.WARC()); err == nil && !dir.Exists() {
		return nil
	}
	return dir.Check()
}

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
// sealed or open, through gowarc's strict reader. The first fault, a cut-off end
// included, ends it with an error. gowarc does not allow two goroutines to start
// reading at once.
func Records(dir, name string, offset int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		at := offset
		if err := read(dir, name, &at, yield); err != nil {
			yield(Record{}, fmt.Errorf("%s at offset %d: %w", name, at, err))
		}
	}
}

func read(dir, name string, at *int64, yield func(Record, error) bool) error {
	f, err := Open(dir, name)
	if err != nil {
		return err
	}
	defer f.Close()
	// Blocks are left unparsed: gowarc refuses sloppy HTTP, and digests a chunked
	// payload with its framing.
	reader, err := gowarc.NewWarcFileReaderFromStream(f.Section(0, f.Size), *at, gowarc.WithStrictValidation(), gowarc.WithSkipParseBlock())
	if err != nil {
		return err
	}
	defer reader.Close()
	for *at < f.Size {
		record, err := next(reader)
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err == nil && record.Offset != *at {
			err = errors.New("the gzip member is not one WARC record") // gowarc skips what it cannot read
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
	if err != nil {
		_ = stored.Close() // an invalid record comes with its error
		return Record{}, err
	}
	defer stored.Close()
	raw, err := stored.WarcRecord.Block().RawBytes()
	if err != nil {
		return Record{}, err
	}
	block, err := io.ReadAll(raw)
	return Record{Header: stored.WarcRecord.WarcHeader(), Block: block, Offset: stored.Offset, Length: stored.Size}, err
}
