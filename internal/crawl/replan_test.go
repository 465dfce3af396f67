package crawl_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestRefreshKilledWhilePlanningIsCompleted(t *testing.T) {
	const pages = 12
	for want, refresh := range map[int]crawl.Refresh{pages: {All: true}, 7: {Budget: 7}} {
		ct.Case(t, fmt.Sprintf("%+v", refresh), func(t *testing.T) {
			c, site := ct.New(t), ct.Site{}
			for i := range pages {
				site[fmt.Sprint("/", i)] = ct.Page()
				c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprint(mill, "/", i))
			}
			c.Add("mill.example", site)
			c.Run()
			time.Sleep(time.Hour)

			// What such a run leaves: its start, and the first batch of its plan.
			l := testkit.Must(crawl.OpenLedger(c.Dir()))
			testkit.Must(0, l.Record(&journal.Entry{Time: time.Now(), Start: new(l.Totals().Start)}))
			pass := journal.Pass{Number: 1, IsLimited: refresh.Budget > 0, URLs: []parser.URL{mill + "/3", mill + "/4"}}
			testkit.Must(0, l.Record(&journal.Entry{Time: time.Now(), Pass: &pass}))
			testkit.Must(0, l.Close())

			c.Options.Refresh = &refresh
			c.CutPowerAfter(6 * time.Second) // which must not make the plan grow
			if report := c.Run().Refresh; report.Number != 1 || report.Unchanged != int64(want) {
				t.Errorf("the pass gave %+v, want %d unchanged", report, want)
			}
		})
	}
}
