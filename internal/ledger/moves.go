package ledger

import (
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// AnnounceMove lets a seed that has moved take its scope along, for every worker. It comes
// before the visit's own entry, whose redirect then finds the way open.
func (l *Ledger) AnnounceMove(v *journal.Visit, now time.Time) error {
	home, ok := scope.MovedTo(v)
	if !ok || v.Purpose != journal.Page || l.labelOf(v.URL).Hop != 0 {
		return nil
	}
	if l.rules.checkScope(home, 0, journal.Page, netip.Addr{}).Rule != "within" {
		return nil
	}
	return l.Broadcast(&journal.Entry{Time: now, Moved: home})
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
