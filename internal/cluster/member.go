package cluster

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// tick is how often a worker listens for broadcasts.
const tick = 200 * time.Millisecond

// Member is one worker's part in a cluster. One goroutine runs it, and reaches the ledger
// and the pacer only through [Loop.Do].
type Member struct {
	Pacer *Pacer

	config    *config.Cluster
	lease     time.Duration
	maxPages  int64
	settings  settings
	isRefresh bool
	shards    *shard.Map
	packer    *packer
	notify    func(format string, args ...any)

	id, worker, process string
	keys                urlkey.Rules
	joinedAt            uint64 // the last broadcast from before this run

	broker     *broker
	log        stream[envelope]
	snapshots  stream[[]message[envelope]]
	broadcasts stream[journal.Entry]
	grants     stream[grants]
	leases     board[lease]
	reports    board[report]

	ledger *ledger.Ledger
	router *sharded.Router // nil until the ledger has joined
	loop   Loop
	do     func(context.Context, func() error) error

	term      *term
	owned     map[journal.ShardID]*ownership
	slots     chan struct{} // for jobs
	received  uint64        // the last broadcast
	workers   int           // that are dealt shards
	outage    string        // as of the last pulse
	pagesUsed int64         // at the last round
}

// Loop is what a member needs of the crawl that it feeds.
type Loop struct {
	// Do runs call on the goroutine that owns the ledger. Only there are the others called.
	Do func(ctx context.Context, call func() error) error
	// Verdict says why this worker has nothing to do for its open shards, or returns "".
	Verdict func() string
	// Opened says that shards have been opened.
	Opened func([]journal.ShardID) error
	// Outage says what keeps this worker from the web, or returns "".
	Outage     func() string
	IsStopping func() bool
	Stop       func()
}

// Worker returns this worker's name.
func (m *Member) Worker() string { return m.worker }

// Run works for the cluster until the crawl has ended, for the reason returned, or the
// loop is stopping. Either way it hands its shards on first, unless ctx ends.
func (m *Member) Run(ctx context.Context) (reason string, err error) {
	m.do = m.loop.Do
	for {
		reason, err = m.serve(ctx)
		isLapsed := errors.Is(context.Cause(m.term), errLapsed) || errors.Is(err, errOvertaken)
		if err == nil || !isLapsed || ctx.Err() != nil {
			return reason, err
		}
		m.notify("This worker has lost its lease, and with it its shards. It joins again.")
		if err := m.abdicate(ctx); err != nil {
			return "", err
		}
		if err := m.beginTerm(ctx, working); err != nil {
			return "", err
		}
	}
}

// serve works through one term.
func (m *Member) serve(run context.Context) (reason string, err error) {
	t := m.term
	defer context.AfterFunc(run, func() { t.end(context.Cause(run)) })()
	m.owned = map[journal.ShardID]*ownership{}
	defer func() {
		for _, s := range m.owned {
			s.job.abandon()
		}
	}()

	var lastRound time.Time
	for isEager := true; ; pause(t, tick) {
		if err := m.receive(t); err != nil {
			return "", err
		}
		p, err := m.takePulse(t)
		if err != nil {
			return "", err
		}
		isLeaving := p.isStopping || p.ended != "" || standing(t.standing.Load()) == leaving
		reason = cmp.Or(reason, p.ended)
		isEager = isEager || (p.outage == "") != (m.outage == "")
		m.outage = p.outage
		switch {
		case isLeaving:
			t.stand(leaving)
		case m.outage != "":
			t.stand(cutOff)
		default:
			t.stand(working)
		}
		if !isLeaving && time.Since(lastRound) < m.period(isEager || p.isStarved) {
			continue
		}
		lastRound = time.Now()
		if isEager, err = m.round(t, isLeaving); err != nil {
			return "", err
		}
		if isLeaving && len(m.owned) == 0 {
			return reason, nil
		}
	}
}

// period is the time between a worker's rounds. A round costs NATS a message or two for
// each shard, however little they hold, so a busy worker's are far apart; and they are
// further in a large cluster, so that no shard gets more than four messages a second.
func (m *Member) period(isEager bool) time.Duration {
	crowd := time.Duration(m.workers) * time.Second / 4
	if isEager {
		return crowd / 6
	}
	return max(m.lease/10, time.Second, crowd)
}

// pulse is a quick look at the loop.
type pulse struct {
	isStopping bool
	isStarved  bool   // it waits for the cluster
	ended      string // why the crawl has, if it has
	outage     string
}

func (m *Member) takePulse(t *term) (p pulse, err error) {
	err = m.do(t, func() error {
		m.Pacer.serve(t)
		p = pulse{m.loop.IsStopping(), m.Pacer.isStarved() || m.loop.Verdict() != "", m.Ended(), m.loop.Outage()}
		return nil
	})
	return p, err
}

// abdicate drops the shards of a term that has lapsed, and waits for its requests to end.
func (m *Member) abdicate(ctx context.Context) (err error) {
	m.term.end(errLapsed)
	m.term.renewing.Wait()
	ids := slices.Collect(maps.Keys(m.owned))
	for isDrained := false; !isDrained && err == nil; pause(ctx, retryPause) {
		err = m.do(ctx, func() error {
			m.router.CloseShards(ids)
			for _, id := range ids {
				m.router.DropShard(id)
			}
			m.Pacer.pageLimit = 0 // the others have shared out its grant
			m.ledger.Budget.ReleaseAll()
			ids, isDrained = nil, len(m.Pacer.turns) == 0
			return nil
		})
	}
	return err
}
