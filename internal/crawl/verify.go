package crawl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl/outputs"
	"github.com/sidecrawl/sidecrawl/internal/crawl/rebuild"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Verify checks a folder's archive and, unless it was handed on without its state, its journal and state.db.
func Verify(dir folder.Dir) (archive.Verification, error) {
	if err := archive.CheckFolder(dir); err != nil {
		return archive.Verification{}, err
	}
	lengths, damage := fileLengths(dir)
	result, err := archive.Verify(dir.WARC(), dir.Index(), lengths)
	if damage != nil {
		result.Problem(damage)
	}
	if damage := ledger.CheckState(dir); damage != nil {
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
		return nil, fmt.Errorf("%s ends in the middle of the entry at offset %d; %w", dir.Journal(), end, folder.ErrDamaged)
	}
	return lengths, nil
}

// Repair does what the next run would do after a kill, without crawling: it cuts and
// seals the open WARC file, and writes the outputs. A damaged state is rebuilt first. A folder
// without its state has its open files sealed after their last whole visit, and its index made from the records.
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
	err = recoverInPlace(dir)
	if errors.Is(err, folder.ErrDamaged) {
		fmt.Fprintln(log, "The state is damaged. Rebuilding it from the journal and the WARC files.")
		err = rebuildState(dir, log)
	}
	if err != nil {
		return err
	}
	if err := salvage(dir); err != nil {
		return err
	}
	return outputs.Rebuild(dir, log)
}

// recoverInPlace fails with [folder.ErrDamaged] if there is more to mend than a crash leaves.
func recoverInPlace(dir folder.Dir) error {
	// Recovery would cut the journal at a broken entry, and with it the whole ones that follow.
	if !dir.IsImported() && hasHole(dir) {
		return folder.ErrDamaged
	}
	l, err := OpenLedger(dir)
	if err != nil {
		return err
	}
	if err := errors.Join(l.Log.Checkpoint()(), l.Close()); err != nil {
		return err
	}
	_, err = fileLengths(dir)
	return err
}

// hasHole reports whether a whole entry follows a broken one.
func hasHole(dir folder.Dir) bool {
	file, err := journal.Open(dir.Journal())
	if err != nil {
		return false
	}
	defer file.Close()
	for e, err := range file.Survivors() {
		if err != nil {
			return errors.Is(err, journal.ErrTorn) && e.End < file.Size()
		}
	}
	return false
}

func rebuildState(dir folder.Dir, log io.Writer) error {
	report, err := rebuild.Run(dir, OpenLedger)
	if err != nil {
		return err
	}
	if report.Recovered > 0 {
		fmt.Fprintf(log, "%s that the journal lacked came back from the WARC files.\n", api.Count(report.Recovered, "visit"))
	}
	if report.LostBytes+report.Recovered > 0 {
		fmt.Fprintln(log, "Commands in the journal's lost part are lost too: check that your blocks and delays still stand.")
	}
	if report.Dropped > 0 {
		fmt.Fprintf(log, "The records of %s are lost. The next crawl makes the requests again.\n", api.Count(report.Dropped, "visit"))
	}
	if report.Dropped > 0 && report.Worker != "" {
		fmt.Fprintf(log, "Other workers count them as done: run sidecrawl control DIR requeue %s with the folder of one.\n", report.Worker)
	}
	return recoverInPlace(dir)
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
