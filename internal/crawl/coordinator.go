package crawl

import (
	"context"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Coordinator is a run's dealings with the other processes of its crawl. The loop's
// goroutine calls it, except where a method says otherwise.
type Coordinator interface {
	// HasEnded reports whether the crawl is over, for a run with the last one's config and seeds.
	HasEnded() bool
	// Start records the start of the run, and returns the seeds that fall to it to add.
	Start(ctx context.Context) ([]journal.Seeds, error)
	// Run runs beside the loop, until ctx ends.
	Run(ctx context.Context)
	// Holds reports whether no turn may start for now.
	Holds() bool
	// Begin notes a turn, and returns the context that it must run under.
	Begin(turn frontier.Turn) context.Context
	// Rest returns how much longer than ip_delay the address of a host's turn must rest.
	Rest(host string, now time.Time) time.Duration
	// End notes that a host's turn is over.
	End(host string)
	// Abort ends every turn.
	Abort()
	// Outage returns what fails between this process and the others, or nil.
	Outage() *api.Outage
	// StopReason says why the run should end, given that nothing is in flight, or returns "".
	StopReason(now time.Time) string
	// Close is called when the run is over.
	Close()
}

// solo coordinates a run that has its crawl to itself.
type solo struct {
	loop  *loop
	turns context.Context //nolint:containedctx // turns outlive the call that starts them
	abort context.CancelFunc
}

func newSolo(ctx context.Context, lp *loop) *solo {
	turns, abort := context.WithCancel(context.WithoutCancel(ctx))
	return &solo{lp, turns, abort}
}

func (s *solo) HasEnded() bool {
	l := s.loop.ledger
	t := l.Totals()
	hasFinished := t.Stop == api.Finished && !t.HasNewWork
	return t.Pages > 0 && (hasFinished || l.Planner.IsOver(t.Last))
}

// Start reads the seeds first, so that a failure to read them leaves the folder as it was.
func (s *solo) Start(ctx context.Context) ([]journal.Seeds, error) {
	sources, err := s.loop.unreadSources(ctx)
	if err != nil {
		return nil, err
	}
	return sources, s.loop.recordStart()
}

func (s *solo) StopReason(now time.Time) string {
	if s.loop.isStopping() {
		return api.Stopped
	}
	return s.loop.exhaustion(now)
}

func (*solo) Run(context.Context)                   {}
func (*solo) Outage() *api.Outage                   { return nil }
func (*solo) Holds() bool                           { return false }
func (s *solo) Begin(frontier.Turn) context.Context { return s.turns }
func (*solo) Rest(string, time.Time) time.Duration  { return 0 }
func (*solo) End(string)                            {}
func (s *solo) Abort()                              { s.abort() }
func (s *solo) Close()                              { s.abort() }
