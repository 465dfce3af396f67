package audit_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func about(subject string) (q audit.Query) {
	if subject != "" {
		q.Subject = testkit.Must(audit.ParseSubject(subject))
	}
	return q
}

func clean(t *testing.T, dir folder.Dir, q audit.Query) audit.Report {
	t.Helper()
	report := testkit.Must(audit.Run(t.Context(), dir, q, nil))
	if report.BreachCount > 0 || len(report.Unread) > 0 {
		t.Errorf("%q: an honest crawl shows %+v %q", q.Subject, report.Breaches, report.Unread)
	}
	return report
}

// site has a robots.txt, and a home page that links to so many pages and to /private.
func site(pages int, robots http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "robots") {
			robots(w, r)
			return
		}
		fmt.Fprintf(w, "<html>%s%s<a href=/private></a>", r.Host, r.URL.Path)
		for i := range pages {
			fmt.Fprintf(w, "<a href=/%d></a>", i)
		}
	}
}

func text(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

// inTurn uses each handler once, and the last from then on.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(calls.Add(1)), len(handlers))-1](w, r) }
}

func busy(retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

type figures struct {
	Requests, Hosts, Busiest int64
	Statuses                 map[int]int64
	Least, Median            float64
}

// fromLog works the figures out as a webmaster would.
func fromLog(log []simweb.Request, wanted func(simweb.Request) bool) figures {
	f, ends, minutes := figures{Statuses: map[int]int64{}}, map[string]time.Time{}, map[int64]int64{}
	var gaps []float64
	hosts := map[string]bool{}
	for _, r := range log {
		if wanted(r) {
			f.Requests, hosts[r.Host] = f.Requests+1, true
			f.Statuses[r.Status]++
			minutes[r.Start.Unix()/60]++
			if end, ok := ends[r.Host]; ok {
				gaps = append(gaps, r.Start.Sub(end).Round(time.Millisecond).Seconds())
			}
		}
		ends[r.Host] = r.End
	}
	slices.Sort(gaps)
	f.Hosts, f.Busiest, f.Least, f.Median = int64(len(hosts)), slices.Max(slices.Collect(maps.Values(minutes))), gaps[0], gaps[(len(gaps)-1)/2]
	return f
}

func TestFiguresAreThoseOfTheServersLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: 1, Hosts: 16, PagesPerHost: 12, Slowest: 1500 * time.Millisecond, Faults: true})
		shared := netip.MustParseAddr("127.9.9.9")
		for i, host := range []string{"one.example", "www.one.example", "bone.example"} {
			c.Web.Add(host, simweb.Site{Handler: site(20, http.NotFound), Addr: shared, Latency: time.Duration(i) * 700 * time.Millisecond})
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://"+host+"/")
		}
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, model.Hosts...)
		c.Config.Archive.FileSize, c.Config.Traps.Enabled = 50_000, false
		began, status := time.Now(), c.Run()
		if report := clean(t, c.Dir(), about("")); report.Bytes != status.Bytes {
			t.Errorf("%d bytes, want %d", report.Bytes, status.Bytes)
		}

		window := about("")
		window.From, window.To = began.Add(10100*time.Millisecond), began.Add(70100*time.Millisecond)
		for _, check := range []struct {
			query  audit.Query
			wanted func(simweb.Request) bool
		}{
			{about(""), func(simweb.Request) bool { return true }},
			{about("www.one.example"), func(r simweb.Request) bool { return r.Host == "www.one.example" }},
			{about("https://ONE.example/x"), func(r simweb.Request) bool { return r.Addr == shared && r.Host != "bone.example" }},
			{about(shared.String()), func(r simweb.Request) bool { return r.Addr == shared }},
			{window, func(r simweb.Request) bool { return !r.Start.Before(window.From) && r.Start.Before(window.To) }},
		} {
			r := clean(t, c.Dir(), check.query)
			got := figures{r.Requests, r.HostCount, r.BusiestMinute.Requests, r.Statuses, *r.LeastGap, *r.MedianGap}
			if diff := cmp.Diff(fromLog(c.Web.Requests(), check.wanted), got); diff != "" {
				t.Errorf("%+v (-log +audit):\n%s", check.query, diff)
			}
		}
	})
}

func TestOneHostsAuditSeesWhatTheWholeDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, random := crawltest.New(t, "https://a.example/"), simweb.Random("filler")
		filler := func(words int) (text string) {
			for range words {
				text += fmt.Sprintf("%x ", random.Uint64())
			}
			return text
		}
		pages := site(40, text("# "+filler(2000)+"\nUser-agent: *\nDisallow: /private\n"))
		c.Web.Handle("a.example", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Filler", filler(random.IntN(200)))
			pages(w, r)
			fmt.Fprint(w, filler(random.IntN(1000)))
		})
		c.Config.Traps.Enabled = false
		status := c.Run()
		var lines [2][]audit.Line
		for i, subject := range []string{"", "a.example"} {
			q := about(subject)
			q.Each = func(line audit.Request) { lines[i] = append(lines[i], line.Line) }
			if r := clean(t, c.Dir(), q); r.Bytes != status.Bytes || i == 1 && !strings.Contains(r.Robots[0].Text, "/private") {
				t.Errorf("%q: %d bytes of %d, or robots.txt was cut", subject, r.Bytes, status.Bytes)
			}
		}
		if diff := cmp.Diff(lines[0], lines[1]); diff != "" || len(lines[0]) != 42 {
			t.Errorf("%d requests (-whole +host):\n%s", len(lines[0]), diff)
		}
	})
}

