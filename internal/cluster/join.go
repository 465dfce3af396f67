package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// format is the version of all that a cluster keeps in NATS.
	format = 1
	// joinPatience is how long NATS may take to answer a worker that is starting.
	joinPatience = time.Minute
)

// Options describe a worker.
type Options struct {
	Config    *config.Config
	Stored    string   // the config as the journal holds it, without paths and passwords
	Sources   []string // the digests of its sources of seeds
	Command   string   // "crawl", or "refresh" with its flags
	IsRefresh bool
	// Notify tells the operator something. Any goroutine may call it.
	Notify func(format string, args ...any)
}

// charter is what is fixed for the life of a cluster, by its first worker.
type charter struct {
	Format   int      `cbor:"1,keyasint"`
	ID       string   `cbor:"2,keyasint"`
	Settings settings `cbor:"3,keyasint"`
}

// Join connects a worker to its cluster, which it founds if need be, and takes its lease.
// It refuses a config or a folder that does not fit, and writes nothing to the ledger.
// The member must be closed.
func Join(ctx context.Context, l *ledger.Ledger, o Options) (_ *Member, err error) {
	c := o.Config.Cluster
	m := &Member{
		config: c, lease: c.Lease.Duration, maxPages: o.Config.Scope.MaxPages, settings: newSettings(&o), isRefresh: o.IsRefresh,
		shards: shard.NewMap(c), process: rand.Text()[:8], notify: o.Notify, ledger: l, router: sharded.Of(l), packer: newPacker(), slots: make(chan struct{}, mostJobs),
		Pacer: newPacer(l, o.Config),
	}
	m.do = func(_ context.Context, call func() error) error { return call() }
	m.worker = newName()
	if m.router != nil {
		m.worker = m.router.Worker
	}
	if m.broker, err = connect(c, func(err error) { o.Notify("NATS: %v", err) }); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	ctx, cancel := context.WithTimeoutCause(ctx, joinPatience+m.lease, errors.New("NATS is not ready"))
	defer cancel()
	if err := m.openStreams(ctx); err != nil {
		return nil, err
	}
	if err := m.checkCharter(ctx); err != nil {
		return nil, err
	}
	if err := m.beginTerm(ctx, joining); err != nil {
		return nil, err
	}
	return m, m.checkPeers(ctx)
}

// newName is the machine's, for the operator, and a random part for its other folders.
func newName() string {
	machine, _ := os.Hostname() // a name without it is still a name
	machine, _, _ = strings.Cut(machine, ".")
	machine = regexp.MustCompile(`[^a-z0-9-]`).ReplaceAllString(strings.ToLower(machine), "")
	return strings.TrimLeft(fmt.Sprintf("%.24s-%s", machine, strings.ToLower(rand.Text()[:6])), "-")
}

func (m *Member) openStreams(ctx context.Context) error {
	all := jetstream.StreamConfig{}
	latest := jetstream.StreamConfig{MaxMsgsPerSubject: 1}
	var errs [7]error
	m.broker.parts, errs[0] = openStream[[]byte](ctx, m.broker, "parts", latest)
	m.log, errs[1] = openStream[envelope](ctx, m.broker, "log", all)
	m.snapshots, errs[2] = openStream[[]message[envelope]](ctx, m.broker, "snapshots", all)
	m.broadcasts, errs[3] = openStream[journal.Entry](ctx, m.broker, "notices", all)
	m.reports.stream, errs[4] = openStream[report](ctx, m.broker, "reports", latest)
	m.grants, errs[5] = openStream[grants](ctx, m.broker, "state", latest)
	latest.MaxAge = m.lease
	m.leases.stream, errs[6] = openStream[lease](ctx, m.broker, "leases", latest)
	if m.broker.replicas() == 1 {
		m.notify("NATS is a single server, so the crawl's state has no second copy.")
	}
	return cmp.Or(errs[:]...)
}

