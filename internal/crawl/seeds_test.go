package crawl_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// requestedBy returns what a run asks for, less robots.txt, in sorted order.
func requestedBy(c *ct.Crawl) []string {
	before := len(c.Requested())
	c.Run()
	return slices.Sorted(slices.Values(c.Requested()[before:]))
}

func TestARemovedSeedLeavesWhatTheOthersReach(t *testing.T) {
	const hops = 3
	for _, budget := range []int64{2, 25, 0} {
		ct.Case(t, "", func(t *testing.T) {
			c := ct.New(t)
			model := c.Web.Generate(simweb.Spec{Seed: 7, Hosts: 12, PagesPerHost: 6})
			within := func(seeds []string, less []string) (urls []string) {
				for u := range model.Distances(seeds, hops) {
					if !slices.Contains(less, u) {
						urls = append(urls, u)
					}
				}
				return slices.Sorted(slices.Values(urls))
			}
			all, kept := model.Homes[8:], model.Homes[11:]
			c.Config.Seeds.URLs = all
			c.Config.Scope.MaxHops = hops
			c.Config.Scope.MaxPages = budget
			first := requestedBy(c)

			c.Config.Seeds.URLs = kept
			c.Config.Scope.MaxPages = 0
			second := requestedBy(c)
			if want := within(kept, first); !slices.Equal(second, want) {
				t.Errorf("after the removal\n got %v\nwant %v", second, want)
			}

			c.Options.Refresh = &crawl.Refresh{All: true}
			if got, want := requestedBy(c), within(kept, nil); !slices.Equal(got, want) || len(want) >= len(within(all, nil)) {
				t.Errorf("a refresh\n got %v\nwant %v", got, want)
			}

			c.Options.Refresh = nil
			c.Config.Seeds.URLs = all
			if got, want := requestedBy(c), within(all, slices.Concat(first, second)); !slices.Equal(got, want) {
				t.Errorf("with the seeds put back\n got %v\nwant %v", got, want)
			}
			c.WantSound()
		})
	}
}

func TestRemovingASeedSparesEveryOtherWayIn(t *testing.T) {
	ct.Case(t, "commands, fallbacks, assets and links since dropped", func(t *testing.T) {
		c := ct.New(t, "https://gone.test/", "plain.test", "https://news.test/")
		c.Config.Scope.Assets = true
		c.Add("gone.test", ct.Site{"/": ct.Markup("<img src=/own.png><img src=https://news.test/logo.png>", "/next")})
		c.Add("news.test", ct.Site{"/": ct.InTurn(ct.Page("/old"), ct.Markup("<img src=/logo.png>", "/new"))})
		c.Add("added.test", ct.Site{"/": ct.Page()})
		c.Web.Add("plain.test", simweb.Site{NoTLS: true, Handler: ct.Site{"/": ct.Page("/more")}})
		c.Run()
		l, err := crawl.OpenLedger(c.Dir())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := l.Control(journal.Control{Action: ledger.Add, Targets: []string{"https://added.test/"}}, time.Now()); err != nil {
			t.Fatal(err)
		}
		if err := l.Close(); err != nil {
			t.Fatal(err)
		}
		c.Options.Refresh = &crawl.Refresh{All: true}
		c.Run()

		var log strings.Builder
		c.Options.Log = &log
		c.Config.Seeds.URLs = c.Config.Seeds.URLs[1:]
		want := slices.Concat(ct.URLs("http://plain.test", "/ /more"), []string{"https://added.test/"}, ct.URLs("https://news.test", "/ /logo.png /new /old"))
		if got := requestedBy(c); !slices.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
		if !strings.Contains(log.String(), "1 seed that the config does not name, such as https://gone.test/") {
			t.Errorf("the run said: %s", &log)
		}
		why, err := api.NewClient(c.Dir()).Why(t.Context(), "https://gone.test/next")
		if err != nil || why.Refusal == nil || why.Refusal.Rule != ledger.SeedRemoved {
			t.Errorf("why: %+v, %v", why, err)
		}
	})
}

func TestARemovedSeedsRobotsTxtIsNotFollowedUp(t *testing.T) {
	ct.Case(t, "stopped between a redirect and its target", func(t *testing.T) {
		c := ct.New(t, "https://kept.test/", "https://gone.test/")
		c.Add("kept.test", ct.Site{"/": ct.Page()})
		c.Add("gone.test", ct.Site{"/robots.txt": ct.Redirect("/rules"), "/rules": ct.Text(""), "/": ct.Page()})
		c.CutPowerAfter(time.Second)
		both := c.Config.Seeds.URLs
		c.Config.Seeds.URLs = both[:1]
		c.Run()
		c.WantRequested("https://kept.test/")
		c.Config.Seeds.URLs = both
		c.Run()
		c.WantRequested("https://kept.test/", "https://gone.test/rules", "https://gone.test/")
	})
}

func TestTopCountsTheSeedsThatTheScopeLetsIn(t *testing.T) {
	ct.Case(t, "exclude, block, blocklist and skip", func(t *testing.T) {
		c, web := realWeb(t, 0)
		ranks, blocklist := filepath.Join(t.TempDir(), "host-ranks.txt.gz"), filepath.Join(t.TempDir(), "blocklist")
		for path, content := range map[string][]byte{ranks: web.RankTable(), blocklist: []byte(web.Hosts[3].Name)} {
			if err := os.WriteFile(path, content, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		wantRanks := func(want ...int64) {
			t.Helper()
			c.Run()
			var got []int64
			c.Inspect(func(l *ledger.View) {
				for seed := range l.Seeds() {
					got = append(got, seed.Rank)
				}
			})
			if !slices.Equal(got, want) {
				t.Errorf("seeds of ranks %v, want %v", got, want)
			}
		}
		cc := config.DefaultCommonCrawl()
		cc.Release, cc.Top = ranks, 4
		c.Config.Seeds.CommonCrawl = cc
		c.Config.Scope = config.Scope{Within: "anywhere", Exclude: []string{web.Hosts[0].Name}, Block: []string{web.Hosts[1].Name}, Blocklist: blocklist}
		wantRanks(3, 5, 6, 7)
		cc.Skip = 2
		wantRanks(6, 7, 8, 9)

		if err := os.Remove(ranks); err != nil {
			t.Fatal(err)
		}
		c.Config.Scope.Block = append(c.Config.Scope.Block, web.Hosts[5].Name) // which must not need the release
		wantRanks(6, 7, 8, 9)
	})
}
