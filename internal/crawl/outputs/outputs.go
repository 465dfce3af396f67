// Package outputs derives a crawl's index, graphs and report from its journal.
package outputs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/report"
	"github.com/sidecrawl/sidecrawl/internal/links/graphfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// record says, in state/outputs, how far the index, the graphs and the report
// reflect the journal. Without it they are all made afresh.
type record struct {
	Mark     journal.Mark `cbor:"1,keyasint"`
	IndexSum uint64       `cbor:"2,keyasint"`
	GraphSum uint64       `cbor:"3,keyasint"`
	History  api.History  `cbor:"4,keyasint"` // for the report
}

// Rebuild is [Update], trusting nothing that was derived before. The caller holds the folder's lock.
func Rebuild(dir folder.Dir, log io.Writer) error {
	if err := errors.Join(os.RemoveAll(dir.State("outputs")), os.RemoveAll(dir.State("graph"))); err != nil {
		return err
	}
	return Update(dir, log)
}

// Update brings the outputs up to date, reading only what the journal has gained since
// they were written. The caller holds the folder's lock.
func Update(dir folder.Dir, log io.Writer) error {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return err
	}
	defer file.Close()
	r := loadRecord(dir, file)
	if r.Mark.End == file.Size() && allExist(dir.Index(), dir.Graph(), dir.Report()) {
		return nil
	}

	fmt.Fprintln(log, "Writing the index, the graphs and the report.")
	if err := os.RemoveAll(dir.State("outputs")); err != nil { // it is untrue until all are written
		return err
	}
	if err := r.writeIndex(dir, file, log); err != nil {
		return err
	}
	r.GraphSum, err = graphfile.Update(context.Background(), dir, r.GraphSum, log)
	if err != nil {
		return err
	}
	if err := report.Write(dir, r.History.Throughput()); err != nil {
		return err
	}
	encoded, err := codec.New[record]().EncodeChecked(&r)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(dir.State("outputs"), encoded)
}

// loadRecord returns the record if it is whole and of this journal, and else an empty one.
func loadRecord(dir folder.Dir, file *journal.File) record {
	stored, _ := os.ReadFile(dir.State("outputs")) // one that cannot be read is as good as none
	r, err := codec.New[record]().DecodeChecked(stored)
	if err != nil || !file.Holds(r.Mark) {
		return record{}
	}
	return r
}

func allExist(paths ...string) bool {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return false
		}
	}
	return true
}

// writeIndex adds the entries after the mark to the index and the history, and moves the mark.
func (r *record) writeIndex(dir folder.Dir, file *journal.File, log io.Writer) (err error) {
	earlier := dir.Index()
	if sum, err := archive.IndexSum(earlier); err != nil || sum != r.IndexSum { // it is not the one that was written
		earlier = os.DevNull
		r.Mark, r.History = journal.Mark{}, api.History{}
	}
	index := archive.NewIndex(dir.State())
	defer func() { err = errors.Join(err, index.Close()) }()
	bar := progress.Bytes(log, "Indexing", file.Size()-r.Mark.End)
	defer bar.Close()

	last := r.Mark.Offset
	for e, err := range file.Outlines(r.Mark.End) {
		if err != nil {
			return err
		}
		last = e.Offset
		bar.Add(e.End - e.Offset)
		r.History.Add(&e.Entry)
		if e.Visit != nil {
			index.AddVisit(e.Visit)
		}
	}
	if last < file.Size() {
		r.Mark, err = file.MarkAt(last)
	}
	if err == nil {
		r.IndexSum, err = index.SaveOnto(dir.Index(), earlier)
	}
	return err
}
