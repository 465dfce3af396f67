package crawl_test

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const forGood = 10_000 * time.Hour

// fan is a home page and the n that it links to, each of which links to a host that is out of scope.
func fan(n int) ct.Site {
	site, links := ct.Site{}, []string{}
	for i := range n {
		links = append(links, fmt.Sprint("/", i))
		site[links[i]] = ct.Page(fmt.Sprintf("http://elsewhere%d.test/", i))
	}
	site["/"] = ct.Page(links...)
	return site
}

// fans returns a crawl of such sites, in which the first is a.test.
func fans(t *testing.T, sites, n int) *ct.Crawl {
	c := ct.New(t)
	c.Config.Scope.Within = "seed-hosts"
	for i := range sites {
		host := fmt.Sprintf("%c.test", 'a'+i)
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://"+host+"/")
		c.Add(host, fan(n))
	}
	return c
}

func wantFates(t *testing.T, s api.Status, state string, fetched, owed, failed int64) {
	t.Helper()
	isComplete := s.Coverage == 1
	if s.State != state || s.Fetched != fetched || s.Owed != owed || s.Failed != failed || state == api.Parked && isComplete && s.Refresh == nil {
		t.Errorf("%s with %+v, coverage %.2f; want %s with %d fetched, %d owed and %d failed", s.State, s.Fates, s.Coverage, state, fetched, owed, failed)
	}
}

func answered(c *ct.Crawl, status int) (n int) {
	for _, r := range c.Web.Requests() {
		if r.Status == status {
			n++
		}
	}
	return n
}

func why(t *testing.T, c *ct.Crawl, u string) api.Why {
	return testkit.Must(api.NewClient(c.Dir()).Why(t.Context(), u))
}

func TestOurOutageCostsNoURL(t *testing.T) {
	for fault, cause := range map[simweb.Fault]string{
		simweb.ServFail: "names do not resolve", simweb.NXDomain: "names do not resolve",
		simweb.NoConnect: "network", simweb.NoRoute: "network", simweb.Silence: "network",
	} {
		ct.Case(t, string(fault), func(t *testing.T) {
			c := ct.New(t, "http://hub0.test/0", "http://hub1.test/0")
			c.Config.Scope.MaxHops, c.Config.Network.Retries = 99, 0
			for hub := range 2 {
				site := ct.Site{}
				for i := range 15 {
					host := fmt.Sprintf("new%d-%d.test", hub, i)
					site[fmt.Sprint("/", i)] = ct.Page(fmt.Sprint("/", min(i+1, 14)), "http://"+host+"/")
					c.Add(host, ct.Site{"/": ct.Page("/1"), "/1": ct.Page()})
				}
				c.Add(fmt.Sprintf("hub%d.test", hub), site)
			}
			var log strings.Builder
			c.Options.Log = &log
			c.Web.Fail(simweb.Everywhere, fault, 7*time.Second, 90*time.Second)
			wantFates(t, c.Run(), api.Finished, 90, 0, 0)
			c.WantPolite()
			if said := log.String(); !strings.Contains(said, "Waiting: ") || !strings.Contains(said, cause) || !strings.Contains(said, "Going on") {
				t.Errorf("it said:\n%s", said)
			}
		})
	}
}

func TestACrawlThatCannotTellKeepsItsURLs(t *testing.T) {
	for _, fault := range []simweb.Fault{simweb.ServFail, simweb.NXDomain, simweb.NoRoute} {
		ct.Case(t, string(fault), func(t *testing.T) {
			c := fans(t, 1, 2)
			c.Config.Seeds.URLs = []string{"a.test"}
			c.Web.Fail(simweb.Everywhere, fault, 0, forGood)
			for range 4 {
				status, err := crawl.Run(t.Context(), c.Config, c.Options)
				wantFates(t, status, api.Parked, 0, 1, 0)
				if err == nil || !strings.Contains(err.Error(), "https://a.test/: robots.txt could not be read") {
					t.Errorf("got %v", err)
				}
				time.Sleep(100 * time.Hour)
			}
			c.Web.Mend()
			wantFates(t, c.Run(), api.Finished, 3, 0, 0)
		})
	}
}

