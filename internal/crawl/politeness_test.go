package crawl_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestWaitIsTheLongestThatApplies(t *testing.T) {
	for _, test := range []struct {
		name    string
		robots  string
		latency time.Duration
		want    time.Duration
	}{
		{"host_delay", "", 0, 2 * time.Second},
		{"Crawl-delay", "User-agent: *\nCrawl-delay: 7", 0, 7 * time.Second},
		{"a shorter Crawl-delay", "User-agent: *\nCrawl-delay: 0.5", 0, 2 * time.Second},
		{"another agent's Crawl-delay", "User-agent: other\nCrawl-delay: 7", 0, 2 * time.Second},
		{"latency", "User-agent: *\nCrawl-delay: 7", 4 * time.Second, 12 * time.Second},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Web.Add("a.test", simweb.Site{Latency: test.latency, Handler: ct.Site{
				"/robots.txt": ct.Text(test.robots),
				"/":           ct.Page("/1", "/moved", "/missing"), "/1": ct.Page(), "/moved": ct.Redirect("/2"), "/2": ct.Page(),
			}})
			c.Run()
			gaps := c.Gaps("a.test")
			if len(gaps) != 5 || slices.Min(gaps) < test.want || slices.Max(gaps) > test.want+time.Millisecond {
				t.Errorf("gaps %v, want five of %v", gaps, test.want)
			}
		})
	}
}

func TestOneGateForEverySchemeAndPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seeds := []string{"https://a.test/", "http://a.test/", "http://a.test:8081/"}
		c := ct.New(t, seeds...)
		c.Web.Add("a.test", simweb.Site{Latency: 100 * time.Millisecond, Handler: ct.Site{"/": ct.Page()}})
		c.Run()
		c.WantRequested(seeds...)
		c.WantPolite()
		if n := len(c.Web.Requests()); n != 6 {
			t.Errorf("%d requests, want a robots.txt and a page for each origin", n)
		}
	})
}

func TestHostsAtOneAddressTakeFairTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hosts = 80
		c := ct.New(t)
		for i := range hosts {
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprintf("http://d%d.uni.test/", i))
		}
		c.Web.Add("*.uni.test", simweb.Site{Latency: 600 * time.Millisecond, Handler: ct.Site{"/": ct.Page("/1", "/2"), "/1": ct.Page(), "/2": ct.Page()}})
		c.Run()
		c.WantPolite()

		requests, turns := c.Web.Requests(), map[string]int{}
		for i, r := range requests {
			turns[r.Host]++
			if turns[r.Host] > i/hosts+2 {
				t.Errorf("request %d is already %s's turn %d", i, r.Host, turns[r.Host])
			}
		}
		// The limit spaces starts, so slow answers must not slow the address down.
		if took := requests[len(requests)-1].Start.Sub(requests[0].Start); len(requests) != 4*hosts || took > 4*hosts*260*time.Millisecond {
			t.Errorf("%d requests in %v", len(requests), took)
		}
	})
}

func TestRetryAfterHoldsTheWholeHost(t *testing.T) {
	inDate := func(skew time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			now := time.Now().Add(skew).UTC()
			ct.Status(429, "Date", now.Format(http.TimeFormat), "Retry-After", now.Add(91*time.Second).Format(http.TimeFormat))(w, r)
		}
	}
	for name, refusal := range map[string]http.HandlerFunc{
		"seconds":                ct.Status(429, "Retry-After", "90"),
		"with a 503":             ct.Status(503, "Retry-After", "90"),
		"a date":                 inDate(0),
		"a date by a slow clock": inDate(-time.Hour),
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/1", "https://a.test/2")
			c.Add("a.test", ct.Site{"/1": ct.InTurn(refusal, ct.Page()), "/2": ct.Page()})
			if status := c.Run(); status.Pages != 2 {
				t.Errorf("%d pages, want both", status.Pages)
			}
			if gaps := c.Gaps("a.test"); len(gaps) != 3 || gaps[1] < 90*time.Second || gaps[2] > 3*time.Second {
				t.Errorf("gaps %v, want the second alone to be 90 s", gaps)
			}
		})
	}
}

