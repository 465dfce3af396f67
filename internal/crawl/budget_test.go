package crawl_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// realWeb returns a crawl of the real-shaped web from its best hosts.
func realWeb(t *testing.T, seeds int) (*ct.Crawl, *simweb.RealWeb) {
	c := ct.New(t)
	web := c.Web.GenerateReal(simweb.RealSpec{Hosts: max(seeds, 500), Light: true})
	for _, h := range web.Hosts[:seeds] {
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, h.Name)
	}
	return c, web
}

// spending returns the requests to hosts that have pages, and those of the hosts that were asked for none.
func spending(c *ct.Crawl, web *simweb.RealWeb) (requests int, inVain []string) {
	asked, gotPage := map[string]int{}, map[string]bool{}
	for _, r := range c.Web.Requests() {
		name := strings.TrimPrefix(r.Host, "www.")
		asked[name]++
		gotPage[name] = gotPage[name] || r.Target == "/" || strings.HasPrefix(r.Target, "/story/")
	}
	for _, h := range web.Hosts {
		if !h.HasPages() {
			continue
		}
		requests += asked[h.Name]
		if asked[h.Name] > 0 && !gotPage[h.Name] {
			inVain = append(inVain, h.Name)
		}
	}
	return requests, inVain
}

func TestASmallBudgetIsASmallCrawl(t *testing.T) {
	for _, test := range []struct {
		budget string
		raise  func(*config.Scope)
	}{
		{"max_pages", func(s *config.Scope) { s.MaxPages += 20 }},
		{"max_bytes", func(s *config.Scope) { s.MaxBytes += 100_000 }},
	} {
		ct.Case(t, test.budget, func(t *testing.T) {
			c, web := realWeb(t, 3000)
			var lookups atomic.Int64
			c.Options.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
				lookups.Add(1)
				return c.Web.Lookup(ctx, host)
			}
			var before int64
			for range 2 {
				test.raise(&c.Config.Scope)
				status := c.Run()
				requests, inVain := spending(c, web)
				if status.State != test.budget || status.Pages < before+10 || int64(requests) > 3*status.Pages || len(inVain) > 0 {
					t.Errorf("%s after %d pages and %d requests; contacted in vain: %v", status.State, status.Pages, requests, inVain)
				}
				if limits := c.Config.Scope; limits.MaxPages > 0 && status.Pages != limits.MaxPages || limits.MaxBytes > 0 && status.Bytes > int64(limits.MaxBytes)+20_000 {
					t.Errorf("%d pages and %d bytes under %+v", status.Pages, status.Bytes, limits)
				}
				if lookups.Load() > 3*status.Pages {
					t.Errorf("%d names were looked up for %d pages", lookups.Load(), status.Pages)
				}
				before = status.Pages
			}
			c.WantPolite()
		})
	}
}

// manyHosts seeds a crawl with hosts that each have a home page, which links to so many more.
func manyHosts(t *testing.T, hosts, links int) *ct.Crawl {
	c := ct.New(t)
	var hrefs []string
	for i := range links {
		hrefs = append(hrefs, fmt.Sprint("/", i))
	}
	for i := range hosts {
		host := fmt.Sprintf("h%d.test", i)
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://"+host+"/")
		c.Web.Add(host, simweb.Site{Latency: 100 * time.Millisecond, Handler: ct.Site{"/": ct.Page(hrefs...)}})
	}
	return c
}

func TestATimeBudgetIsNotSpentOnRobotsTxt(t *testing.T) {
	ct.Case(t, "more hosts than there is time for", func(t *testing.T) {
		c := manyHosts(t, 900, 0)
		c.Config.Network.Connections = 1
		for _, limit := range []time.Duration{20 * time.Second, 40 * time.Second} {
			c.Config.Scope.MaxDuration.Duration = limit
			status := c.Run()
			if status.State != "max_duration" || status.Requests != 2*status.Pages || status.Pages < int64(2*limit.Seconds()) {
				t.Errorf("%s after %d requests for %d pages in %s", status.State, status.Requests, status.Pages, limit)
			}
		}
	})
}