func TestAWrongClockIsOurs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(101 * 365 * 24 * time.Hour) // past the end of every certificate
		c := ct.New(t, "https://a.test/", "https://b.test/", "https://c.test/")
		c.Web.Add("*.test", simweb.Site{Handler: fan(0)})
		var log strings.Builder
		c.Options.Log = &log
		status, _ := crawl.Run(t.Context(), c.Config, c.Options)
		wantFates(t, status, api.Parked, 0, 3, 0)
		if !strings.Contains(log.String(), "clock seems to be wrong") {
			t.Errorf("it said:\n%s", &log)
		}
	})
}

func TestTheirTroubleParksAHostAndKeepsItsQueue(t *testing.T) {
	for fault, cause := range map[simweb.Fault]string{
		simweb.Ban: "forbidden", simweb.AWS: "challenge", simweb.Cloudflare: "challenge",
		simweb.Overloaded: "503", simweb.Broken: "500", simweb.HangUp: "network", simweb.Silence: "timeout",
	} {
		ct.Case(t, string(fault), func(t *testing.T) {
			c := fans(t, 2, 30)
			c.Web.Fail("a.test", fault, 11*time.Second, forGood)
			began := time.Now()
			status := c.Run()
			wantFates(t, status, api.Parked, 31+5, 26, 0)
			refused := len(c.Web.Requests()) - 2 - 31 - 5
			if refused > 10 || status.OwedBy[cause] != 26 || time.Since(began) > 10*time.Minute {
				t.Errorf("%d requests were refused in %s, and what is owed is %v", refused, time.Since(began), status.OwedBy)
			}
			if w := why(t, c, "http://a.test/29"); w.Fate != api.Queued || w.Cause != cause {
				t.Errorf("why: %s", w.Summary)
			}

			before := len(c.Web.Requests())
			wantFates(t, c.Run(), api.Parked, 31+5, 26, 0)
			if again := len(c.Web.Requests()) - before; again > 2 {
				t.Errorf("a second run made %d requests", again)
			}

			c.Web.Mend()
			status = c.Run()
			wantFates(t, status, api.Finished, 62, 0, 0)
			c.WantPolite()
			if hosts := c.Graph("host-vertices"); status.Pages != 62 || strings.Contains(hosts, "firewall") {
				t.Errorf("%d pages, and these hosts:\n%s", status.Pages, hosts)
			}
		})
	}
}

func TestAWallDuringRefreshErasesNothing(t *testing.T) {
	for _, fault := range []simweb.Fault{simweb.Ban, simweb.AWS, simweb.Cloudflare} {
		for _, after := range []time.Duration{0, 11 * time.Second} {
			ct.Case(t, fmt.Sprint(fault, " after ", after), func(t *testing.T) {
				c := fans(t, 1, 30)
				site := fan(30)
				site["/robots.txt"] = ct.Text(closedRobots)
				c.Add("a.test", site)
				c.Run()
				edges, before, stored := c.Graph("host-edges"), answered(c, 200), len(c.Records("response")["http://a.test/29"])

				time.Sleep(time.Hour)
				c.Web.Fail("a.test", fault, after, forGood)
				c.Options.Refresh = &crawl.Refresh{All: true}
				status := c.Run()
				refused := len(c.Web.Requests()) - answered(c, 200)
				if status.State != api.Parked || status.Refresh.Changed > 0 || refused > 10 || c.Graph("host-edges") != edges {
					t.Errorf("%s after %d refusals, with %+v and these edges:\n%s", status.State, refused, status.Refresh, c.Graph("host-edges"))
				}
				if len(c.Records("response")["http://a.test/29"]) != stored || why(t, c, "http://a.test/closed").Robots.Allowed {
					t.Error("a refusal has replaced a capture, or the rules")
				}

				c.Web.Mend()
				status = c.Run()
				wantFates(t, status, api.Finished, 31, 0, 0)
				if status.Refresh.Unchanged != 31 || answered(c, 200)-before > 31+5+3 {
					t.Errorf("%+v after %d answers", status.Refresh, answered(c, 200)-before)
				}
			})
		}
	}
}

