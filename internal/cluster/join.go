package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/filter/urlkey"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/shard"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	// format is the version of all that a cluster keeps in NATS. Format 2 only adds to format 1,
	// in ways that a worker of format 1 would misread.
	format = 2
	// formatSetting puts the format in a worker's lease. One of format 1 has none.
	formatSetting = "the format"
	// largestShare is the most hundredths of a crawl's room in NATS that one stream takes.
	largestShare = 40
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
	Format   int          `cbor:"1,keyasint"`
	ID       string       `cbor:"2,keyasint"`
	Settings settings     `cbor:"3,keyasint"`
	Keys     urlkey.Rules `cbor:"4,keyasint,omitempty"`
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
	m.settings[formatSetting] = strconv.Itoa(format)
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
	found, err := m.checkCharter(ctx)
	if err != nil {
		return nil, err
	}
	if err := m.beginTerm(ctx, joining); err != nil {
		return nil, err
	}
	if err := m.checkPeers(ctx); err != nil {
		return nil, err
	}
	return m, m.upgradeCharter(ctx, found)
}

// Keys returns the edition of URL keys that the cluster began with, and all its workers use.
func (m *Member) Keys() urlkey.Rules { return m.keys }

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
	p := newProvisioner(m.broker, m.config, m.notify)
	m.broker.parts = openStream[[]byte](ctx, p, "parts", largestShare, latest) // where large snapshots lie
	m.log = openStream[envelope](ctx, p, "log", largestShare, all)
	m.snapshots = openStream[[]message[envelope]](ctx, p, "snapshots", 10, all)
	m.broadcasts = openStream[journal.Entry](ctx, p, "notices", 5, all)
	m.reports.stream = openStream[report](ctx, p, "reports", 2, latest)
	m.grants = openStream[grants](ctx, p, "state", 1, latest)
	latest.MaxAge = m.lease
	m.leases.stream = openStream[lease](ctx, p, "leases", 2, latest)
	if p.failure == nil && m.log.handle.CachedInfo().Config.Replicas == 1 {
		m.notify("NATS keeps the crawl's state on a single server, with no second copy.")
	}
	return p.failure
}

func (m *Member) charters() stream[charter] {
	return newStream[charter](m.broker, m.grants.handle, m.grants.prefix)
}

func (m *Member) checkCharter(ctx context.Context) (found message[charter], err error) {
	own := charter{format, rand.Text(), m.settings.only("cluster.shards", "cluster.regions", "scope.same_url"), urlkey.Latest}
	joined := m.router
	if joined == nil {
		if _, err := m.charters().putAfter(ctx, "charter", &own, 0); err != nil && !errors.Is(err, errOvertaken) {
			return found, err
		}
	}
	found, err = m.charters().last(ctx, "charter")
	differences := own.Settings.differences(found.Body.Settings)
	switch {
	case err != nil:
	case found.Body.Format > format:
		err = fmt.Errorf("cluster %s has format %d, and this sidecrawl reads up to format %d: use a newer sidecrawl", m.config.Name, found.Body.Format, format)
	case joined != nil && joined.Cluster != found.Body.ID:
		err = fmt.Errorf("this folder belongs to another cluster than the %s on these servers; check cluster.nats and cluster.name, or start a new crawl in a new folder", m.config.Name)
	case differences != "":
		err = &config.Error{Err: fmt.Errorf("cluster %s began with other settings, which cannot change:%s", m.config.Name, differences)}
	}
	m.id = found.Body.ID
	m.keys = found.Body.Keys
	return found, err
}

// upgradeCharter keeps older workers out of a cluster in which none is running.
func (m *Member) upgradeCharter(ctx context.Context, found message[charter]) error {
	if found.Body.Format == format {
		return nil
	}
	found.Body.Format = format
	if _, err := m.charters().putAfter(ctx, "charter", &found.Body, found.Seq); !errors.Is(err, errOvertaken) {
		return err
	}
	return nil // another worker has just done it
}

// checkPeers refuses a worker that disagrees with another. Of two that join at once, at
// least one sees the other, since each has written its lease before it looks.
func (m *Member) checkPeers(ctx context.Context) error {
	if err := m.leases.refresh(ctx); err != nil {
		return err
	}
	for worker, l := range m.leases.latest {
		if l.Body.Standing != gone && l.Body.Settings[formatSetting] == "" {
			return fmt.Errorf("worker %s runs an older sidecrawl: stop all of a cluster's workers before starting newer ones", worker)
		}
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
