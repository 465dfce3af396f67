package locator

import (
	"bufio"
	"errors"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/journal"
)

// bufferedRows bounds how far the file lags behind a running or killed crawl.
const bufferedRows = 1024

// Writer keeps the file in step with the journal. A nil Writer does nothing.
type Writer struct {
	file *os.File
	out  *bufio.Writer
}

// Open brings a folder's file up to date with its journal, whose torn tail has been
// cut. The caller must hold the folder's lock.
func Open(dir folder.Dir, entries *journal.File) (*Writer, error) {
	file, err := os.OpenFile(dir.State(fileName), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, out: bufio.NewWriterSize(file, bufferedRows*rowSize)}
	if err := w.catchUp(entries); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

// catchUp cuts the file before its last good row and goes on from that row's entry.
// The cut is synced, so that no old row can come back to point into new entries.
func (w *Writer) catchUp(entries *journal.File) error {
	var count, last int64
	for r := range rows(w.file, entries.Size()) {
		count, last = count+1, r.offset
	}
	if err := errors.Join(w.file.Truncate(max(count-1, 0)*rowSize), w.file.Sync()); err != nil {
		return err
	}
	for e, err := range entries.From(last) {
		if err != nil {
			return err
		}
		w.Add(&e.Entry, e.Offset)
	}
	return w.out.Flush()
}

// Add notes an entry that has been appended at offset. After a failed write the file
// lags until it is opened again, and [Writer.Close] says why.
func (w *Writer) Add(e *journal.Entry, offset int64) {
	if topics, ok := topicsOf(e); ok && w != nil {
		_, _ = w.out.Write(row{offset, topics}.appendTo(w.out.AvailableBuffer()))
	}
}

// Close writes the last rows and closes the file.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	return errors.Join(w.out.Flush(), w.file.Close())
}