func TestForbiddenAndBrokenPagesAreNoWall(t *testing.T) {
	ct.Case(t, "403s, scattered and in a row", func(t *testing.T) {
		c, site := fans(t, 1, 40), fan(40)
		forbidden := []int{1, 4, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 39}
		for _, i := range forbidden {
			site[fmt.Sprint("/", i)] = ct.Status(403)
		}
		c.Add("a.test", site)
		status := c.Run()
		wantFates(t, status, api.Finished, 26, 0, 15)
		if answered(c, 403) != len(forbidden) || len(c.Requested()) > 41+3 || slices.Max(c.Gaps("a.test")) > 3*time.Second {
			t.Errorf("requests: %v\ngaps: %v", c.Requested(), c.Gaps("a.test"))
		}

		site["/0"] = ct.Status(403)
		c.Options.Refresh = &crawl.Refresh{All: true}
		status = c.Run()
		wantFates(t, status, api.Finished, 25, 0, 16)
		if status.Refresh.Changed != 1 {
			t.Errorf("a page that has closed gave %+v", status.Refresh)
		}
	})
	ct.Case(t, "a ban of the last page", func(t *testing.T) {
		c := fans(t, 1, 3)
		c.Web.Fail("a.test", simweb.Ban, 7*time.Second, time.Minute)
		c.Run()
		time.Sleep(time.Minute)
		wantFates(t, c.Run(), api.Finished, 4, 0, 0)
	})
	ct.Case(t, "500s in a row", func(t *testing.T) {
		c, site := fans(t, 1, 20), fan(20)
		for i := range 12 {
			site[fmt.Sprint("/", i)] = ct.Status(500)
		}
		c.Add("a.test", site)
		wantFates(t, c.Run(), api.Parked, 9, 12, 0)
	})
	ct.Case(t, "a dead port", func(t *testing.T) {
		c := fans(t, 1, 5)
		c.Config.Seeds.URLs = []string{"https://a.test/", "http://a.test/"}
		c.Web.Add("a.test", simweb.Site{Handler: fan(5), NoTLS: true})
		wantFates(t, c.Run(), api.Parked, 6, 1, 0)
	})
}

func TestAChallengedRobotsTxtPermitsNothing(t *testing.T) {
	for _, fault := range []simweb.Fault{simweb.AWS, simweb.Cloudflare, simweb.HangUp} {
		ct.Case(t, string(fault), func(t *testing.T) {
			c := ct.New(t, "http://a.test/closed", "http://a.test/open")
			c.Add("a.test", ct.Site{"/robots.txt": ct.Text(closedRobots), "/open": ct.Page()})
			c.Web.Fail("a.test", fault, 0, 20*time.Second)
			c.Run()
			c.WantRequested("http://a.test/open")
			for _, r := range c.Web.Requests() {
				if r.Header.Get("Cookie") != "" {
					t.Error("a challenge's cookie was returned")
				}
			}
		})
	}
}

func TestOnlyWhatStaysDownIsGivenUpAndRetryReopensIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := fans(t, 3, 12)
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://gone.test/", "http://c.test/new", "http://c.test/closed", "http://c.test/bad")
		site := fan(12)
		site["/robots.txt"], site["/bad"] = ct.Text(closedRobots), ct.Status(500)
		c.Add("c.test", site)
		c.Web.Fail("a.test", simweb.NoConnect, 0, forGood)
		c.Web.Fail("b.test", simweb.Overloaded, 3*time.Second, forGood)
		for range 2 {
			wantFates(t, c.Run(), api.Parked, 13+1, 1+12+1, 3)
			time.Sleep(3 * 24 * time.Hour)
		}
		status := c.Run()
		wantFates(t, status, api.Finished, 14, 0, 17)
		want := map[string]int64{"refused": 1, "host-down": 12, "500": 1, "no-such-host": 1, "404": 1, "robots": 1}
		if diff := cmp.Diff(want, status.FailedBy); diff != "" || status.Coverage > 0.6 || status.PagelessSeeds != 5 {
			t.Errorf("coverage %.2f, seeds %v\n%s", status.Coverage, status.FirstPageless, diff)
		}

		c.Web.Mend()
		c.Add("gone.test", fan(0))
		c.Add("c.test", ct.Site{"/new": ct.Page(), "/closed": ct.Page(), "/bad": ct.Page()})
		for _, step := range []struct {
			retry  string
			gained int64
		}{{"410", 0}, {"404", 1}, {"robots", 1}, {"b.test", 12}, {"5xx", 1}, {"all", 13 + 1}} {
			c.Options.Retry = []string{step.retry}
			before := status
			status = c.Run()
			if status.Fetched-before.Fetched != step.gained || status.State != api.Finished {
				t.Errorf("--retry %s: %s with %+v, want %d more", step.retry, status.State, status.Fates, step.gained)
			}
		}
		if status.Failed != 0 || status.Coverage != 1 || status.Pages != status.Fetched {
			t.Errorf("at the end: %d pages, %+v", status.Pages, status.Fates)
		}
		c.WantPolite()
	})
}

