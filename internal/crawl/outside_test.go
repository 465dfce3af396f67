package crawl_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestOutsideHopsCountFromTheLastPageWithin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://home.example/")
		c.Config.Scope.Within = "seed-domains"
		c.Config.Scope.MaxHops = 20
		c.Add("home.example", crawltest.Site{
			"/":  crawltest.Page("/1", "https://out.example/a", "https://out.example/moved"),
			"/1": crawltest.Page("/2"),
			// Late, and by a longer way from the seed, /b turns out to be one hop outside.
			"/2":      func(w http.ResponseWriter, r *http.Request) { time.Sleep(20 * time.Second); crawltest.Page("/3")(w, r) },
			"/3":      crawltest.Page("https://out.example/b"),
			"/hidden": crawltest.Page(),
		})
		c.Add("out.example", crawltest.Site{
			"/a":     crawltest.Markup(`<link rel=alternate type=application/rss+xml href=/feed>`, "/b", "/a2", "https://home.example/hidden"),
			"/a2":    crawltest.Page("/a3"),
			"/b":     crawltest.Page("/b2"),
			"/b2":    crawltest.Page("/b3"),
			"/moved": crawltest.Redirect("https://far.example/landing"),
		})
		c.Add("far.example", crawltest.Site{"/landing": crawltest.Page()})
		check := func(want string) {
			t.Helper()
			var got []string
			for _, v := range c.Visits() {
				if v.Purpose != journal.Robots && v.Status != 0 && (v.URL.Host() != "home.example" || v.URL.Path() == "/hidden") {
					got = append(got, v.URL.Path())
				}
			}
			slices.Sort(got)
			if strings.Join(got, " ") != want {
				t.Errorf("with outside_hops = %d: got %q, want %q", c.Config.Scope.OutsideHops, got, want)
			}
		}
		const one, two = "/a /b /hidden /landing /moved", "/a /a2 /b /b2 /hidden /landing /moved"
		c.Run()
		check("")
		c.Config.Scope.OutsideHops = 1
		c.Run()
		check(one)
		c.Config.Scope.OutsideHops = 2
		c.Run()
		check(two)
		c.Config.Output += "-afresh"
		c.Run()
		check(two)
	})
}
