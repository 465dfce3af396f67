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
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// leaveGrace is how long a worker that is stopping may take to hand its shards on.
const leaveGrace = 15 * time.Second

// join makes the loop a worker, if the config has a cluster. A folder is for one machine
// or one cluster for good, since neither could go on from what the other has stored.
func (lp *loop) join(ctx context.Context) (err error) {
	switch joined := lp.ledger.Cluster(); {
	case lp.Config.Cluster == nil && joined != nil:
		return &config.Error{Err: fmt.Errorf("%s is the folder of worker %s, and the config has no [cluster] table", lp.Config.Output, joined.Worker)}
	case lp.Config.Cluster == nil:
		return nil
	case joined == nil && lp.ledger.Totals().Seeds > 0:
		return &config.Error{Err: fmt.Errorf("%s holds a crawl from one machine; give a cluster's worker a new folder", lp.Config.Output)}
	}
	lp.member, err = cluster.Join(ctx, lp.ledger, cluster.Options{
		Config: &lp.Config, Stored: lp.opening.Config, Sources: []string{lp.digests.list, lp.digests.release},
		Command: lp.options.Refresh.command(), IsRefresh: lp.options.Refresh != nil, Notify: lp.notify,
	})
	return err
}

// enter catches up with the cluster's notices, and starts a refresh pass unless one is under way.
func (lp *loop) enter(ctx context.Context) error {
	if err := lp.member.Enter(ctx, lp.forCluster(), lp.hasSeeds); err != nil {
		return err
	}
	t := lp.ledger.Totals()
	lp.notify("This is worker %s of cluster %s.", lp.member.Worker(), lp.Config.Cluster.Name)
	if r := lp.options.Refresh; r == nil || r.Watch || t.Cluster.IsInPass {
		return nil
	}
	return lp.ledger.Announce(&journal.Entry{Time: time.Now(), Pass: &journal.Pass{Number: t.Pass.Number + 1, IsLimited: lp.options.Refresh.Budget > 0, RereadsRobots: true}})
}

func (lp *loop) forCluster() cluster.Loop {
	return cluster.Loop{
		Do: func(ctx context.Context, call func() error) (err error) {
			ended := lp.do(ctx, func() { err = call() })
			return errors.Join(ended, err)
		},
		Verdict: func() string {
			if lp.inFlight > 0 {
				return ""
			}
			return lp.exhaustion(time.Now())
		},
		Opened:     lp.refreshShards,
		IsStopping: func() bool { return !lp.stopping.IsZero() },
		Stop:       lp.stop,
	}
}

// work is the worker's time in its cluster. It runs beside the loop, and tells it of the end.
func (lp *loop) work(ctx context.Context) {
	reason, err := lp.member.Run(ctx)
	_ = lp.do(ctx, func() { // it fails only if the run has ended anyway
		lp.left = cmp.Or(reason, api.Stopped)
		lp.fail(err)
	})
}

// clusterVerdict is verdict for a worker, whose run ends when it has left.
func (lp *loop) clusterVerdict(now time.Time) string {
	if lp.left == "" && !lp.stopping.IsZero() && now.Sub(lp.stopping) > leaveGrace {
		lp.notify("NATS does not answer. The other workers take over when this one's lease ends.")
		return api.Stopped
	}
	return lp.left
}

// refreshShards plans the part of a pass that falls to shards that have just been opened.
// It passes over what has been revisited since the pass began, by whichever worker.
func (lp *loop) refreshShards(ids []journal.ShardID) error {
	r := lp.refresher
	l := lp.ledger
	now := time.Now()
	if r == nil {
		return nil
	}
	if r.Watch {
		r.nextPass = now
		return nil
	}
	report, query := l.Totals().Pass, r.query(now)
	isHere := func(page *ledger.Page) bool { return slices.Contains(ids, l.ShardOf(page.URL.Host())) }
	query.Only = func(page *ledger.Page) bool { return page.Tried.Before(report.Began) && isHere(page) }
	if r.Budget > 0 { // these shards' share goes by their pages
		var pages, revisited int
		for page := range l.Pages("") {
			if page.Purpose != journal.Page || page.Answered == 0 || !isHere(&page) {
				continue
			}
			pages++
			if !page.Tried.Before(report.Began) {
				revisited++
			}
		}
		all, _, _ := l.Spending(now)
		query.Most = int(math.Round(float64(r.Budget)*float64(pages)/float64(max(all, 1)))) - revisited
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