func TestRunsOfTurnsStayWithinAHostsShareOfTheBudget(t *testing.T) {
	const hosts = 1100
	for budget, wantRun := range map[int64]bool{0: true, 1_000_000: true, hosts: false} {
		ct.Case(t, fmt.Sprint(budget), func(t *testing.T) {
			c := manyHosts(t, hosts, 5)
			c.Config.Scope.MaxPages = budget
			c.Config.Network.Connections = 4
			c.Config.Discovery.Order = "breadth-first"
			for i := range hosts { // so that a host's pages are all in one band
				c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprintf("http://h%d.test/0", i))
			}
			c.CutPowerAfter(7 * time.Second)
			c.WantPolite()
			hasRun := slices.ContainsFunc(c.Requested(), func(u string) bool { return strings.HasSuffix(u, "/0") })
			if hasRun != wantRun {
				t.Errorf("a host had a second page while others had none: %v", hasRun)
			}
		})
	}
}

func TestAHostThatCannotTakeItsPageLeavesItToAnother(t *testing.T) {
	for name, robots := range map[string]http.HandlerFunc{
		"disallowed":         ct.Text("User-agent: *\nDisallow: /"),
		"failing":            ct.Status(http.StatusServiceUnavailable),
		"silent":             func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"a long delay":       ct.Text("User-agent: *\nCrawl-delay: 3600"),
		"a parked elsewhere": ct.Redirect("http://parked.test/robots.txt"),
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "http://first.test/", "http://second.test/", "http://third.test/")
			c.Config.Scope.MaxPages = 1
			c.Add("first.test", ct.Site{"/robots.txt": robots, "/": ct.Page()})
			c.Add("parked.test", ct.Site{"/robots.txt": ct.Status(http.StatusServiceUnavailable, "Retry-After", "7200")})
			c.Add("second.test", ct.Site{"/": ct.Page()})
			c.Add("third.test", ct.Site{"/": ct.Page()})
			if status := c.Run(); status.State != "max_pages" || status.ElapsedSeconds > 70 {
				t.Errorf("%s after %g s", status.State, status.ElapsedSeconds)
			}
			c.WantRequested("http://second.test/")
		})
	}
}

// withSitemaps gives a.test a home page with five links, and 40 sitemaps of 100 pages on a host.
func withSitemaps(t *testing.T, host string) *ct.Crawl {
	c := ct.New(t, "http://a.test/")
	serve := func(w http.ResponseWriter, r *http.Request) {
		name, isMap := strings.CutPrefix(r.URL.Path, "/map")
		switch {
		case r.URL.Path == "/robots.txt":
			fmt.Fprintf(w, "Sitemap: http://%s/index\n", host)
		case r.URL.Path == "/index":
			fmt.Fprint(w, "<sitemapindex>")
			for i := range 40 {
				fmt.Fprintf(w, "<sitemap><loc>http://%s/map%d</loc></sitemap>", host, i)
			}
		case isMap:
			for i := range 100 {
				fmt.Fprintf(w, "http://a.test/listed/%s-%d\n", name, i)
			}
		case r.URL.Path == "/":
			ct.Page("/1", "/2", "/3", "/4", "/5")(w, r)
		default:
			ct.Page()(w, r)
		}
	}
	c.Web.Handle("a.test", serve)
	c.Web.Handle(host, serve)
	return c
}

func countRequested(c *ct.Crawl, part string) int {
	return len(slices.DeleteFunc(c.Requested(), func(u string) bool { return !strings.Contains(u, part) }))
}

