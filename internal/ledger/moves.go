package ledger

import (
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// namedStrays is how many of the seeds that redirect out of the scope are kept by name.
const namedStrays = 10

// Stray is a seed that redirects out of the scope.
type Stray struct {
	Seed   parser.URL `cbor:"1,keyasint" json:"seed"`
	Target parser.URL `cbor:"2,keyasint" json:"target"`
}

// leavesScope reports whether a visit is of a seed that redirects to where only scope.within forbids.
func (l *Ledger) leavesScope(v *journal.Visit) bool {
	target, ok := v.Redirect()
	if !ok || v.Purpose != journal.Page || !target.IsWeb() || l.labelOf(v.URL).Hop != 0 {
		return false
	}
	return l.rules.checkScope(target, 0, journal.Page, netip.Addr{}).Rule == "within"
}

// announceMove lets a seed that has moved take its scope along, for every worker. It comes
// before the visit's own entry, whose redirect then finds the way open.
func (l *Ledger) announceMove(v *journal.Visit, now time.Time) error {
	if home, ok := scope.MovedTo(v); ok && l.leavesScope(v) {
		return l.Broadcast(&journal.Entry{Time: now, Moved: home})
	}
	return nil
}

func (l *Ledger) applyMove(home parser.URL) {
	l.rules.scope().AddSeed(home)
	l.rules.moves.Add(home)
	l.totals.HasNewMoves = true
}

// catchUpWithMoves offers again the links that were out of scope before seeds moved. That
// reads the whole journal, so it waits until no seed is left that might move too.
func (l *Ledger) catchUpWithMoves(end int64) {
	t := &l.totals
	if t.HasNewMoves && !l.IsReoffering() && l.queue.Counts().Queued[0] == 0 {
		t.ReofferAt, t.ReofferEnd = 0, end
		t.HasNewMoves = false
		t.ReoffersOnlyLinks = true
	}
}

func (l *Ledger) noteStray(v *journal.Visit) {
	if !l.leavesScope(v) {
		return
	}
	t := &l.totals
	t.StrayCount++
	if target, _ := v.Redirect(); len(t.Strays) < namedStrays {
		t.Strays = append(t.Strays, Stray{v.URL, target})
	}
}
