package crawl_test

import (
	"context"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// scopedWeb is a seed with a link of every kind of kinship.
func scopedWeb(t *testing.T) *ct.Crawl {
	c := ct.New(t, "https://a.uni.test/")
	c.Config.Scope.MaxHops = 1
	c.Add("a.uni.test", ct.Site{"/": ct.Page("/docs/1", "/news/1", "https://www.a.uni.test/", "https://b.uni.test/", "https://other.test/")})
	c.Add("www.a.uni.test", ct.Site{"/": ct.Page()})
	c.Add("b.uni.test", ct.Site{"/": ct.Page()})
	c.Web.Add("other.test", simweb.Site{Handler: ct.Site{"/": ct.Page()}, Addr: netip.MustParseAddr("127.9.9.9")})
	return c
}

func TestScopeRulesHoldAndCanBeLifted(t *testing.T) {
	const docs, news, www, sibling, other = "https://a.uni.test/docs/1", "https://a.uni.test/news/1", "https://www.a.uni.test/", "https://b.uni.test/", "https://other.test/"
	for _, test := range []struct {
		name  string
		scope config.Scope
		want  []string
	}{
		{"seed-hosts", config.Scope{Within: "seed-hosts"}, []string{docs, news, www}},
		{"seed-domains", config.Scope{Within: "seed-domains"}, []string{docs, news, www, sibling}},
		{"include", config.Scope{Include: []string{"/docs/", "other"}}, []string{docs, other}},
		{"exclude", config.Scope{Exclude: []string{`/news/\d`, `//b\.`}}, []string{docs, www, other}},
		{"exclude before include", config.Scope{Include: []string{"/1"}, Exclude: []string{"news"}}, []string{docs}},
		{"a blocked host", config.Scope{Block: []string{"OTHER.test"}}, []string{docs, news, www, sibling}},
		{"a blocked prefix", config.Scope{Block: []string{"a.uni.test/news/"}}, []string{docs, www, sibling, other}},
		{"a blocked network", config.Scope{Block: []string{"127.9.0.0/16"}}, []string{docs, news, www, sibling}},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := scopedWeb(t)
			everything := c.Config.Scope
			c.Config.Scope, c.Config.Scope.MaxHops = test.scope, 1
			if test.scope.Within == "" {
				c.Config.Scope.Within = everything.Within
			}
			c.Run()
			c.WantRequested(append(test.want, "https://a.uni.test/")...)
			for _, r := range c.Web.Requests() {
				if r.Host != "a.uni.test" && !slices.Contains(test.want, "https://"+r.Host+"/") {
					t.Errorf("a host out of scope was asked for %s", r.URL)
				}
			}

			c.Config.Scope = everything
			c.Run()
			c.WantRequested("https://a.uni.test/", docs, news, www, sibling, other)
		})
	}
}

func TestABlocklistAppliesToWhatIsAlreadyQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := scopedWeb(t)
		c.Config.Scope.MaxPages = 1
		c.Run()
		c.Config.Scope.MaxPages, c.Config.Scope.Blocklist = 0, filepath.Join(t.TempDir(), "blocklist.txt")
		if err := os.WriteFile(c.Config.Scope.Blocklist, []byte("# asked to be left out\nuni.test\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		c.Run()
		c.WantRequested("https://a.uni.test/", "https://other.test/")
	})
}

func TestNoRedirectLeadsToABlockedHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/", "https://b.test/")
		c.Config.Scope.Block = []string{"blocked.test"}
		c.Add("a.test", ct.Site{"/": ct.Redirect("https://blocked.test/")})
		c.Add("b.test", ct.Site{"/robots.txt": ct.Redirect("https://blocked.test/rules")})
		c.Add("blocked.test", ct.Site{})
		c.Run()
		c.WantRequested("https://a.test/")
	})
}

// The dialler is the simulated web's, so no address here is ever really dialled.
func TestPrivateAddressesAreRefusedAfterRedirectsToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://public.test/", "http://inside.test/")
		c.Config.Network.AllowPrivate = false
		c.Web.Add("public.test", simweb.Site{Addr: netip.MustParseAddr("203.0.113.7"), Handler: ct.Site{
			"/": ct.Page("/by-name", "/by-number"), "/by-name": ct.Redirect("http://inside.test/x"), "/by-number": ct.Redirect("http://10.0.0.7/x"),
		}})
		c.Web.Add("inside.test", simweb.Site{Addr: netip.MustParseAddr("10.0.0.7"), Handler: ct.Site{}})
		c.Options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			if address != "203.0.113.7:80" {
				t.Errorf("dialled %s", address)
			}
			return c.Web.Dial(ctx, network, address)
		}
		if status := c.Run(); status.Failures["private"] != 2 {
			t.Errorf("failures %v", status.Failures)
		}
		c.WantRequested(ct.URLs("http://public.test", "/ /by-name /by-number")...)
	})
}