func TestSitemapsAreReadWhenTheirHostRunsShort(t *testing.T) {
	for budget, set := range map[string]func(c *config.Config, pages int64){
		"max_pages":          func(c *config.Config, pages int64) { c.Scope.MaxPages = pages },
		"max_pages_per_host": func(c *config.Config, pages int64) { c.Scope.MaxPagesPerHost = pages },
		"max_bytes":          func(c *config.Config, pages int64) { c.Scope.MaxBytes = config.Size(pages * 700) },
		"max_duration": func(c *config.Config, pages int64) {
			c.Scope.MaxDuration.Duration = time.Duration(2*pages) * time.Second
		},
		"site_budget": func(c *config.Config, pages int64) { c.Traps.SiteBudget = pages / 20 }, // a seed's site gets twenty times it
	} {
		for _, host := range []string{"a.test", "files.test"} {
			ct.Case(t, budget+" with sitemaps on "+host, func(t *testing.T) {
				c := withSitemaps(t, host)
				for sitemaps, pages := range []int64{60, 160} {
					set(&c.Config, pages)
					status := c.Run()
					if read := countRequested(c, "/map"); read != sitemaps+1 || status.Pages < pages*3/4 {
						t.Errorf("%d sitemaps were read for %d pages of about %d", read, status.Pages, pages)
					}
				}
				requested := c.Requested()
				if slices.Index(requested, "http://a.test/5") > slices.Index(requested, "http://a.test/listed/0-0") {
					t.Errorf("a listed page came before a linked one: %v", requested[:10])
				}
				if distinct := slices.Compact(slices.Sorted(slices.Values(requested))); len(distinct) < len(requested) {
					t.Error("raising the budget repeated a request")
				}
			})
		}
	}
}

func TestWithinAHopLinkedPagesComeBeforeListedOnes(t *testing.T) {
	ct.Case(t, "linked after the sitemap was read", func(t *testing.T) {
		c := withSitemaps(t, "a.test")
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://slow.test/")
		c.Config.Scope.MaxPages = 25
		c.Config.Scope.MaxPagesPerHost = 24
		c.Add("slow.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 30"), "/": ct.Page("http://a.test/listed/0-99", "http://a.test/new")})
		c.Run()
		if countRequested(c, "/listed/0-99") != 1 || countRequested(c, "/new") != 1 || countRequested(c, "/listed/0-0") != 1 {
			t.Errorf("requested %v", c.Requested())
		}
	})
}

func TestSitemapsThatListNothingAreBoundedByTheBudget(t *testing.T) {
	ct.Case(t, "all out of scope", func(t *testing.T) {
		c := withSitemaps(t, "a.test")
		c.Config.Scope.Exclude = []string{`/listed/([0-9]|[12][0-9])-`}
		c.Config.Scope.MaxPages = 10
		if status := c.Run(); status.State != "max_pages" || status.Requests > 30 {
			t.Errorf("%s after %d requests", status.State, status.Requests)
		}
		c.Config.Scope.MaxPages = 50
		if status := c.Run(); status.Pages != 50 {
			t.Errorf("%d pages once the budget was raised", status.Pages)
		}
	})
}

func TestTheGiantsSitemapsStayOffTheDisk(t *testing.T) {
	ct.Case(t, "sixty pages", func(t *testing.T) {
		c, web := realWeb(t, 0)
		c.Config.Seeds.URLs = []string{web.Hosts[2].Name}
		c.Config.Scope.Within = "seed-hosts"
		c.Config.Scope.MaxPages = 60
		status := c.Run()
		var size int64
		err := fs.WalkDir(os.DirFS(c.Dir().State()), ".", func(_ string, entry fs.DirEntry, _ error) error {
			info, err := entry.Info()
			if err == nil {
				size += info.Size()
			}
			return err
		})
		if err != nil || status.State == api.Finished || status.Requests != 61 || size > 5<<20 {
			t.Errorf("%s after %d requests, with %d bytes of state: %v", status.State, status.Requests, size, err)
		}
	})
}

func TestARunThatWillTakeOverADaySaysSoOnce(t *testing.T) {
	for limit, want := range map[int64]int{0: 1, 1000: 0} {
		ct.Case(t, fmt.Sprint(limit), func(t *testing.T) {
			c := withSitemaps(t, "a.test") // of whose 4,000 pages only a hundred are queued at a time
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://small.test/")
			c.Add("small.test", ct.Site{"/": ct.Page("/1", "/2")})
			c.Config.Politeness.HostDelay.Duration = 30 * time.Second
			c.Config.Scope.MaxPagesPerHost = limit
			var log strings.Builder
			c.Options.Log = &log
			c.CutPowerAfter(6 * time.Minute)
			said := log.String()
			if strings.Count(said, "over a day") != want || strings.Count(said, "a.test needs 1d 9h") != want || strings.Contains(said, "small.test") {
				t.Errorf("the run said:\n%s", said)
			}
		})
	}
}
