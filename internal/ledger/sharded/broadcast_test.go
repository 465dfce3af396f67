package sharded_test

import (
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func TestCommandsThatCrossEndInTheStreamsOrder(t *testing.T) {
	l, _ := newWorker(t)
	now := time.Now()
	_, err := l.Control(journal.Control{Action: ledger.Resume}, now)
	own := sharded.Of(l).OldestUnconfirmed()
	must(t, err, sharded.Of(l).Receive(journal.Entry{Broadcast: &journal.Broadcast{Worker: "other"}, Control: &journal.Control{Action: ledger.Pause}}, 1, now))
	if !l.Totals().Steering.Paused {
		t.Fatal("the other worker's pause was not applied")
	}
	must(t, sharded.Of(l).Receive(*own, 2, now))
	if l.Totals().Steering.Paused || sharded.Of(l).OldestUnconfirmed() != nil {
		t.Errorf("after its own resume came back: %+v", l.Totals().Steering)
	}
}

func TestAWorkersOwnBroadcastIsAppliedOnce(t *testing.T) {
	l, _ := newWorker(t)
	must(t, l.Broadcast(&journal.Entry{Seeds: &journal.Seeds{List: []journal.Seed{{URL: "http://b.test/"}}}}))
	broadcast := *sharded.Of(l).OldestUnconfirmed()
	undone, _ := newWorker(t) // as after a power cut that took the entry, but not what was told
	for _, l := range []*ledger.Ledger{l, undone} {
		must(t, sharded.Of(l).Receive(broadcast, 1, time.Now()))
		if l.Totals().Seeds != 2 {
			t.Errorf("%d seeds", l.Totals().Seeds)
		}
	}
}

func TestABlockCoversAShardThatOpensLater(t *testing.T) {
	l, _ := newWorker(t)
	must(t, l.Broadcast(&journal.Entry{Seeds: &journal.Seeds{List: []journal.Seed{{URL: "http://b.test/"}}}}))
	dropped, err := l.Control(journal.Control{Action: ledger.Block, Targets: []string{"a.test", "b.test"}}, time.Now())
	must(t, err)
	sharded.Of(l).OpenShards(map[journal.ShardID]time.Time{sharded.Of(l).ShardOf("b.test"): {}})
	if _, hasWork := l.Planner.Band("b.test"); hasWork || dropped != 1 {
		t.Errorf("b.test has work: %t; %d URLs were counted as dropped here", hasWork, dropped)
	}
}
