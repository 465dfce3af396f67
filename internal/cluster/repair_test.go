//go:build unix

package cluster_test

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// The offer of the chain's next site is the only way there, and only NATS still has it.
func TestWorkerReadsAgainWhatItsJournalHasLost(t *testing.T) {
	f := newFleet(t, natstest.Start(t, 1, ""))
	homes := f.addChain(4)
	f.Config.Scope.MaxHops = 3
	f.Config.Scope.MaxPages = 2
	w := f.start(1)[0]
	f.wantEnd("max_pages", w)

	file := testkit.Must(journal.Open(w.Dir().Journal()))
	content := testkit.Must(os.ReadFile(w.Dir().Journal()))
	for e, err := range file.From(0) {
		if err == nil && e.Delivery != nil && len(e.Delivery.Offers) > 0 {
			content[e.End-1]++
		}
	}
	testkit.Must(0, file.Close())
	testkit.Must(0, os.WriteFile(w.Dir().Journal(), content, 0o666))
	f.run("verify", "--repair", w.Config.Output)

	w.Config.Scope.MaxPages = 0
	f.wantEnd(api.Finished, w.start("crawl"))
	f.WantRequested(homes...)
	if got := slices.Sorted(maps.Keys(archived(w))); !slices.Equal(got, homes) {
		t.Errorf("archived %v", got)
	}
	f.run("verify", w.Config.Output)
}