func TestBudgets(t *testing.T) {
	for _, test := range []struct {
		name    string
		set     func(*config.Scope)
		state   string
		isRight func(pages int, busiest int, s api.Status) bool
	}{
		{"max_pages", func(s *config.Scope) { s.MaxPages = 17 }, "max_pages",
			func(pages, _ int, _ api.Status) bool { return pages == 17 }},
		{"max_pages_per_host", func(s *config.Scope) { s.MaxPagesPerHost = 3 }, api.Finished,
			func(pages, busiest int, _ api.Status) bool { return pages == 15 && busiest == 3 }},
		{"max_bytes", func(s *config.Scope) { s.MaxBytes = 20_000 }, "max_bytes",
			func(_, _ int, s api.Status) bool { return s.Bytes >= 20_000 && s.Bytes < 20_000+5*3000 }}, // a page in flight on each host
		{"max_duration", func(s *config.Scope) { s.MaxDuration.Duration = 7 * time.Second }, "max_duration",
			func(_, _ int, s api.Status) bool { return s.ElapsedSeconds >= 7 && s.ElapsedSeconds <= 9 }},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t)
			model := c.Web.Generate(simweb.Spec{Seed: 4, Hosts: 5, PagesPerHost: 12, Slowest: time.Second})
			c.Config.Seeds.URLs, c.Config.Scope.MaxHops = model.Homes, 9
			unlimited := c.Config.Scope
			test.set(&c.Config.Scope)
			status, pages, byHost := c.Run(), c.Requested(), map[string]int{}
			for _, u := range pages {
				byHost[strings.Split(u, "/")[2]]++
			}
			if status.State != test.state || !test.isRight(len(pages), slices.Max(slices.Collect(maps.Values(byHost))), status) {
				t.Errorf("pages by host %v, status %+v", byHost, status)
			}

			c.Run()
			c.WantRequested(pages...) // a spent budget stays spent

			c.Config.Scope = unlimited
			c.Run()
			c.WantRequested(slices.Collect(maps.Keys(model.Distances(model.Homes, 9)))...)
		})
	}
}

func TestWhichLinksAreFollowed(t *testing.T) {
	const anchor = "<a href=https://b.test/x>x</a>"
	for _, test := range []struct {
		name               string
		home               http.HandlerFunc
		recorded, followed bool
	}{
		{"anchor", ct.Markup(anchor), true, true},
		{"area", ct.Markup("<area href=https://b.test/x>"), true, true},
		{"iframe", ct.Markup("<iframe src=https://b.test/x></iframe>"), true, true},
		{"meta refresh", ct.Markup(`<meta http-equiv=refresh content="0; url=https://b.test/x">`), true, true},
		{"link next", ct.Markup("<link rel=next href=https://b.test/x>"), true, true},
		{"Link header", ct.WithHeader(ct.Page(), "Link", `<https://b.test/x>; rel="next"`), true, true},
		{"noindex", ct.Markup("<meta name=robots content=noindex>" + anchor), true, true},
		{"another agent's nofollow", ct.WithHeader(ct.Markup(anchor), "X-Robots-Tag", "otherbot: nofollow"), true, true},
		{"rel=nofollow", ct.Markup(`<a rel="ugc nofollow" href=https://b.test/x>x</a>`), true, false},
		{"robots meta", ct.Markup(anchor + "<meta name=ROBOTS content=NOFOLLOW>"), true, false},
		{"X-Robots-Tag", ct.WithHeader(ct.Markup(anchor), "X-Robots-Tag", "none"), true, false},
		{"image", ct.Markup("<img src=https://b.test/x>"), true, false},
		{"form", ct.Markup("<form action=https://b.test/x></form>"), true, false},
		{"a file that is not text", ct.Page("https://b.test/x.PDF"), true, false},
		{"strings that only look like links", ct.Markup(`<script>go("menu.open", "b.test/x")</script><meta property=og:site_name content=B.test>`), false, false},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Add("a.test", ct.Site{"/": test.home})
			c.Add("b.test", ct.Site{"/x": ct.Page()})
			c.Run()
			if test.followed {
				c.WantRequested("https://a.test/", "https://b.test/x")
			} else {
				c.WantRequested("https://a.test/")
			}
			if recorded := strings.Contains(c.Graph("host-vertices"), "test.b"); recorded != test.recorded {
				t.Errorf("in the graph: %v", recorded)
			}
		})
	}
}

func TestAssetsAreFetchedForPagesAtTheLimit(t *testing.T) {
	build := func(t *testing.T) *ct.Crawl {
		c := ct.New(t, "https://a.test/")
		c.Config.Scope.MaxHops, c.Config.Scope.Within = 0, "seed-hosts"
		c.Add("a.test", ct.Site{
			"/":      ct.Markup("<link rel=stylesheet href=https://cdn.test/a.css><img src=/a.png><img src=/closed.png><iframe src=/frame></iframe>", "/next"),
			"/frame": ct.Markup("<img src=/b.png>", "/from-frame"), "/robots.txt": ct.Text(closedRobots),
		})
		c.Add("cdn.test", ct.Site{"/a.css": ct.Body("text/css", `@import "b.css"`), "/b.css": ct.Body("text/css", "p { background: url(c.png) }")})
		return c
	}
	want := slices.Concat(ct.URLs("https://a.test", "/ /a.png /frame /b.png"), ct.URLs("https://cdn.test", "/a.css /b.css /c.png"))
	ct.Case(t, "past the page budget", func(t *testing.T) {
		c := build(t)
		c.Config.Scope.Assets, c.Config.Scope.MaxPages = true, 1
		if status := c.Run(); status.Pages != 1 {
			t.Errorf("%d pages", status.Pages)
		}
		c.WantRequested(want...)
		c.WantPolite()
	})
	ct.Case(t, "when turned on later", func(t *testing.T) {
		c := build(t)
		c.Run()
		c.WantRequested("https://a.test/")
		c.Config.Scope.Assets = true
		c.Run()
		c.WantRequested(want...)

		c.Config.Scope.MaxHops = 2 // which makes the frame a page
		c.Run()
		c.WantRequested(append(want, "https://a.test/next", "https://a.test/from-frame")...)
	})
}
