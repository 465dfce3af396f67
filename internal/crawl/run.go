package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/archive/handoff"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/crawl/outputs"
	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Options are what a run needs besides its config.
type Options struct {
	Log       io.Writer        // for progress and notices; nil for none
	Downloads *download.Client // for releases and known.sources; if nil, one that goes by [network]

	Refresh *Refresh // makes the run revisit pages too
	Retry   []string // what it reopens first, as [ledger.ParseRetry] takes it
	// OnWARC, if set, is run on each sealed WARC file. Log must then be safe for concurrent use.
	OnWARC handoff.Command

	// Serve offers a running crawl to other processes until ctx ends. The run waits
	// for it to return, and fails if it does. Without it nothing can reach the crawl.
	Serve func(ctx context.Context, engine api.Engine) error

	// Dial and Lookup replace the network, for simulations.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
}

// Run starts or resumes a crawl, and writes its outputs when it ends. Cancelling ctx
// ends it in good order and is not an error.
func Run(ctx context.Context, c config.Config, options Options) (api.Status, error) {
	if options.Log == nil {
		options.Log = io.Discard
	}
	p, err := Prepare(c)
	if err != nil {
		return api.Status{}, err
	}
	if options.Downloads == nil {
		if options.Downloads, err = download.NewThrough(p.Config.Network, options.Log); err != nil {
			return api.Status{}, err
		}
		defer options.Downloads.HTTP.CloseIdleConnections()
	}
	dir := folder.Dir(p.Config.Output)
	if options.Refresh != nil && p.Config.Cluster == nil && !dir.Exists() {
		return api.Status{}, fmt.Errorf("there is nothing to refresh in %s: run sidecrawl crawl first", dir)
	}
	var status api.Status
	unlock, err := dir.Lock()
	if err == nil {
		defer unlock()
		err = withHandoff(ctx, dir, &options, func() (err error) {
			if status, err = run(ctx, dir, p, options); err != nil {
				return err
			}
			return outputs.Update(dir, options.Log)
		})
	}
	switch {
	case isDiskFull(err):
		return status, fmt.Errorf("%w\nNothing is lost: free some space and run the same command again", err)
	case status.Known != nil && status.Known.Saved > 0: // finding nothing new is no failure
	case err == nil && status.Pages == 0 && status.State != api.Stopped:
		return status, explainNoPage(status)
	}
	return status, err
}

// explainNoPage names what became of the seeds of a crawl that has no page.
func explainNoPage(status api.Status) error {
	cause := status.LastError
	if len(status.FirstPageless) > 0 {
		cause = status.FirstPageless[0].String()
	}
	if status.PagelessSeeds > 1 {
		cause += fmt.Sprintf("; sidecrawl status names more of the %d seeds", status.PagelessSeeds)
	}
	switch {
	case status.State != api.Parked:
		return fmt.Errorf("no page could be fetched: %s", cmp.Or(cause, "there is no seed within the scope"))
	case len(status.OwedBy) == 0:
		return errors.New("no page could be fetched yet: every host asks for a long delay\nThe wait is longer than politeness.max_wait: raise that, or run this again later")
	}
	return fmt.Errorf("no page could be fetched yet: %s\nNothing is lost: run this again later, or raise politeness.max_wait to have it wait", cause)
}

func run(ctx context.Context, dir folder.Dir, p *Prepared, options Options) (status api.Status, err error) {
	l, err := OpenLedger(dir)
	if err != nil {
		return status, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	t := l.Totals()
	if t.Seeds > 0 && !slices.Equal(l.Config().Scope.SameURL, p.Config.Scope.SameURL) {
		return status, &config.Error{Err: fmt.Errorf("scope.same_url cannot change once a crawl has begun; it was %q", l.Config().Scope.SameURL)}
	}
	p.opening.Keys = t.Start.Keys
	if t.Began.IsZero() {
		p.opening.Keys = uint8(urlkey.Latest)
	}
	loop, err := newLoop(l, p, options)
	if err != nil {
		return status, err
	}
	defer loop.client.Close()
	loop.coordinator, err = newCoordinator(ctx, loop)
	if err != nil {
		return status, err
	}
	defer loop.coordinator.Close()
	if loop.isSettled() {
		loop.notify("This crawl has finished, and its config is unchanged.")
		return api.SummaryOf(l.View, time.Now()), nil
	}
	if err := loop.start(ctx); err != nil {
		return status, errors.Join(err, loop.checkpoints.await())
	}
	reason, err := loop.run(ctx)
	if err == nil {
		err = l.Record(&journal.Entry{Time: time.Now(), Stop: reason})
	}
	if err == nil {
		err = errors.Join(l.Seal(), l.Log.Checkpoint()())
	}
	return api.SummaryOf(l.View, time.Now()), err
}

// isSettled reports whether a run would find nothing to do.
func (lp *loop) isSettled() bool {
	t := lp.ledger.Totals()
	isSameRun := lp.options.Refresh == nil && len(lp.options.Retry) == 0 && t.Start.Config == lp.opening.Config && lp.hasSeeds()
	return isSameRun && !t.Running && lp.coordinator.HasEnded()
}

// start records the start of a run, and its new seeds.
func (lp *loop) start(ctx context.Context) error {
	sources, err := lp.coordinator.Start(ctx)
	if err != nil {
		return err
	}
	if err := lp.addSeeds(sources); err != nil {
		return err
	}
	return lp.retry()
}

func (lp *loop) retry() error {
	if len(lp.options.Retry) == 0 {
		return nil
	}
	urls, err := lp.ledger.Control(journal.Control{Action: ledger.Retry, Targets: lp.options.Retry}, time.Now())
	if err == nil {
		lp.notify("Trying %s again.", api.Count(urls, "URL"))
	}
	return err
}

func (lp *loop) recordStart() error {
	return lp.ledger.Record(&journal.Entry{Time: time.Now(), Start: &lp.opening})
}
