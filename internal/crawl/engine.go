package crawl

import (
	"context"
	"errors"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// engine lets other goroutines at a running crawl, by running their calls on the loop.
type engine struct{ loop *loop }

func (e engine) View(ctx context.Context, view func(*ledger.View, *api.Live)) error {
	return e.loop.do(ctx, func() { view(e.loop.ledger.View, e.loop.live()) })
}

func (e engine) Control(ctx context.Context, c journal.Control) (urls int64, err error) {
	lp := e.loop
	ended := lp.do(ctx, func() {
		if urls, err = lp.ledger.Control(c, time.Now()); err != nil {
			if !errors.Is(err, ledger.ErrBadControl) {
				lp.fail(err)
			}
			return
		}
		lp.notify("Operator: %q", c.Brief())
		if c.Action == ledger.Stop {
			lp.stop()
		}
	})
	return urls, errors.Join(ended, err)
}

func (lp *loop) do(ctx context.Context, call func()) error {
	done := make(chan struct{})
	select {
	case lp.calls <- func() { defer close(done); call() }:
		<-done
		return nil
	case <-lp.ended:
		return api.ErrEnded
	case <-ctx.Done():
		return ctx.Err()
	}
}
