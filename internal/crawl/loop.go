package crawl

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/cluster"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	tickEvery       = time.Second
	checkpointEvery = 10 * time.Second
	// savePhrasesEvery bounds what a kill makes the yield guard forget. Its verdicts are
	// in the journal; all it can lose is that some text is no longer new.
	savePhrasesEvery = 5 * time.Minute
	// stopGrace is how long requests in flight may still take once a stop is asked for.
	stopGrace = 3 * time.Second
)

// loop is the state of the goroutine that owns the ledger and the gate.
type loop struct {
	*Prepared
	options   Options
	ledger    *ledger.Ledger
	gate      *frontier.Gate
	window    *window
	member    *cluster.Member // nil on one machine
	left      string          // why it has left its cluster, if it has
	phrases   *shingle.Memory
	refresher *refresher // nil unless the run refreshes
	client    *fetcher.Client
	workers   *workers
	composer  *archive.Composer
	monitor   monitor

	turnCtx     context.Context //nolint:containedctx // turns outlive the call that starts them
	cancelTurns context.CancelFunc

	calls chan func()
	ended chan struct{}
	err   error // a local failure, which ends the run

	connections   int // the most tasks in flight
	inFlight      int
	resolving     int // of those
	pagesInFlight int // of those, the ones that the page budget must leave room for
	notBefore     time.Time
	proxyDown     time.Time // since when, if it is
	stopping      time.Time // since when, if it is

	committed      chan error // nil unless a checkpoint is being committed
	checkpointedAt time.Time
	phrasesSavedAt time.Time
	checkpointed   int64 // the journal's length then
}

func newLoop(l *ledger.Ledger, p *Prepared, options Options) *loop {
	lp := &loop{
		Prepared: p, options: options, ledger: l,
		gate:     newGate(&p.Config),
		window:   newWindow(&p.Config),
		composer: archive.NewComposer(),
		calls:    make(chan func()), ended: make(chan struct{}),
		checkpointedAt: time.Now(), phrasesSavedAt: time.Now(),
	}
	network := p.network
	lp.connections, network.MaxIdle = shareSockets(p.Config.Network.Connections, openFileLimit())
	network.Dial = options.Dial
	network.Lookup = options.Lookup
	lp.client = fetcher.New(network)
	if lp.connections < p.Config.Network.Connections {
		lp.notify("The limit on open files allows %d connections at once.", lp.connections)
	}
	if !l.Totals().Began.IsZero() { // the last run may have sent to any address a moment ago
		lp.notBefore = time.Now().Add(p.Config.Politeness.IPDelay.Duration)
	}
	return lp
}

// newGate allows runs of turns unless the crawl has a budget, which they would spend on fewer hosts.
func newGate(c *config.Config) *frontier.Gate {
	const turns, crowd = 100, 1000 // many servers close a connection after a hundred requests
	gate := frontier.NewGate(c.Politeness.IPDelay.Duration)
	if c.Scope.MaxPages == 0 && c.Scope.MaxBytes == 0 && c.Scope.MaxDuration.Duration == 0 {
		gate.AllowRuns(turns, crowd)
	}
	return gate
}

// shareSockets divides the open-file limit between tasks, each of which may need two
// sockets to resolve a name, and idle connections.
func shareSockets(wanted, limit int) (tasks, idle int) {
	const otherFiles = 32
	free := max(limit-otherFiles, 3)
	tasks = min(wanted, free/3)
	return tasks, min(free-2*tasks, 4*wanted)
}

