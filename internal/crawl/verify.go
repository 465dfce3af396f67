package crawl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Verify checks a folder's archive and, unless it was handed on without its state, its journal.
func Verify(dir folder.Dir) (archive.Verification, error) {
	if err := archive.CheckFolder(dir); err != nil {
		return archive.Verification{}, err
	}
	lengths, damage := fileLengths(dir)
	result, err := archive.Verify(dir.WARC(), dir.Index(), lengths)
	if damage != nil {
		result.Problem(damage)
	}
	return result, err
}

// fileLengths reads the whole journal, and returns how long it says each WARC file is.
func fileLengths(dir folder.Dir) (map[string]int64, error) {
	if !dir.Exists() {
		return nil, nil
	}
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lengths, end := map[string]int64{}, int64(0)
	for e, err := range file.From(0) {
		if err != nil {
			return nil, err
		}
		end = e.End
		if e.Visit != nil && e.Visit.Stored.File != "" {
			lengths[e.Visit.Stored.File] = e.Visit.Stored.Offset + e.Visit.Stored.Length
		}
	}
	if end < file.Size() {
		return nil, fmt.Errorf("%s ends in the middle of the entry at offset %d", dir.Journal(), end)
	}
	return lengths, nil
}

// Repair does what the next run would do after a kill, without crawling: it cuts and
// seals the open WARC file, and writes the outputs. A folder without its state has
// its open files sealed after their last whole visit, and its index made from the records.
func Repair(dir folder.Dir, log io.Writer) error {
	if err := archive.CheckFolder(dir); err != nil {
		return err
	}
	if !dir.Exists() {
		if err := salvage(dir); err != nil {
			return err
		}
		return archive.Reindex(dir.WARC(), dir.Index())
	}
	unlock, err := dir.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	l, err := OpenLedger(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(l.Log.Checkpoint()(), l.Close(), salvage(dir)); err != nil {
		return err
	}
	return writeOutputs(dir, log, true)
}

func salvage(dir folder.Dir) error {
	names, err := archive.Files(dir.WARC())
	for _, name := range names {
		if sealed, isOpen := strings.CutSuffix(name, archive.OpenSuffix); isOpen {
			err = errors.Join(err, archive.Salvage(dir.WARC(), sealed))
		}
	}
	return err
}
