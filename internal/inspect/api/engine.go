package api

import (
	"context"
	"errors"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// ErrEnded reports a call that reached a crawl as it was ending.
var ErrEnded = errors.New("the crawl has just ended; ask again")

// Engine gives access to the state of a running crawl.
type Engine interface {
	// View calls view while nothing else uses the ledger. The crawl waits meanwhile,
	// so it must be quick, and must copy what it keeps.
	View(ctx context.Context, view func(l *ledger.View, live *Live)) error
	// Control carries out a command, as [ledger.Ledger.Control] does.
	Control(ctx context.Context, c journal.Control) (urls int64, err error)
}

// Live is what only a running crawl knows. It is nil where none runs.
type Live struct {
	InFlight    int
	Resolving   int // of those in flight
	Connections int // the most that may be
	Stopping    bool
	DiskIsLow   bool
	FreeSpace   int64
	Outage      *Outage
	Lookups     Lookups
	Samples     []Sample // a second apart, oldest first
}

// Sample is the running totals at one moment.
type Sample struct {
	Time     time.Time
	Pages    int64
	Requests int64
	Bytes    int64
	CPU      time.Duration
	Stalled  time.Duration // waiting for the disk
}
