package api_test

import (
	"os"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

func TestClientAtRest(t *testing.T) {
	onRig(t, "asks the state again only when the journal changes", func(t *testing.T, r *rig) {
		r.Config.Scope.MaxHops = 0
		r.Run()
		client := api.NewClient(r.Dir())
		expectPages := func(want int64) {
			t.Helper()
			if o, err := client.Overview(t.Context()); err != nil || o.Pages != want {
				t.Fatalf("%d pages, want %d: %v", o.Pages, want, err)
			}
		}
		expectPages(2)
		state := r.Dir().State("state.db")
		if err := os.Rename(state, state+".away"); err != nil {
			t.Fatal(err)
		}
		expectPages(2)
		if err := os.Rename(state+".away", state); err != nil {
			t.Fatal(err)
		}
		r.Config.Scope.MaxHops = 1
		r.Run()
		expectPages(62)
	})
	onRig(t, "sees what a kill left after the last checkpoint", func(t *testing.T, r *rig) {
		r.Run()
		l, err := ledger.Open(r.Dir(), sharded.New)
		if err != nil {
			t.Fatal(err)
		}
		start := l.Totals().Start
		for _, e := range []journal.Entry{{Start: &start}, {Seeds: &journal.Seeds{List: []journal.Seed{{URL: "http://c.test/", Rank: 7}}, Release: "spring"}}} {
			e.Time = time.Now()
			if l.Record(&e) != nil {
				t.Fatal(l.Log.Err())
			}
		}
		if err := l.Close(); err != nil {
			t.Fatal(err)
		}
		client := api.NewClient(r.Dir())
		if o, err := client.Overview(t.Context()); err != nil || o.State != api.Killed || o.Queued != 1 {
			t.Errorf("%+v, %v", o, err)
		}
		if why, err := client.Why(t.Context(), "c.test"); err != nil || why.Fate != api.Queued || why.Seed.String() != "http://c.test/, rank 7 in spring" {
			t.Errorf("%+v, %v", why, err)
		}
	})
	onRig(t, "has a history that adds up to the requests", func(t *testing.T, r *rig) {
		r.start(20 * time.Second)
		r.control(ledger.Stop, 0)
		<-r.ended
		time.Sleep(time.Hour)
		r.Run()
		history, err := api.NewClient(r.Dir()).Throughput(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var requests, elapsed float64
		for _, p := range history.Points {
			requests, elapsed = requests+p.Requests*(p.Elapsed-elapsed), p.Elapsed
		}
		if int(requests+0.5) != len(r.Web.Requests()) || elapsed < 55 || elapsed > 70 {
			t.Errorf("%g requests in %g s; the servers saw %d in about 62 s", requests, elapsed, len(r.Web.Requests()))
		}
	})
}
