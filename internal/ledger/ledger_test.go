package ledger_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

var epoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

func start(t *testing.T, dir folder.Dir, orderName string, hosts []string) *ledger.Ledger {
	t.Cleanup(testkit.Must(dir.Lock()))
	l := testkit.Must(ledger.Open(dir, nil))
	c := config.Default()
	c.Scope.MaxHops, c.Discovery.Order = 3, orderName
	seeds := journal.Seeds{List: []journal.Seed{{URL: parser.URL("http://" + hosts[0] + "/")}}}
	testkit.Must(0, l.Record(&journal.Entry{Time: epoch, Start: &journal.Start{Config: testkit.Must(ledger.EncodeConfig(c))}}))
	testkit.Must(0, l.Record(&journal.Entry{Time: epoch, Seeds: &seeds}))
	return l
}

// answer draws what comes of a job.
func answer(t *rapid.T, v *journal.Visit, hosts []string, now time.Time) {
	v.Start, v.Status = now, rapid.SampledFrom([]int{200, 200, 200, 404, 503}).Draw(t, "status")
	if v.Purpose != journal.Page || v.Status != 200 {
		return
	}
	for range rapid.IntRange(1, 4).Draw(t, "links") {
		u := fmt.Sprintf("http://%s/%d", rapid.SampledFrom(hosts).Draw(t, "host"), rapid.IntRange(0, 5).Draw(t, "page"))
		v.Links = append(v.Links, parser.Link{URL: parser.URL(u), Kind: parser.Anchor})
	}
}

func describe(w *ledger.View, now time.Time) string {
	text := fmt.Sprint(w.Counts(), w.Quality(now).Fates, w.Totals().Pages, w.Totals().Statuses)
	for page := range w.Pages("") {
		text += fmt.Sprint("\n", page.URL, page.Visits, w.Explain(page.URL, nil, now).Label)
	}
	return text
}

func TestTheJournalGivesTheStateAgain(t *testing.T) {
	hosts := []string{"a.test", "b.test", "c.test"}
	testkit.Property(t, func(rt *rapid.T) {
		dir, now := folder.Dir(t.TempDir()), epoch
		l := start(t, dir, rapid.SampledFrom([]string{"breadth-first", "in-degree", "pagerank"}).Draw(rt, "order"), hosts)
		checkpointAt := rapid.IntRange(0, 60).Draw(rt, "checkpoint")
		for turn := range 30 {
			now = now.Add(time.Minute)
			if turn == checkpointAt {
				testkit.Must(0, l.Log.Checkpoint()())
			}
			job := testkit.Must(l.Plan(hosts[turn%len(hosts)], netip.Addr{}, now))
			if job == nil {
				continue
			}
			answer(rt, &job.Visit, hosts, now)
			before := fmt.Sprintf("%+v", job.Visit)
			testkit.Must(0, l.Store(&job.Visit, nil, now))
			if after := fmt.Sprintf("%+v", job.Visit); after != before {
				rt.Fatalf("applying changed\n%s to\n%s", before, after)
			}
		}
		want := describe(l.View, now)
		testkit.Must(0, l.Close()) // as a kill would

		replayed := testkit.Must(ledger.OpenReadOnly(dir, nil))
		defer replayed.Close()
		if got := describe(replayed.View, now); got != want {
			rt.Fatalf("got %s\nwant %s", got, want)
		}
	})
}
