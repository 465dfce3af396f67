package ledger_test

import (
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func TestCommandsThatCrossEndInTheStreamsOrder(t *testing.T) {
	l, _ := newWorker(t)
	now := time.Now()
	_, err := l.Control(journal.Control{Action: ledger.Resume}, now)
	own := l.Untold()
	must(t, err, l.Hear(journal.Entry{Notice: &journal.Notice{Worker: "other"}, Control: &journal.Control{Action: ledger.Pause}}, 1, now))
	if !l.Totals().Steering.Paused {
		t.Fatal("the other worker's pause was not applied")
	}
	must(t, l.Hear(*own, 2, now))
	if l.Totals().Steering.Paused || l.Untold() != nil {
		t.Errorf("after its own resume came back: %+v", l.Totals().Steering)
	}
}

func TestAWorkersOwnNoticeIsAppliedOnce(t *testing.T) {
	l, _ := newWorker(t)
	must(t, l.Announce(&journal.Entry{Seeds: &journal.Seeds{List: []journal.Seed{{URL: "http://b.test/"}}}}))
	notice := *l.Untold()
	undone, _ := newWorker(t) // as after a power cut that took the entry, but not what was told
	for _, l := range []*ledger.Ledger{l, undone} {
		must(t, l.Hear(notice, 1, time.Now()))
		if l.Totals().Seeds != 2 {
			t.Errorf("%d seeds", l.Totals().Seeds)
		}
	}
}

func TestABlockCoversAShardThatOpensLater(t *testing.T) {
	l, _ := newWorker(t)
	must(t, l.Announce(&journal.Entry{Seeds: &journal.Seeds{List: []journal.Seed{{URL: "http://b.test/"}}}}))
	dropped, err := l.Control(journal.Control{Action: ledger.Block, Targets: []string{"a.test", "b.test"}}, time.Now())
	must(t, err)
	l.OpenShards(map[journal.ShardID]time.Time{l.ShardOf("b.test"): {}})
	if _, hasWork := l.Band("b.test"); hasWork || dropped != 1 {
		t.Errorf("b.test has work: %t; %d URLs were counted as dropped here", hasWork, dropped)
	}
}
