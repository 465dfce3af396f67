package crawl

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Verify checks a folder's archive and, unless it was handed on without its state, its journal.
func Verify(dir folder.Dir) (archive.Verification, error) {
	if _, err := os.Stat(dir.WARC()); err != nil || dir.Exists() {
		if err := dir.Check(); err != nil {
			return archive.Verification{}, err
		}
	}
	result, err := archive.Verify(dir.WARC(), dir.Index())
	if err != nil || !dir.Exists() {
		return result, err
	}
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return result, err
	}
	defer file.Close()
	for _, err := range file.From(0) {
		if err != nil {
			result.Problem(err)
		}
	}
	return result, nil
}

// Repair does what the next run would do after a kill, without crawling: it cuts and
// seals the open WARC file, and writes the outputs. A folder without its state has
// its open files sealed after their last whole visit.
func Repair(dir folder.Dir, log io.Writer) error {
	if !dir.Exists() {
		return salvage(dir)
	}
	unlock, err := dir.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	l, err := ledger.Open(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(l.Checkpoint()(), l.Close(), salvage(dir)); err != nil {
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
