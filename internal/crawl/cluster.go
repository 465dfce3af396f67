package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/cluster"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// leaveGrace is how long a worker that is stopping may take to hand its shards on.
const leaveGrace = 15 * time.Second

// OpenLedger opens a folder for writing, be it one machine's or a worker's.
func OpenLedger(dir folder.Dir) (*ledger.Ledger, error) { return ledger.Open(dir, sharded.New) }

// newCoordinator joins the config's cluster, if it has one. A folder stays with one machine
// or one cluster, since neither could go on from what the other has stored.
func newCoordinator(ctx context.Context, lp *loop) (Coordinator, error) {
	joined := sharded.Of(lp.ledger)
	switch {
	case lp.Config.Cluster == nil && joined != nil:
		return nil, &config.Error{Err: fmt.Errorf("%s is the folder of worker %s, and the config has no [cluster] table", lp.Config.Output, joined.Worker)}
	case lp.Config.Cluster == nil:
		return newSolo(ctx, lp), nil
	case joined == nil && lp.ledger.Totals().Seeds > 0:
		return nil, &config.Error{Err: fmt.Errorf("%s holds a crawl from one machine; give a cluster's worker a new folder", lp.Config.Output)}
	}
	member, err := cluster.Join(ctx, lp.ledger, cluster.Options{
		Config: &lp.Config, Stored: lp.opening.Config, Sources: []string{lp.digests.list, lp.digests.release},
		Command: lp.options.Refresh.command(), IsRefresh: lp.options.Refresh != nil, Notify: lp.notify,
	})
	if err != nil {
		return nil, err
	}
	lp.opening.Keys = uint8(member.Keys())
	return &clusterWorker{Pacer: member.Pacer, loop: lp, member: member}, nil
}

// clusterWorker coordinates a run that is one of a cluster's.
type clusterWorker struct {
	*cluster.Pacer
	loop   *loop
	member *cluster.Member
	left   string // why it has left the cluster, if it has
	cutOff cutOff
}

func (w *clusterWorker) HasEnded() bool { return w.member.Ended() != "" }

func (w *clusterWorker) Close() { w.member.Close() }

func (w *clusterWorker) Outage() *api.Outage { return w.member.Outage() }

// Start catches up with the cluster's broadcasts, which may bring the seeds.
func (w *clusterWorker) Start(ctx context.Context) ([]journal.Seeds, error) {
	lp := w.loop
	if err := lp.recordStart(); err != nil {
		return nil, err
	}
	if err := w.member.Enter(ctx, w.asLoop(), lp.hasSeeds); err != nil {
		return nil, err
	}
	lp.notify("This is worker %s of cluster %s.", w.member.Worker(), lp.Config.Cluster.Name)
	if err := w.beginPass(); err != nil {
		return nil, err
	}
	return lp.unreadSources(ctx)
}

// beginPass starts a refresh pass, unless one is under way. Its pages are planned as their shards open.
func (w *clusterWorker) beginPass() error {
	r, l := w.loop.refresher, w.loop.ledger
	if r == nil {
		return nil
	}
	r.hasBegun = true
	if r.Watch || sharded.Of(l).IsInPass {
		return nil
	}
	pass := journal.Pass{Number: l.Totals().Pass.Number + 1, IsLimited: r.Budget > 0, RereadsRobots: true}
	return l.Broadcast(&journal.Entry{Time: time.Now(), Pass: &pass})
}

func (w *clusterWorker) asLoop() cluster.Loop {
	lp := w.loop
	return cluster.Loop{
		Do: func(ctx context.Context, call func() error) (err error) {
			ended := lp.do(ctx, func() { err = call() })
			return errors.Join(ended, err)
		},
		Verdict: func() string {
			if lp.inFlight > 0 || w.cutOff.isPending(lp, time.Now()) {
				return ""
			}
			return lp.exhaustion(time.Now())
		},
		Opened:     w.refreshShards,
		Outage:     func() string { return w.cutOff.check(lp, time.Now()) },
		IsStopping: lp.isStopping,
		Stop:       lp.stop,
	}
}

// Run is the worker's time in its cluster, and tells the loop of its end.
func (w *clusterWorker) Run(ctx context.Context) {
	reason, err := w.member.Run(ctx)
	_ = w.loop.do(ctx, func() { // it fails only if the run has ended anyway
		w.left = cmp.Or(reason, api.Stopped)
		w.loop.fail(err)
	})
}

// StopReason ends the run when the worker has left.
func (w *clusterWorker) StopReason(now time.Time) string {
	lp := w.loop
	if w.left == "" && lp.isStopping() && now.Sub(lp.stopping) > leaveGrace {
		lp.notify("NATS does not answer. The other workers take over when this one's lease ends.")
		return api.Stopped
	}
	return w.left
}

// refreshShards plans the part of a pass that falls to shards that have just been opened.
// It passes over what has been revisited since the pass began, by whichever worker.
func (w *clusterWorker) refreshShards(ids []journal.ShardID) error {
	r := w.loop.refresher
	l := w.loop.ledger
	now := time.Now()
	if r == nil {
		return nil
	}
	if r.Watch {
		r.nextPass = now
		return nil
	}
	report, query := l.Totals().Pass, r.query(now)
	isHere := func(page *pages.Page) bool { return slices.Contains(ids, sharded.Of(l).ShardOf(page.URL.Host())) }
	query.Only = func(page *pages.Page) bool { return page.Tried.Before(report.Began) && isHere(page) }
	if r.Budget > 0 { // these shards' share goes by their pages
		var held, revisited int
		for page := range l.View.Pages("") {
			if page.Purpose != journal.Page || page.Answered == 0 || !isHere(&page) {
				continue
			}
			held++
			if !page.Tried.Before(report.Began) {
				revisited++
			}
		}
		all := l.Budget.Spending(now).Pages
		query.Most = int(math.Round(float64(r.Budget)*float64(held)/float64(max(all, 1)))) - revisited
		if query.Most <= 0 {
			return nil
		}
	}
	return r.record(journal.Pass{Number: report.Number, IsLimited: report.IsLimited}, query)
}

// command returns what all workers must have been started as.
func (r *Refresh) command() string {
	switch {
	case r == nil:
		return "crawl"
	case r.Watch:
		return "refresh --watch"
	case r.All:
		return "refresh --all"
	case r.Budget > 0:
		return fmt.Sprint("refresh --budget ", r.Budget)
	}
	return "refresh"
}
