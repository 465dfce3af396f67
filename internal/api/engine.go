package api

import (
	"context"
	"errors"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// ErrEnded reports a call that reached a crawl as it was ending.
var ErrEnded = errors.New("the crawl has just ended; ask again")

// Engine gives access to a crawl's state, running or not.
type Engine interface {
	// View calls view while nothing else uses the ledger. A running crawl waits
	// meanwhile, so it must be quick, and must copy what it keeps. live is nil if none runs.
	View(ctx context.Context, view func(l *ledger.Ledger, live *Live)) error
	// Control carries out a command, as [ledger.Ledger.Control] does.
	Control(ctx context.Context, c journal.Control) (urls int64, err error)
}

// Live is what only a running crawl knows.
type Live struct {
	InFlight    int
	Resolving   int // of those in flight
	Connections int // the most that may be
	Stopping    bool
	DiskIsLow   bool
	FreeSpace   int64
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

// resting is the engine of a folder in which no crawl runs. It opens the state for
// each call, so that it never keeps a crawl from starting.
type resting struct{ dir folder.Dir }

func (r resting) View(_ context.Context, view func(*ledger.Ledger, *Live)) error {
	l, err := ledger.OpenReadOnly(r.dir)
	if err != nil {
		return err
	}
	view(l, nil)
	return errors.Join(l.Err(), l.Close())
}

func (r resting) Control(_ context.Context, c journal.Control) (urls int64, err error) {
	unlock, err := r.dir.Lock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	l, err := ledger.Open(r.dir)
	if err != nil {
		return 0, err
	}
	if urls, err = l.Control(c, time.Now()); err == nil {
		err = l.Checkpoint()()
	}
	return urls, errors.Join(err, l.Close())
}
