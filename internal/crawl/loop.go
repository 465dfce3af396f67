package crawl

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/crawl/visit"
	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	tickEvery = time.Second
	// stopGrace is how long requests in flight may still take once a stop is asked for.
	stopGrace = 3 * time.Second
)

// loop is the state of the goroutine that owns the ledger and the gate.
type loop struct {
	*Prepared
	options     Options
	ledger      *ledger.Ledger
	gate        *frontier.Gate
	window      *window
	coordinator Coordinator
	refresher   *refresher // nil unless the run refreshes
	lookups     *lookups   // nil without known.sources
	client      *fetcher.Client
	phrases     *shingle.Memory
	workers     *visit.Workers
	checkpoints checkpoints
	monitor     monitor
	uplink      uplink
	parking     parking
	deadEnds    map[string][]deadEnd // of the hosts whose addresses are being tried

	calls chan func()
	ended chan struct{}
	err   error // a local failure, which ends the run

	connections int // the most tasks in flight
	inFlight    int
	resolving   int // of those
	notBefore   time.Time
	stopping    time.Time // since when, if it is
}

func newLoop(l *ledger.Ledger, p *Prepared, options Options) (*loop, error) {
	lp := &loop{Prepared: p, options: options, ledger: l, calls: make(chan func()), ended: make(chan struct{})}
	lp.gate = frontier.NewGate(p.Config.Politeness.IPDelay.Duration)
	phrases := folder.Dir(p.Config.Output).State("phrases")
	lp.checkpoints = checkpoints{log: l.Log, savePhrases: func() error { return lp.phrases.Save(phrases) }, takenAt: time.Now(), phrasesSavedAt: time.Now()}
	var err error
	lp.phrases, err = shingle.LoadMemory(phrases)
	if err != nil {
		return nil, err
	}
	if r := options.Refresh; r != nil {
		lp.refresher = &refresher{Refresh: *r, loop: lp, wasParked: l.Totals().Stop == api.Parked}
	}
	network := p.network
	lp.connections, network.MaxIdle = shareSockets(p.Config.Network.Connections, openFileLimit())
	network.TempDir = folder.Dir(p.Config.Output).State() // the system's may be in memory
	network.Dial = options.Dial
	network.Lookup = options.Lookup
	lp.client = fetcher.New(network)
	lp.uplink = uplink{Outage: failure.NewOutage(p.Config.Politeness.MaxWait.Duration), controls: lp.earlierControls(), connections: lp.connections}
	lp.parking = parking{until: map[string]time.Time{}, inDoubt: map[string]bool{}}
	lp.deadEnds = map[string][]deadEnd{}
	if lp.connections < p.Config.Network.Connections {
		lp.notify("The limit on open files allows %d connections at once.", lp.connections)
	}
	if !l.Totals().Began.IsZero() { // the last run may have sent to any address a moment ago
		lp.notBefore = time.Now().Add(p.Config.Politeness.IPDelay.Duration)
	}
	return lp, nil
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
	work, abort := context.WithCancel(context.WithoutCancel(ctx))
	lp.window = newWindow(&lp.Config, lp.ledger)
	lp.workers = visit.NewWorkers(visit.Options{Config: &lp.Config, Client: lp.client, Phrases: lp.phrases, Original: lp.ledger.Original})
	lp.lookups = startLookups(work, lp)
	var serving sync.WaitGroup
	serving.Go(func() { lp.coordinator.Run(work) })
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
		lp.coordinator.Abort()
		lp.workers.Close()
		lp.lookups.close()
		serving.Wait()
		lp.show("", false)
		if err = errors.Join(err, lp.checkpoints.await()); err == nil {
			err = lp.checkpoints.savePhrases()
		}
	}()

	if lp.ledger.Totals().Steering.Paused {
		lp.notify("This crawl is paused. Go on with: sidecrawl control %s resume", lp.Config.Output)
	}
	lp.ledger.Planner.WakeAll()
	timer := time.NewTimer(0)
	ticker := time.NewTicker(tickEvery)
	interrupted := ctx.Done()
	defer timer.Stop()
	defer ticker.Stop()
	lp.tick(time.Now())
	for lp.err == nil {
		wake := lp.dispatch()
		lp.lookups.start()
		if lp.inFlight == 0 && lp.err == nil {
			reason = lp.coordinator.StopReason(time.Now())
			if reason != "" {
				break
			}
		}
		timer.Stop()
		if !wake.IsZero() {
			timer.Reset(time.Until(wake))
		}
		select {
		case t := <-lp.workers.Done:
			lp.workers.Gather()
			lp.finish(t)
		case host := <-lp.workers.Sent:
			lp.gate.Sent(host, lp.restsFrom(host, time.Now()))
		case call := <-lp.calls:
			call()
		case err := <-lp.checkpoints.committed:
			lp.checkpoints.committed = nil
			lp.fail(err)
		case now := <-ticker.C:
			lp.tick(now)
			if lp.isStopping() && now.Sub(lp.stopping) > stopGrace {
				lp.coordinator.Abort()
			}
		case <-interrupted:
			interrupted = nil
			lp.stop()
		case <-timer.C:
		}
		if lp.err == nil {
			lp.fail(lp.checkpoints.takeIfFull())
		}
	}
	return reason, lp.err
}

func (lp *loop) fail(err error) {
	if lp.err == nil {
		lp.err = err
	}
}

func (lp *loop) stop() {
	if !lp.isStopping() {
		lp.stopping = time.Now()
		lp.notify("Stopping. The same command resumes this crawl.")
	}
}

func (lp *loop) isStopping() bool { return !lp.stopping.IsZero() }

func (lp *loop) isWatching() bool { return lp.options.Refresh != nil && lp.options.Refresh.Watch }

// exhaustion says why there is nothing left to fetch here, or returns "".
func (lp *loop) exhaustion(now time.Time) string {
	lp.admitWoken() // or an empty gate would pass for an empty frontier
	host, addr := lp.gate.Wakes()
	switch {
	case lp.ledger.IsReoffering(), lp.isWatching():
		return ""
	case lp.ledger.Planner.IsOver(now):
		return lp.ledger.Budget.Spent(now)
	case !addr.IsZero() || lp.ledger.Planner.HasWoken() || lp.ledger.Totals().Steering.Paused:
		return ""
	case lp.uplink.Held() > 0, lp.lookups.isBusy():
		return ""
	case host.IsZero() && len(lp.parking.until) == 0:
		return cmp.Or(lp.ledger.Budget.Withheld(), api.Finished)
	case host.IsZero(), host.Sub(now) > lp.patience():
		return cmp.Or(lp.ledger.Budget.Withheld(), api.Parked)
	}
	return ""
}

// tick does what needs doing about once a second.
func (lp *loop) tick(now time.Time) {
	lp.tendOutage(now)
	lp.unparkDue(now)
	lp.observe(now)
	lp.ledger.Budget.Expire(now)
	lp.fail(lp.refresher.tick(now))
	lp.checkpoints.takeIfDue(now)
}
