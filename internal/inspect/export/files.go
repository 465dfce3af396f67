package export

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// files reads visits' records, and keeps the last file open. One goroutine uses it.
type files struct {
	dir  folder.Dir
	log  *crawllog.Log
	last *archive.File
}

func (f *files) of(v *journal.Visit) (_ *archive.File, err error) {
	if f.last != nil && f.last.Name == v.Stored.File {
		return f.last, nil
	}
	f.Close()
	f.last, err = archive.Open(f.dir.WARC(), v.Stored.File)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is stored in %s, which is not in %s; put it back, or filter its pages out", v.URL, v.Stored.File, f.dir.WARC())
	}
	return f.last, err
}

// capture returns a visit's response or revisit record.
func (f *files) capture(v *journal.Visit) (*archive.Record, error) {
	file, err := f.of(v)
	if err != nil {
		return nil, err
	}
	record, err := file.RecordAt(v.Stored.ResponseOffset)
	if err == nil && record.ID() != v.Stored.ResponseID {
		err = fmt.Errorf("%s at offset %d: the record is not the capture of %s that should be there", file.Name, record.Offset, v.URL)
	}
	return record, err
}

// original returns the record that holds a revisit's payload.
func (f *files) original(revisit *journal.Visit) (*archive.Record, error) {
	v, err := f.log.Visit(revisit.Original.Entry)
	if err != nil {
		return nil, err
	}
	return f.capture(v)
}

// Close closes what is open, which was only read.
func (f *files) Close() {
	if f.last != nil {
		_ = f.last.Close()
		f.last = nil
	}
}