// run crawls until there is a reason to stop, which it returns.
func (lp *loop) run(ctx context.Context) (reason string, err error) {
	if lp.phrases, err = shingle.LoadMemory(lp.phrasesPath()); err != nil {
		return "", err
	}
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	lp.turnCtx, lp.cancelTurns = context.WithCancel(work)
	lp.workers = newWorkers(lp)
	var serving sync.WaitGroup
	if lp.member != nil {
		serving.Go(func() { lp.work(work) })
	}
	if lp.options.Serve != nil {
		serving.Go(func() {
			if err := lp.options.Serve(work, engine{lp}); err != nil {
				_ = lp.do(work, func() { lp.fail(err) }) // it fails only if the run has ended anyway
			}
		})
	}
	defer func() {
		close(lp.ended)
		abort()
		lp.abortTurns()
		lp.workers.wait()
		serving.Wait()
		lp.show("", false)
		if err = errors.Join(err, lp.awaitCheckpoint()); err == nil {
			err = lp.phrases.Save(lp.phrasesPath())
		}
	}()

	if lp.ledger.Totals().Steering.Paused {
		lp.notify("This crawl is paused. Go on with: sidecrawl control %s resume", lp.Config.Output)
	}
	lp.ledger.WakeAll()
	timer := time.NewTimer(0)
	ticker := time.NewTicker(tickEvery)
	interrupted := ctx.Done()
	defer timer.Stop()
	defer ticker.Stop()
	lp.tick(time.Now())
	for lp.err == nil {
		wake := lp.dispatch()
		if lp.inFlight == 0 && lp.err == nil {
			reason = lp.verdict(time.Now())
			if reason != "" {
				break
			}
		}
		timer.Stop()
		if !wake.IsZero() {
			timer.Reset(time.Until(wake))
		}
		select {
		case t := <-lp.workers.done:
			lp.workers.gather()
			lp.finish(t)
		case host := <-lp.workers.sent:
			lp.gate.Sent(host, lp.restsFrom(host, time.Now()))
		case call := <-lp.calls:
			call()
		case err := <-lp.committed:
			lp.committed = nil
			lp.fail(err)
		case now := <-ticker.C:
			lp.tick(now)
			if !lp.stopping.IsZero() && now.Sub(lp.stopping) > stopGrace {
				lp.abortTurns()
			}
		case <-interrupted:
			interrupted = nil
			lp.stop()
		case <-timer.C:
		}
		lp.fail(lp.checkpointIfFull())
	}
	return reason, lp.err
}

func (lp *loop) fail(err error) {
	if lp.err == nil {
		lp.err = err
	}
}

func (lp *loop) stop() {
	if lp.stopping.IsZero() {
		lp.stopping = time.Now()
		lp.notify("Stopping. The same command resumes this crawl.")
	}
}

// verdict says why the run should end, given that nothing is in flight, or returns "".
func (lp *loop) verdict(now time.Time) string {
	switch {
	case lp.member != nil:
		return lp.clusterVerdict(now)
	case !lp.stopping.IsZero():
		return api.Stopped
	}
	return lp.exhaustion(now)
}

// exhaustion says why there is nothing left to fetch here, or returns "".
func (lp *loop) exhaustion(now time.Time) string {
	lp.admitWoken() // or an empty gate would pass for an empty frontier
	host, addr := lp.gate.Wakes()
	patience := max(lp.Config.Politeness.MaxWait.Duration, lp.Config.Politeness.HostDelay.Duration)
	switch {
	case lp.ledger.IsReconsidering(), lp.options.Refresh != nil && lp.options.Refresh.Watch:
		return ""
	case lp.ledger.IsOver(now):
		return lp.ledger.Spent(now)
	case !addr.IsZero() || lp.ledger.HasWoken() || lp.ledger.Totals().Steering.Paused:
		return ""
	case host.IsZero():
		return api.Finished
	case host.Sub(now) > patience:
		return api.Parked
	}
	return ""
}

// tick does what needs doing about once a second.
func (lp *loop) tick(now time.Time) {
	lp.observe(now)
	lp.fail(lp.refresher.tick(now))
	if lp.committed == nil && now.Sub(lp.checkpointedAt) >= checkpointEvery && lp.ledger.Totals().Applied != lp.checkpointed {
		lp.checkpoint()
	}
}

// checkpointIfFull bounds the memory that changes take. If the last checkpoint is
// still being written it waits, and so holds up the fetchers.
func (lp *loop) checkpointIfFull() error {
	if lp.err != nil || !lp.ledger.IsFull() {
		return nil
	}
	if err := lp.awaitCheckpoint(); err != nil {
		return err
	}
	lp.checkpoint()
	return nil
}

func (lp *loop) checkpoint() {
	commit := lp.ledger.Checkpoint()
	committed := make(chan error, 1)
	lp.committed, lp.checkpointedAt, lp.checkpointed = committed, time.Now(), lp.ledger.Totals().Applied
	savesPhrases := lp.phrases != nil && lp.checkpointedAt.Sub(lp.phrasesSavedAt) > savePhrasesEvery
	if savesPhrases {
		lp.phrasesSavedAt = lp.checkpointedAt
	}
	go func() {
		err := commit()
		if err == nil && savesPhrases {
			err = lp.phrases.Save(lp.phrasesPath())
		}
		committed <- err
	}()
}

func (lp *loop) phrasesPath() string { return folder.Dir(lp.Config.Output).State("phrases") }

func (lp *loop) awaitCheckpoint() error {
	if lp.committed == nil {
		return nil
	}
	defer func(since time.Time) { lp.committed, lp.monitor.stalled = nil, lp.monitor.stalled+time.Since(since) }(time.Now())
	return <-lp.committed
}