func TestASeedWithoutAPageIsNamedWithItsCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://a.test/")
		c.Add("a.test", ct.Site{"/": ct.Status(500)})
		if _, err := crawl.Run(t.Context(), c.Config, c.Options); err == nil || !strings.Contains(err.Error(), "http://a.test/: its last try ended in status 500") {
			t.Errorf("got %v", err)
		}
	})
}

func TestEveryAddressIsTried(t *testing.T) {
	for _, test := range []struct {
		seed          string
		before, after int // dead addresses
	}{{"mill.test", 0, 1}, {"mill.test", 2, 0}, {"http://mill.test/", 5, 1}} {
		ct.Case(t, fmt.Sprint(test), func(t *testing.T) {
			c := ct.New(t, test.seed)
			c.Config.Scope.Within = "seed-hosts"
			alive := netip.MustParseAddr("127.9.0.1")
			c.Web.Add("mill.test", simweb.Site{Handler: fan(3), NoTLS: true, Addr: alive})
			addrs := []netip.Addr{alive}
			for i := range test.before {
				addrs = append(addrs, netip.AddrFrom4([4]byte{127, 8, 0, byte(i)}))
			}
			addrs = append(addrs, []netip.Addr{netip.MustParseAddr("2001:db8::1")}[:test.after]...)
			deadDials := 0
			c.Options.Lookup = func(context.Context, string) ([]netip.Addr, error) { return addrs, nil }
			c.Options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				if netip.MustParseAddrPort(address).Addr() == alive {
					return c.Web.Dial(ctx, network, address)
				}
				deadDials++
				<-ctx.Done()
				return nil, ctx.Err()
			}
			status := c.Run()
			wantFates(t, status, api.Finished, 4, 0, 0)
			if deadDials > test.before+test.after || len(status.Failures)+len(status.Skipped) > 0 || status.Coverage != 1 {
				t.Errorf("%d dials of dead addresses; failures %v, skipped %v", deadDials, status.Failures, status.Skipped)
			}
		})
	}
}

