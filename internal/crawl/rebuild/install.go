package rebuild

import (
	"os"

	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

// install replaces the folder's state with that of fresh. All that points into the old journal
// goes first and state.db comes last, so that whichever journal a crash leaves is read from its start.
func (r *rebuilder) install(fresh folder.Dir) error {
	derived := []string{"state.db", "locator", "locator-links", "backlinks", "graph", "outputs"}
	if !r.isExact() {
		derived = append(derived, "phrases") // or a page that is fetched again would seem to repeat itself
	}
	for _, name := range derived {
		if err := os.RemoveAll(r.dir.State(name)); err != nil {
			return err
		}
	}
	if err := atomicfile.SyncDir(r.dir.State()); err != nil {
		return err
	}
	for _, name := range []string{"journal", "locator", "locator-links", "state.db"} {
		if err := atomicfile.Rename(fresh.State(name), r.dir.State(name)); err != nil {
			return err
		}
	}
	if r.lostFile == "" {
		return nil
	}
	return ledger.NoteSealed(r.dir, r.lostFile) // as all before it were
}
