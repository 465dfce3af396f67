package locator

import (
	"bufio"
	"errors"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// bufferSize bounds how far a file lags behind a running or killed crawl.
const bufferSize = 32 << 10

// Writer keeps the tables in step with the journal. A nil Writer does nothing.
type Writer struct{ tables []*tableWriter }

type tableWriter struct {
	table
	file *os.File
	out  *bufio.Writer
}

// Open brings a folder's tables up to date with its journal, whose torn tail has been
// cut. The caller must hold the folder's lock.
func Open(dir folder.Dir, entries *journal.File) (*Writer, error) {
	w := new(Writer)
	for _, t := range []table{topicTable(), linkTable()} {
		file, err := os.OpenFile(dir.State(t.name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
		if err == nil {
			one := &tableWriter{t, file, bufio.NewWriterSize(file, bufferSize)}
			w.tables = append(w.tables, one)
			err = one.catchUp(entries)
		}
		if err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, nil
}

// Add notes an entry that has been appended at offset. After a failed write a file
// lags until it is opened again, and [Writer.Close] says why.
func (w *Writer) Add(e *journal.Entry, offset int64) {
	if w == nil {
		return
	}
	for _, t := range w.tables {
		t.add(e, offset)
	}
}

// Close writes the last rows and closes the files.
func (w *Writer) Close() (err error) {
	if w == nil {
		return nil
	}
	for _, t := range w.tables {
		err = errors.Join(err, t.out.Flush(), t.file.Close())
	}
	return err
}

// catchUp cuts the file before its last good row and goes on from that row's entry.
// The cut is synced, so that no old row can come back to point into new entries.
func (w *tableWriter) catchUp(entries *journal.File) error {
	var cut, end, last int64
	for r := range storedRows(w.file, entries.Size()) {
		cut = end
		end += int64(wordSize + len(r.filter))
		last = r.offset
	}
	if err := errors.Join(w.file.Truncate(cut), w.file.Sync()); err != nil {
		return err
	}
	for e, err := range entries.From(last) {
		if err != nil {
			return err
		}
		w.add(&e.Entry, e.Offset)
	}
	return w.out.Flush()
}

func (w *tableWriter) add(e *journal.Entry, offset int64) {
	if hasRow(e) {
		_, _ = w.out.Write(w.appendRow(w.out.AvailableBuffer(), e, offset))
	}
}