func TestOddRobotsFilesShowNoBreach(t *testing.T) {
	const strict = "User-agent: *\nDisallow: /private\nCrawl-delay: 9\n"
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "http://elsewhere.example/")
		sites := map[string]http.HandlerFunc{
			"elsewhere.example": redirect("https://files.example/robots/1"),
			"files.example":     text(strict),
			"alias.example":     redirect("https://target.example/robots.txt"),
			"target.example":    inTurn(text(""), text(strict), text("")),
			"loop.example":      redirect("/robots.txt"),
			"nowhere.example":   redirect("mailto:a@example.org"),
			"flaky.example":     inTurn(busy("20"), busy("Sat, 01 Jan 2000 00:02:00 GMT"), text(strict)),
			"down.example":      busy(""),
			"cut.example":       inTurn(simweb.Raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *\nDisallow: /"), text("")),
			"silent.example":    inTurn(simweb.Raw(""), text(strict)),
			"forbidden.example": simweb.Raw("HTTP/1.1 403 Forbidden\r\n\r\nUser-agent: *\nDisallow: /"),
			"named.example":     text("User-agent: *\nDisallow: /\n\nUser-agent: sidecrawl\nAllow: /\n"),
		}
		for host, robots := range sites {
			c.Web.Add(host, simweb.Site{Handler: site(4, robots), Latency: 10 * time.Millisecond})
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://"+host+"/")
		}
		c.Config.Traps.Enabled = false
		c.Run()
		clean(t, c.Dir(), about(""))
		for host := range sites {
			r := clean(t, c.Dir(), about(host))
			if fetched := r.Purposes["page"] > 0; fetched == (host == "down.example") || len(r.Robots) == 0 {
				t.Errorf("%s: %v, under %+v", host, r.Purposes, r.Robots)
			}
			clean(t, c.Dir(), about(r.Hosts[0].Addresses[0].String()))
		}
	})
}

func TestHistoryOfPromisesAndRobotsFiles(t *testing.T) {
	const first, second = "User-agent: *\nDisallow: /private\n", "User-agent: *\nDisallow: /1\nCrawl-delay: 7\n"
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/", "https://b.example/")
		c.Web.Handle("a.example", site(30, inTurn(text(first), text(second))))
		c.Web.Handle("b.example", site(30, http.NotFound))
		c.Config.Traps.Enabled, c.Config.Scope.MaxPages = false, 30
		c.Options.Serve = func(ctx context.Context, engine api.Engine) error {
			for _, command := range []journal.Control{
				{Action: "slow", Targets: []string{"a.example"}, Delay: 5 * time.Second},
				{Action: "block", Targets: []string{"b.example", "a.example/2"}},
				{Action: "slow", Targets: []string{"a.example"}},
				{Action: "unblock", Targets: []string{"b.example"}},
			} {
				time.Sleep(6 * time.Second)
				testkit.Must(engine.Control(ctx, command))
				if running := clean(t, c.Dir(), about("a.example")); running.Requests < 3 {
					t.Errorf("the running crawl shows %d requests", running.Requests)
				}
			}
			return nil
		}
		c.Run()
		time.Sleep(25 * time.Hour)
		resumed := time.Now()
		c.Options.Serve, c.Config.Scope.MaxPages, c.Config.Politeness.HostDelay.Duration = nil, 0, 3*time.Second
		c.Config.Identity.Contact = "crawler@example.org"
		c.Run()

		clean(t, c.Dir(), about(""))
		describe := func(r audit.Report) (history []string) {
			for _, p := range r.Promises {
				history = append(history, fmt.Sprint("delay ", p.HostDelay))
			}
			for _, robots := range r.Robots {
				history = append(history, robots.Text)
			}
			return history
		}
		q := about("a.example")
		r := clean(t, c.Dir(), q)
		if got, want := describe(r), []string{"delay 2", "delay 3", first, second}; !slices.Equal(got, want) || len(r.UserAgents) != 2 {
			t.Errorf("got %q as %q, want %q", got, r.UserAgents, want)
		}
		if len(r.Commands) != 3 || strings.Contains(fmt.Sprint(r), "b.example") {
			t.Errorf("the commands are %+v", r.Commands)
		}
		q.From = resumed.Add(5 * time.Second)
		if r := clean(t, c.Dir(), q); !slices.Equal(describe(r), []string{"delay 3", second}) || *r.LeastGap != 7 {
			t.Errorf("after the restart: %q, least gap %v", describe(r), *r.LeastGap)
		}
	})
}

func TestParseSubject(t *testing.T) {
	for typed, want := range map[string]string{
		" Example.ORG. ": "example.org", "*.example.org": "example.org", "https://example.org:8443/a?b": "example.org", "example.org:80": "example.org",
		"bücher.example": "xn--bcher-kva.example", "org": "org", "192.0.2.7": "192.0.2.7", "192.0.2.7:443": "192.0.2.7",
		"[2001:DB8::1]": "2001:db8::1", "2001:db8::1": "2001:db8::1", "::ffff:192.0.2.7": "192.0.2.7",
		"": "", "7": "", "192.0.2": "", "192.0.2.0/24": "", "two words": "",
	} {
		if got, err := audit.ParseSubject(typed); got.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", typed, got, err, want)
		}
	}
}
