package ledger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
)

// withRemedy adds the remedy to an error of state.db's, if that is one of damage.
func withRemedy(err error) error {
	if errors.Is(err, store.ErrDamaged) {
		return fmt.Errorf("%w; %w", err, folder.ErrDamaged)
	}
	return err
}

// CheckState reads the whole of state.db, unless a crawl is using it or there is none.
func CheckState(dir folder.Dir) error {
	err := store.Check(dir.State("state.db"))
	if errors.Is(err, store.ErrLocked) || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return withRemedy(err)
}

// LastStart returns the start of the latest run as state.db has it, whatever has become of the journal.
func LastStart(dir folder.Dir) (start journal.Start, ok bool) {
	if CheckState(dir) != nil {
		return start, false
	}
	db, err := store.Open(dir.State("state.db"), true)
	if err != nil {
		return start, false
	}
	defer db.Close()
	totals, _ := store.NewTable[Totals](db, "ledger").Get("totals")
	return totals.Start, !totals.Began.IsZero()
}

// NoteSealed notes the latest WARC file that has been sealed. Such a file may be moved away, and
// one that is still open may not. Only this note tells the two apart once they are gone.
func NoteSealed(dir folder.Dir, name string) error {
	if noted, _ := os.ReadFile(dir.State("sealed")); string(noted) == name {
		return nil
	}
	return atomicfile.WriteBytes(dir.State("sealed"), []byte(name))
}

// HasLostFile reports whether the latest WARC file went before it was sealed. A folder
// without the note has sealed that file unless its last run was killed.
func HasLostFile(dir folder.Dir, name string, wasKilled bool) bool {
	if f, err := archive.Open(dir.WARC(), name); !errors.Is(err, os.ErrNotExist) {
		if err == nil {
			_ = f.Close() // it was only looked for
		}
		return false
	}
	noted, _ := os.ReadFile(dir.State("sealed"))
	sealed, isNoted := archive.SerialOf(string(noted))
	serial, _ := archive.SerialOf(name)
	return isNoted && sealed < serial || !isNoted && wasKilled
}

// checkArchive holds the WARC files against the totals that recovery has reached. A crash can cost
// only the end of the open file, after the last checkpoint. Any other difference is damage, and
// going on would leave pages that are in no file, or records that no index lists.
func (g *Log) checkArchive(t *Totals) error {
	if t.FileLength > 0 && HasLostFile(g.dir, t.File, t.Running) {
		return fmt.Errorf("%s is missing from %s, and was never sealed: put it back, or have its pages fetched again; %w",
			t.File+archive.OpenSuffix, g.dir.WARC(), folder.ErrDamaged)
	}
	if !t.Running && g.journal.Size() == t.Applied {
		return nil
	}
	names, err := archive.Files(g.dir.WARC())
	if err != nil {
		return err
	}
	for _, name := range names {
		serial, isOurs := archive.SerialOf(name)
		info, err := os.Stat(filepath.Join(g.dir.WARC(), name))
		switch {
		case err != nil: // it is being moved away
		case name == t.File+archive.OpenSuffix && info.Size() < t.FileLength:
			return fmt.Errorf("%s has lost its last %d bytes; %w", name, t.FileLength-info.Size(), folder.ErrDamaged)
		case name == t.File && info.Size() > t.FileLength, isOurs && serial >= t.Files && name > t.File:
			return fmt.Errorf("%s lacks visits that %s holds; %w", g.dir.Journal(), name, folder.ErrDamaged)
		}
	}
	return nil
}