func TestOverstatedContentLength(t *testing.T) {
	overstated := func(body string) http.HandlerFunc {
		return simweb.Raw(fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", htmlHead, len(body)+200, body))
	}
	for ending, tries := range map[string]int{"</html>\n": 1, "": 2} {
		ct.Case(t, fmt.Sprintf("%q", ending), func(t *testing.T) {
			c, site := fans(t, 1, 20), fan(20)
			for i := range 20 {
				site[fmt.Sprint("/", i)] = overstated(fmt.Sprint("<a href=/deep>", i, ending))
			}
			site["/deep"] = ct.InTurn(overstated("<p>half"), ct.Page("/last"))
			site["/last"] = ct.Page()
			c.Config.Scope.MaxHops = 3
			c.Add("a.test", site)
			status := c.Run()
			wantFates(t, status, api.Finished, 3, 0, 0)
			if status.Truncated != 20 || len(c.Requested()) != 20*tries+4 || slices.Max(c.Gaps("a.test")) > 3*time.Second {
				t.Errorf("%d truncated, with gaps %v", status.Truncated, c.Gaps("a.test"))
			}
		})
	}
}

func TestCookieWalls(t *testing.T) {
	has := func(name string, yes, no http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if _, err := r.Cookie(name); err == nil {
				yes(w, r)
			} else {
				no(w, r)
			}
		}
	}
	sets := func(cookie, to string) http.HandlerFunc { return ct.Status(302, "Location", to, "Set-Cookie", cookie) }
	behind := func(name string, turnAway http.HandlerFunc, open ct.Site) ct.Site {
		site := fan(12)
		site["/robots.txt"], site["/closed"] = ct.Text(closedRobots), ct.Page()
		for target, page := range site {
			site[target] = has(name, page, turnAway)
		}
		maps.Copy(site, open)
		return site
	}
	back := func(cookie string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { sets(cookie, r.URL.Query().Get("to"))(w, r) }
	}
	home := fan(12)["/"]
	for name, site := range map[string]ct.Site{
		"a test of the cookie": behind("t", sets("t=1", "/test"), ct.Site{"/test": has("t", ct.Redirect("/"), ct.Redirect("/sorry"))}),
		"two cookies": behind("b", ct.Redirect("/"), ct.Site{
			"/robots.txt": ct.Text(closedRobots), "/": has("a", has("b", home, ct.Redirect("/locale")), sets("a=1", "/")), "/locale": sets("b=1", "/"),
		}),
		"another host of the site": behind("ok", func(w http.ResponseWriter, r *http.Request) {
			ct.Redirect("http://privacy.a.test/?to=http://a.test"+r.URL.Path)(w, r)
		}, ct.Site{"/robots.txt": ct.Text(closedRobots)}),
		"it expires, at one gate": behind("t", ct.Redirect("/gate"), ct.Site{"/gate": sets("t=1; Max-Age=11", "/")}),
		"it expires, at each page": behind("t", func(w http.ResponseWriter, r *http.Request) {
			sets("t=1; Max-Age=7", r.URL.Path)(w, r)
		}, nil),
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "http://a.test/", "http://a.test/closed", "http://b.test/")
			c.Config.Scope.Within = "seed-domains"
			c.Add("a.test", site)
			c.Add("b.test", fan(12))
			c.Web.Handle("privacy.a.test", func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/" {
					back("ok=1; Domain=a.test")(w, r)
				}
			})
			c.Run()
			got := map[string]bool{}
			for _, r := range c.Web.Requests() {
				if r.Host == "a.test" && r.Status == 200 {
					got[r.Target] = true
				}
				if r.Host == "b.test" && r.Header.Get("Cookie") != "" || r.Target == "/closed" || r.Target == "/sorry" {
					t.Errorf("%s was requested, with the cookies %q", r.URL, r.Header.Get("Cookie"))
				}
			}
			if len(got) != 14 || len(c.Requested()) > 13+45 {
				t.Errorf("got %v in these requests:\n%s", slices.Sorted(maps.Keys(got)), strings.Join(c.Requested(), "\n"))
			}
		})
	}
	ct.Case(t, "a wall that never opens", func(t *testing.T) {
		c, n := ct.New(t, "http://a.test/"), 0
		c.Add("a.test", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) {
			n++
			sets(fmt.Sprint("t=", n), "/")(w, r)
		}})
		c.Run()
		if n < 2 || n > 6 {
			t.Errorf("%d requests", n)
		}
	})
}

func TestAFailingProxyOrNoSocketsIsOurs(t *testing.T) {
	for name, proxy := range map[string]string{"sockets": "", "proxy": "http://proxy.test:8080"} {
		ct.Case(t, name, func(t *testing.T) {
			c, began := fans(t, 1, 20), time.Now()
			c.Config.Network.Proxy, c.Config.Network.Retries = proxy, 0
			c.Web.Handle("a.test", func(w http.ResponseWriter, r *http.Request) {
				ct.WithHeader(fan(20).ServeHTTP, "Connection", "close")(w, r)
			})
			addr, dials := testkit.Must(c.Web.Lookup(t.Context(), "a.test"))[0], 0
			c.Options.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
				if since := time.Since(began); since < 9*time.Second || since > time.Hour {
					return c.Web.Dial(ctx, network, addr.String()+":80") // which takes a proxy's requests too
				}
				dials++
				return nil, &net.OpError{Op: "dial", Err: map[string]error{"sockets": syscall.EMFILE, "proxy": syscall.ECONNREFUSED}[name]}
			}
			status := c.Run()
			wantFates(t, status, api.Finished, 21, 0, 0)
			if dials > 160 || len(status.Failures) > 0 {
				t.Errorf("%d probes in an hour, and the host was charged with %v", dials, status.Failures)
			}
		})
	}
}
