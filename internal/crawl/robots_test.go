package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const closedRobots = "User-agent: *\nDisallow: /closed\n"

func TestRobotsAnswers(t *testing.T) {
	var (
		all  = []string{"https://a.test/open", "https://a.test/closed"}
		open = all[:1]
	)
	padding := strings.Repeat("# padding padding padding padding\n", 500<<10/34)
	for _, test := range []struct {
		name   string
		robots http.HandlerFunc
		want   []string
	}{
		{"rules", ct.Text(closedRobots), open},
		{"rules sent as HTML", ct.Body("text/html", closedRobots), open},
		{"a byte-order mark", ct.Text("\xef\xbb\xbf" + closedRobots), open},
		{"our own group", ct.Text("User-agent: *\nDisallow: /\n\nUser-agent: SideCrawl\nDisallow: /closed"), open},
		{"an Allow-only group", ct.Text("User-agent: *\nContent-Signal: search=yes\nAllow: /\n\nUser-agent: OtherBot\nDisallow: /"), all},
		{"rules just within 500 KiB", ct.Text(padding + closedRobots), open},
		{"rules before megabytes more", ct.Text(closedRobots + strings.Repeat(padding, 4)), open},
		{"rules that say gzip and are not", ct.WithHeader(ct.Text("\x1f\x8b\x08damaged"), "Content-Encoding", "gzip"), nil},
		{"cut off", simweb.Raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *\n"), nil},
		{"no answer", simweb.Raw(""), nil},
		{"204", ct.Status(204), all},
		{"401", ct.Status(401), all},
		{"403", ct.Status(403), all},
		{"404 with rules", simweb.Raw("HTTP/1.1 404 Not Found\r\n\r\n" + closedRobots), all},
		{"429", ct.Status(429), nil},
		{"500", ct.Status(500), nil},
		{"501", ct.Status(501), nil},
		{"503", ct.Status(503), nil},
		{"503 and then rules", ct.InTurn(ct.Status(503), ct.Status(503), ct.Text(closedRobots)), open},
		{"a redirect without end", ct.Redirect("/robots.txt"), all},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, all...)
			c.Add("a.test", ct.Site{"/robots.txt": test.robots, "/open": ct.Page(), "/closed": ct.Page()})
			if _, err := crawl.Run(t.Context(), c.Config, c.Options); (err == nil) != (test.want != nil) {
				t.Errorf("got error %v", err)
			}
			c.WantRequested(test.want...)
			c.WantPolite()
			if len(c.Records("request")["https://a.test/robots.txt"]) == 0 {
				t.Error("robots.txt is not in the archive")
			}
		})
	}
}

func TestRobotsFailureOnAPortIsReportedAndTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://a.test:8081/")
		c.Add("a.test", ct.Site{"/robots.txt": ct.Status(503), "/": ct.Page()})
		_, err := crawl.Run(t.Context(), c.Config, c.Options)
		if err == nil || !strings.Contains(err.Error(), "robots.txt") || !strings.Contains(err.Error(), "503") {
			t.Errorf("got %v", err)
		}
		for _, r := range c.Web.Requests() {
			if r.URL != "http://a.test:8081/robots.txt" {
				t.Errorf("asked for %s", r.URL)
			}
		}
		time.Sleep(time.Hour)
		c.Add("a.test", ct.Site{"/": ct.Page()})
		c.Run()
		c.WantRequested("http://a.test:8081/")
		c.WantPolite()
	})
}

func TestRobotsOutageLosesNoHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/", "https://b.test/")
		c.Add("a.test", ct.Site{"/robots.txt": ct.Status(503), "/": ct.Page()})
		c.Add("b.test", ct.Site{"/": ct.Page()})
		c.Run()
		c.WantRequested("https://b.test/")

		time.Sleep(2 * time.Hour)
		c.Add("a.test", ct.Site{"/": ct.Page()})
		c.Run()
		c.WantRequested("https://a.test/", "https://b.test/")
	})
}

func TestFiveRobotsRedirectsAreFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://a.test/open", "http://a.test/closed")
		c.Config.Scope.Within = "seed-hosts"
		c.Add("a.test", ct.Site{"/robots.txt": ct.Redirect("/1"), "/1": ct.Redirect("https://b.test/2"), "/4": ct.Redirect("https://b.test/5"), "/open": ct.Page()})
		c.Add("b.test", ct.Site{"/2": ct.Redirect("/3"), "/3": ct.Redirect("https://a.test/4"), "/5": ct.Text(closedRobots + "Crawl-delay: 20")})
		c.Run()
		c.WantRequested("http://a.test/1", "https://b.test/2", "https://b.test/3", "https://a.test/4", "https://b.test/5", "http://a.test/open")
		c.WantPolite()
		if gaps := c.Gaps("a.test"); gaps[len(gaps)-1] < 20*time.Second {
			t.Errorf("gaps %v, want the Crawl-delay last", gaps)
		}
	})
}

func TestRedirectedRobotsBelongToWhoWasAsked(t *testing.T) {
	for _, slow := range []string{"a.test", "b.test"} {
		ct.Case(t, slow+" answers last", func(t *testing.T) {
			c := ct.New(t, "https://a.test/", "https://b.test/")
			for host, site := range map[string]ct.Site{
				"a.test": {"/robots.txt": ct.Redirect("https://b.test/a/robots.txt"), "/": ct.Page()},
				"b.test": {"/robots.txt": ct.Text("User-agent: *\nDisallow: /"), "/a/robots.txt": ct.Text("User-agent: *\nAllow: /"), "/": ct.Page()},
			} {
				c.Web.Add(host, simweb.Site{Handler: site, Latency: map[string]time.Duration{slow: 5 * time.Second}[host]})
			}
			c.Run()
			c.WantRequested("https://b.test/a/robots.txt", "https://a.test/")
			c.WantPolite()
		})
	}
}

func TestRedirectedRobotsSearchSurvivesAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/open", "https://a.test/closed")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c.Add("a.test", ct.Site{"/open": ct.Page(), "/robots.txt": func(w http.ResponseWriter, r *http.Request) {
			cancel()
			time.Sleep(time.Second)
			ct.Redirect("https://b.test/rules")(w, r)
		}})
		c.Add("b.test", ct.Site{"/rules": ct.Text(closedRobots)})
		if _, err := crawl.Run(ctx, c.Config, c.Options); err != nil {
			t.Fatal(err)
		}
		c.WantRequested()
		c.Config.Politeness.IPDelay.Duration = 0
		c.Run()
		c.WantRequested("https://b.test/rules", "https://a.test/open")
	})
}

func TestRedirectTargetsPassRobots(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/go")
		c.Add("a.test", ct.Site{"/robots.txt": ct.Text(closedRobots), "/go": ct.Redirect("/closed/x")})
		if status := c.Run(); status.Skipped["robots"] != 1 {
			t.Errorf("skipped %v", status.Skipped)
		}
		c.WantRequested("https://a.test/go")
		if len(c.Records("response")["https://a.test/go"]) != 1 {
			t.Error("the redirect is not in the archive")
		}
	})
}

func TestRobotsExpireAfterADay(t *testing.T) {
	for _, test := range []struct {
		name  string
		later http.HandlerFunc
		want  string
	}{
		{"new rules replace the old", ct.Text("User-agent: *\nDisallow: /open"), "https://a.test/closed"},
		{"old rules outlast a failure", ct.Status(503), "https://a.test/open"},
	} {
		ct.Case(t, test.name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Add("a.test", ct.Site{"/robots.txt": ct.InTurn(ct.Text(closedRobots), test.later), "/": ct.Page("/1"), "/1": ct.Page("/open", "/closed")})
			for hops, pause := range []time.Duration{23 * time.Hour, 2 * time.Hour, 0} {
				c.Config.Scope.MaxHops = hops
				c.Run()
				if hops == 1 && len(c.Web.Requests()) != 3 {
					t.Error("robots.txt was read twice in one day")
				}
				time.Sleep(pause)
			}
			c.WantRequested("https://a.test/", "https://a.test/1", test.want)
		})
	}
}

func TestThousandsOfForbiddenURLsDoNotHideAnAllowedOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t)
		for i := range 2500 {
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprint("https://a.test/closed/", i))
		}
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://a.test/open")
		c.Add("a.test", ct.Site{"/robots.txt": ct.Text(closedRobots), "/open": ct.Page()})
		c.Run()
		c.WantRequested("https://a.test/open")
	})
}