func (m *Member) checkCharter(ctx context.Context) error {
	charters := newStream[charter](m.broker, m.grants.handle, m.grants.prefix)
	own := charter{format, rand.Text(), m.settings.only("cluster.shards", "cluster.regions", "scope.same_url")}
	joined := m.router
	if joined == nil {
		if _, err := charters.putAfter(ctx, "charter", &own, 0); err != nil && !errors.Is(err, errOvertaken) {
			return err
		}
	}
	found, err := charters.last(ctx, "charter")
	switch differences := own.Settings.differences(found.Body.Settings); {
	case err != nil:
		return err
	case found.Body.Format > format:
		return fmt.Errorf("cluster %s has format %d, and this sidecrawl reads up to format %d: use a newer sidecrawl", m.config.Name, found.Body.Format, format)
	case joined != nil && joined.Cluster != found.Body.ID:
		return fmt.Errorf("this folder belongs to another cluster than the %s on these servers; check cluster.nats and cluster.name, or start a new crawl in a new folder", m.config.Name)
	case differences != "":
		return &config.Error{Err: fmt.Errorf("cluster %s began with other settings, which cannot change:%s", m.config.Name, differences)}
	}
	m.id = found.Body.ID
	return nil
}

// checkPeers refuses a worker that disagrees with another. Of two that join at once, at
// least one sees the other, since each has written its lease before it looks.
func (m *Member) checkPeers(ctx context.Context) error {
	if err := m.leases.refresh(ctx); err != nil {
		return err
	}
	for worker, l := range m.leases.latest {
		if differences := m.settings.differences(l.Body.Settings); differences != "" {
			return &config.Error{Err: fmt.Errorf("this worker disagrees with %s:%s\nTo change a cluster's config, stop all its workers first", worker, differences)}
		}
	}
	if limits := m.leases.handle.CachedInfo().Config; limits.MaxAge != m.lease {
		limits.MaxAge, limits.Duplicates = m.lease, 0
		err := m.broker.retry(ctx, func(ctx context.Context) error {
			_, err := m.broker.js.UpdateStream(ctx, limits)
			return err
		})
		if err != nil {
			return err
		}
	}
	broadcasts, err := m.broadcasts.state(ctx)
	m.joinedAt = broadcasts.LastSeq
	return cmp.Or(err, m.reports.refresh(ctx))
}

// Enter binds the ledger, in which a run must have started, to the cluster, and applies
// the broadcasts that it has missed. It waits until the cluster has its seeds, unless it
// falls to this worker to read them.
func (m *Member) Enter(ctx context.Context, loop Loop, hasSeeds func() bool) error {
	m.loop = loop
	if m.router == nil {
		if err := m.ledger.Record(&journal.Entry{Time: time.Now(), Joined: &journal.Membership{Cluster: m.id, Worker: m.worker}}); err != nil {
			return err
		}
		m.router = sharded.Of(m.ledger)
	}
	m.router.SetPeers(m.peers(), time.Now())
	for ; ; pause(ctx, tick) {
		if err := m.receive(ctx); err != nil || hasSeeds() {
			return err
		}
		if isFirst, err := m.electReader(ctx); err != nil || isFirst {
			return err
		}
	}
}

// reader is the worker that reads the seeds for all.
type reader struct {
	Worker string `cbor:"1,keyasint"`
	Term   string `cbor:"2,keyasint"`
}

// electReader reports whether this worker is to read the seeds: it has said so first, or
// the one that did has died.
func (m *Member) electReader(ctx context.Context) (bool, error) {
	readers := newStream[reader](m.broker, m.grants.handle, m.grants.prefix)
	last, err := readers.last(ctx, "reader")
	if err != nil {
		return false, err
	}
	if last.Seq != 0 {
		if isAlive, err := m.isAlive(ctx, last.Body.Worker, last.Body.Term); err != nil || isAlive {
			return false, err
		}
	}
	_, err = readers.putAfter(ctx, "reader", &reader{m.worker, m.term.id}, last.Seq)
	if errors.Is(err, errOvertaken) {
		return false, nil
	}
	return err == nil, err
}

// Close gives up the lease, if NATS can be reached, and disconnects.
func (m *Member) Close() {
	if m.term != nil {
		ctx, cancel := context.WithTimeout(context.Background(), m.broker.timeout)
		defer cancel()
		_ = m.endTerm(ctx) // if that fails, the lease expires
	}
	m.broker.close()
}
