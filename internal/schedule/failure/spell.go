package failure

import (
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// What keeps failing rests for as long as it has failed, within these bounds.
	shortestRest = 15 * time.Minute
	longestRest  = 24 * time.Hour

	// It is given up when it has failed in so many runs, and for so long.
	hopelessRuns  = 3
	hopelessAfter = 5 * 24 * time.Hour
)

// Moment is what the crawl as a whole has seen, by which a spell is judged.
type Moment struct {
	RunBegan   time.Time `cbor:"1,keyasint,omitzero"`
	LastAnswer time.Time `cbor:"2,keyasint,omitzero"` // from any host
}

// Spell is the failures in a row of a host, an origin's robots.txt or a URL. It is nil while there are none.
type Spell struct {
	Cause string    `cbor:"1,keyasint"` // of the last
	Last  time.Time `cbor:"2,keyasint"`
	// Since is the first failure that was shown to be theirs. Until there is one, the spell is in doubt.
	Since time.Time `cbor:"3,keyasint,omitzero"`
	Runs  uint8     `cbor:"4,keyasint,omitempty"` // with a failure since then
}

// With returns the spell lengthened by a failed visit.
func (s *Spell) With(v *journal.Visit, m Moment) *Spell {
	var next Spell
	if s != nil {
		next = *s
	}
	isNewRun := !next.Last.After(m.RunBegan) && v.End().After(m.RunBegan)
	switch {
	case next.Since.IsZero() && v.Blame != journal.InDoubt:
		next.Since = v.End()
		next.Runs = 1
	case !next.Since.IsZero() && isNewRun:
		next.Runs = min(next.Runs+1, hopelessRuns)
	}
	next.Cause = Classify(v).Cause
	next.Last = v.End()
	return &next
}

// IsInDoubt reports whether nothing has shown that our own network worked meanwhile.
func (s *Spell) IsInDoubt() bool { return s != nil && s.Since.IsZero() }

// IsHopeless reports whether it is time to give up.
func (s *Spell) IsHopeless() bool {
	return s != nil && s.Runs >= hopelessRuns && s.Last.Sub(s.Since) >= hopelessAfter
}

// Rest returns how long after its last failure another try is due within one run.
func (s *Spell) Rest() time.Duration {
	if s.IsInDoubt() {
		return shortestRest
	}
	return min(max(s.Last.Sub(s.Since), shortestRest), longestRest)
}

// IsExcused reports whether a try is due whatever the time: in a new run, or when the
// failures may have been ours and a host has answered since.
func (s *Spell) IsExcused(m Moment) bool {
	return s == nil || !s.Last.After(m.RunBegan) || s.IsInDoubt() && s.Last.Before(m.LastAnswer)
}

// IsResting reports whether the next try is not due yet.
func (s *Spell) IsResting(m Moment, now time.Time) bool {
	return !s.IsExcused(m) && now.Before(s.Until())
}

// Until returns when its rest ends, unless it is excused.
func (s *Spell) Until() time.Time { return s.Last.Add(s.Rest()) }

// EndsBefore reports whether its rest may be over before another's.
func (s *Spell) EndsBefore(other *Spell) bool {
	if s.IsInDoubt() != other.IsInDoubt() {
		return s.IsInDoubt()
	}
	return s.Until().Before(other.Until())
}

// HasTriesLeft reports whether a URL that has failed so many times is tried again without a rest.
func (s *Spell) HasTriesLeft(attempts uint8, configured int) bool {
	return int(attempts) <= retries(s.Cause, configured)
}
