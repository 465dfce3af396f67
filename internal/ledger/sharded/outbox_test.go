package sharded_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const seed parser.URL = "http://a.test/"

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir folder.Dir) *ledger.Ledger {
	l, err := ledger.Open(dir, sharded.New)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() }) // it may be closed already
	return l
}

// newWorker returns a ledger that serves its one seed's shard.
func newWorker(t *testing.T) (*ledger.Ledger, folder.Dir) {
	dir, c := folder.Dir(t.TempDir()), config.Default()
	c.Cluster = config.DefaultCluster()
	unlock, err := dir.Lock()
	must(t, err)
	t.Cleanup(unlock)
	stored, err := ledger.EncodeConfig(c)
	l := open(t, dir)
	must(t, err, l.Record(&journal.Entry{Start: &journal.Start{Config: stored}}), l.Record(&journal.Entry{Joined: &journal.Membership{Worker: "w"}}),
		l.Record(&journal.Entry{Seeds: &journal.Seeds{List: []journal.Seed{{URL: seed}}}}))
	sharded.Of(l).OpenShards(map[journal.ShardID]time.Time{sharded.Of(l).ShardOf(seed.Host()): {}})
	return l, dir
}

func TestTheOutboxOutlastsTheProcessUntilItIsSent(t *testing.T) {
	l, dir := newWorker(t)
	visit := &journal.Visit{URL: seed, Status: 200, Links: journal.Links{{URL: "http://a.test/near"}, {URL: "http://b.test/"}, {URL: "http://b.test/"}}}
	must(t, l.Store(visit, nil, time.Now()))
	want := "[http://b.test/ at hop 1]"
	for _, step := range []struct {
		name string
		end  func() error
		want string
	}{
		{"a kill", func() error { return nil }, want},
		{"a checkpoint while it was being sent", func() error { return l.Log.Checkpoint()() }, want},
		{"it was sent", func() error { sharded.Of(l).Sent(); return l.Log.Checkpoint()() }, "[]"},
	} {
		must(t, step.end(), l.Close())
		l = open(t, dir)
		var offers []string
		for _, p := range sharded.Of(l).TakeOutgoing().Batches {
			for _, o := range p.Offers {
				offers = append(offers, fmt.Sprint(o.URL, " at hop ", o.Hop))
			}
		}
		if fmt.Sprint(offers) != step.want {
			t.Errorf("after %s the outbox has %q", step.name, offers)
		}
	}
}

func TestAFullOutboxHoldsTheCrawlUntilItIsEmptied(t *testing.T) {
	l, _ := newWorker(t)
	links, visits := slices.Repeat(journal.Links{{URL: "mailto:a"}}, 50_000), 0
	for ; !sharded.Of(l).IsBackedUp() && visits < 100; visits++ {
		must(t, l.Store(&journal.Visit{URL: seed, Status: 200, Links: links}, nil, time.Now()))
	}
	if out := sharded.Of(l).TakeOutgoing(); visits != 40 || len(out.Visits[sharded.Of(l).ShardOf(seed.Host())]) != visits || sharded.Of(l).IsBackedUp() {
		t.Errorf("it was full after %d visits, and once emptied: %t", visits, sharded.Of(l).IsBackedUp())
	}
}
