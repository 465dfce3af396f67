package rebuild

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// endOfArchive stands for a file that comes after all others.
const endOfArchive = ""

// cursor is the place in the WARC files up to which the new journal knows every visit.
type cursor struct {
	dir    string
	names  []string // of the crawl's files from that place on, in the order in which they were written
	offset int64    // in the first
}

// list leaves out the files of other crawls, as far as the names in the journal tell them apart.
func (c *cursor) list(known map[int]string, latest string) error {
	names, err := archive.Files(c.dir)
	for _, name := range names {
		name = strings.TrimSuffix(name, archive.OpenSuffix)
		serial, isOurs := archive.SerialOf(name)
		if other, ok := known[serial]; ok {
			isOurs = name == other
		} else if compareFiles(name, latest) > 0 {
			isOurs = isOurs && name > latest
		}
		if isOurs {
			c.names = append(c.names, name)
		}
	}
	slices.SortStableFunc(c.names, compareFiles)
	return err
}

// compareFiles goes by serial, since the time in a name is only as good as the clock was.
func compareFiles(a, b string) int {
	serialA, _ := archive.SerialOf(a)
	serialB, _ := archive.SerialOf(b)
	return serialA - serialB
}

func (c *cursor) pass(stored journal.Stored) {
	if len(c.names) > 0 && c.names[0] == stored.File {
		c.offset = stored.Offset + stored.Length
	}
}

// recoverUpTo records the visits that lie between the cursor and a place in the archive.
func (r *rebuilder) recoverUpTo(file string, offset int64) error {
	c := &r.archive
	for r.Dropped == 0 && len(c.names) > 0 {
		name := c.names[0]
		switch {
		case name == file && c.offset < offset:
			return r.recoverFrom(name, c.offset, offset)
		case name == file, file != endOfArchive && compareFiles(name, file) >= 0:
			return nil
		}
		if err := r.recoverFrom(name, c.offset, -1); err != nil {
			return err
		}
		c.names, c.offset = c.names[1:], 0
	}
	return nil
}

// recoverFrom records the visits in part of a file, which if end is negative is all the rest.
func (r *rebuilder) recoverFrom(name string, start, end int64) error {
	f, err := archive.Open(r.dir.WARC(), name)
	if err != nil {
		return err
	}
	defer f.Close()
	if end < 0 {
		end = f.Size
	}
	for x, fault := range f.Exchanges(start, end) {
		if fault != nil {
			break // verify tells of it, and the URLs after it are still waiting
		}
		v, err := f.Visit(x)
		if err != nil {
			break
		}
		r.Recovered++
		if err := errors.Join(r.ensureRun(v.End()), r.enterFile(name, v.End())); err != nil {
			return err
		}
		if err := r.recover(v, x.Response); err != nil {
			return err
		}
	}
	return nil
}

// recover records a visit of which only the records are known.
func (r *rebuilder) recover(v journal.Visit, record *archive.Record) error {
	if v.Purpose == journal.Asset {
		v.Hop = ledger.AssetHop
	}
	if record == nil {
		return r.recordVisit(&v, v.End())
	}
	response, err := record.Response()
	if err != nil {
		return err
	}
	isWhole := true
	if v.Original != nil && !v.Stored.IsEmpty {
		if response.Payload, isWhole, err = r.payloadOf(v.Original); err != nil {
			return err
		}
	}
	page, _ := r.ledger.View.Page(v.URL)
	job := ledger.Job{Visit: v, IsFirst: page.Answered == 0}
	r.reader.Read(&job, response)
	job.Visit.Bytes, job.Visit.Digest = v.Bytes, v.Digest
	if !isWhole { // its links are unknown, so it is to be fetched again
		job.Visit.Cause = string(fetcher.Interrupted)
	}
	return r.recordVisit(&job.Visit, v.End())
}

// payloadOf returns what a revisit stands for, unless that is lost or its file has been moved away.
func (r *rebuilder) payloadOf(original *journal.Original) (payload []byte, ok bool, err error) {
	entry := r.entryOf(original.ID)
	if entry == 0 {
		return nil, false, nil
	}
	stored := r.ledger.Log.Visit(entry).Stored
	f, err := archive.Open(r.dir.WARC(), stored.File)
	if errors.Is(err, os.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	defer f.Close()
	var response *wire.Response
	record, fault := f.RecordAt(stored.ResponseOffset)
	if fault == nil {
		response, _ = record.Response() // nil if it is damaged, of which verify tells
	}
	if response == nil {
		return nil, false, nil
	}
	return response.Payload, true, nil
}