func TestQuickRefusalsSlowTheCrawlAndLoseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		busy := ct.Status(429)
		site := ct.Site{"/": ct.Page("/1", "/2", "/3"), "/1": busy, "/2": busy, "/3": busy}
		c.Add("a.test", site)
		if status := c.Run(); status.State != api.Parked || status.Queued != 3 {
			t.Errorf("%s with %d queued, want parked with 3", status.State, status.Queued)
		}
		gaps := c.Gaps("a.test")[2:]
		if len(gaps) < 4 || !slices.IsSorted(gaps) || gaps[len(gaps)-1] < 8*gaps[0] {
			t.Errorf("gaps %v do not grow", gaps)
		}

		// The wait outlives the process.
		before := len(c.Web.Requests())
		c.Run()
		if len(c.Web.Requests()) != before {
			t.Error("a new run asked a parked host at once")
		}
		time.Sleep(2 * time.Hour)
		c.Add("a.test", ct.Site{"/1": ct.Page(), "/2": ct.Page(), "/3": ct.Page()})
		if status := c.Run(); status.State != api.Finished || status.Pages != 4 {
			t.Errorf("%s with %d pages, want finished with 4", status.State, status.Pages)
		}
	})
}

func TestLongCrawlDelay(t *testing.T) {
	build := func(t *testing.T, seeds ...string) *ct.Crawl {
		c := ct.New(t, seeds...)
		c.Config.Network.Connections = 1
		c.Add("slow.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 600"), "/": ct.Page("/1", "/2"), "/1": ct.Page(), "/2": ct.Page()})
		c.Add("quick.test", ct.Site{"/": ct.Page()})
		return c
	}
	ct.Case(t, "is obeyed without holding a connection", func(t *testing.T) {
		c, began := build(t, "https://slow.test/", "https://quick.test/"), time.Now()
		if status := c.Run(); status.State != api.Parked || status.Queued != 1 || time.Since(began) > 5*time.Second {
			t.Errorf("%s with %d queued after %v", status.State, status.Queued, time.Since(began))
		}
		c.WantRequested("https://quick.test/")

		c.Config.Politeness.MaxWait.Duration = 11 * time.Minute
		c.Run()
		if gaps := c.Gaps("slow.test"); len(gaps) != 3 || slices.Min(gaps) < 600*time.Second {
			t.Errorf("gaps %v", gaps)
		}
	})
	ct.Case(t, "is named when it leaves no page", func(t *testing.T) {
		c := build(t, "https://slow.test/")
		if _, err := crawl.Run(t.Context(), c.Config, c.Options); err == nil || !strings.Contains(err.Error(), "max_wait") {
			t.Errorf("got %v", err)
		}
	})
}

func TestRetriesAreBoundedAndSpaced(t *testing.T) {
	for name, failure := range map[string]http.HandlerFunc{"500": ct.Status(500), "503": ct.Status(503), "408": ct.Status(408)} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/bad", "https://a.test/good")
			c.Add("a.test", ct.Site{"/bad": failure, "/good": ct.Page()})
			if status := c.Run(); status.State != api.Parked || status.Pages != 1 || status.OwedBy[name] != 1 {
				t.Errorf("%s with %d pages", status.State, status.Pages)
			}
			c.WantRequested(append(slices.Repeat([]string{"https://a.test/bad"}, 1+c.Config.Network.Retries), "https://a.test/good")...)
			c.WantPolite()
		})
	}
}

func TestEveryRequestNamesTheContact(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Config.Identity.Agent, c.Config.Identity.Contact = "ourbot", "you@example.org"
		c.Add("a.test", ct.Site{"/": ct.Page()})
		c.Run()
		for _, r := range c.Web.Requests() {
			if agent := r.Header.Get("User-Agent"); !strings.HasPrefix(agent, "ourbot/") || !strings.Contains(agent, "you@example.org") {
				t.Errorf("%s: User-Agent %q", r.URL, agent)
			}
		}
	})
}

func TestStopsAndRestartsRushNoHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: 3, Hosts: 10, PagesPerHost: 8, Slowest: 900 * time.Millisecond})
		c.Config.Seeds.URLs, c.Config.Scope.MaxHops = model.Homes[:3], 3
		runs := 0
		for state := api.Stopped; state == api.Stopped; runs++ {
			ctx, cancel := context.WithTimeout(t.Context(), 5300*time.Millisecond)
			status, err := crawl.Run(ctx, c.Config, c.Options)
			cancel()
			if err != nil || runs > 50 {
				t.Fatalf("run %d: %v", runs, err)
			}
			state = status.State
			c.WantSound()
		}
		if runs < 3 {
			t.Errorf("only %d runs", runs)
		}
		c.WantRequested(slices.Collect(maps.Keys(model.Distances(model.Homes[:3], 3)))...)
		c.WantPolite()
	})
}
