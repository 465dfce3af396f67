package crawl_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// indexServer is Common Crawl's data host, in memory.
type indexServer struct {
	http.Handler
	downUntil time.Time
}

func (s *indexServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if time.Now().Before(s.downUntil) {
		return nil, errors.New("no route to the index")
	}
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

// know makes a mock crawl that holds some URLs the crawl's source.
func know(t *testing.T, c *ct.Crawl, urls ...string) *indexServer {
	var captures []simweb.Capture
	for _, u := range urls {
		captures = append(captures, simweb.Capture{URL: parser.URL(u), Status: 200})
	}
	server := &indexServer{Handler: http.FileServerFS(simweb.URLIndex(simweb.CrawlID, captures, 20, 3))}
	c.Options.Downloads = &download.Client{HTTP: &http.Client{Transport: server}, CacheDir: t.TempDir(), Pace: time.Second, Pause: time.Second}
	c.Config.Known.Sources = []string{simweb.CrawlID}
	return server
}

func pagesFetched(c *ct.Crawl) (urls []string) {
	for _, v := range c.Visits() {
		if v.Status == http.StatusOK && v.MediaType == "text/html" {
			urls = append(urls, string(v.URL))
		}
	}
	slices.Sort(urls)
	return urls
}

func TestKnownSourcesLoseNoNewPage(t *testing.T) {
	for _, order := range []string{"breadth-first", "depth-first", "random"} {
		synctest.Test(t, func(t *testing.T) {
			newCrawl := func() *ct.Crawl {
				c := ct.New(t)
				model := c.Web.Generate(simweb.Spec{Seed: 3, Hosts: 12, PagesPerHost: 15})
				c.Config.Seeds.URLs = model.Hosts[:1]
				c.Config.Scope.MaxHops = 3
				c.Config.Discovery.Order = order
				return c
			}
			whole, sparing := newCrawl(), newCrawl()
			whole.Run()
			isKnown := func(u string) bool { return simweb.Random(u).IntN(3) > 0 }
			all := pagesFetched(whole)
			know(t, sparing, slices.DeleteFunc(slices.Clone(all), func(u string) bool { return !isKnown(u) })...)
			sparing.CutPowerAfter(25 * time.Second)
			status := sparing.Run()

			fetched := pagesFetched(sparing)
			if saved := int64(len(all) - len(fetched)); saved == 0 || status.Known.Saved != saved {
				t.Errorf("%s: %d of %d pages were fetched, and the summary says %+v", order, len(fetched), len(all), status.Known)
			}
			if diff := cmp.Diff(slices.DeleteFunc(all, isKnown), slices.DeleteFunc(fetched, isKnown)); diff != "" {
				t.Errorf("%s: the new pages differ:\n%s", order, diff)
			}
		})
	}
}

func TestKnownPageIsFetchedOnceItsLinksCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/", "https://slow.test/")
		c.Config.Network.Timeout.Duration = time.Hour
		c.Add("a.test", ct.Site{"/": ct.Page("/1", "/2"), "/1": ct.Page("https://b.test/near", "https://c.test/far"), "/2": ct.Page("https://c.test/far")})
		c.Add("b.test", ct.Site{"/near": ct.Page("/new"), "/new": ct.Page()})
		c.Add("c.test", ct.Site{"/far": ct.Page()})
		c.Add("slow.test", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(10 * time.Minute)
			ct.Page("https://b.test/near")(w, r)
		}})
		know(t, c, "https://a.test/", "https://a.test/1", "https://b.test/near", "http://www.c.test/far/")
		if status := c.Run(); status.Pages != 6 || status.Known.Saved != 1 {
			t.Errorf("%+v, having fetched %q", status.Known, pagesFetched(c))
		}
		var atC []string
		for _, v := range c.Visits() {
			if v.URL.Host() == "c.test" {
				atC = append(atC, v.Rule)
			}
		}
		if !slices.Equal(atC, []string{"known"}) {
			t.Errorf("the visits to a host of known pages are %q", atC)
		}
		why := testkit.Must(api.NewClient(c.Dir()).Why(t.Context(), "https://c.test/far"))
		if why.Refusal.Rule != "known" || !strings.Contains(why.Summary, simweb.CrawlID) || len(why.Chain) != 3 {
			t.Errorf("why: %+v", why)
		}

		c.Config.Known.Sources = nil
		if status := c.Run(); status.Pages != 7 || status.Known != nil {
			t.Errorf("without sources: %+v, having fetched %q", status.Known, pagesFetched(c))
		}
	})
}

func TestURLsWaitForASourceThatIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Add("a.test", ct.Site{"/": ct.Page("/1", "https://b.test/"), "/1": ct.Page("/old", "/new"), "/old": ct.Page(), "/new": ct.Page()})
		c.Add("b.test", ct.Site{"/": ct.Page()})
		know(t, c, "https://a.test/old").downUntil = time.Now().Add(2 * time.Hour)
		var during api.Status
		c.Options.Serve = func(ctx context.Context, engine api.Engine) error {
			time.Sleep(time.Hour)
			return engine.View(ctx, func(l *ledger.View, live *api.Live) { during = api.StatusOf(l, live, time.Now()) })
		}
		after := c.Run()
		if during.Pages != 3 || during.Known.WaitingHosts != 1 || !strings.Contains(during.Known.Problem, "no route to the index") {
			t.Errorf("during the outage: %d pages, %+v", during.Pages, during.Known)
		}
		if after.Pages != 4 || *after.Known != (api.Known{Saved: 1}) {
			t.Errorf("after it: %d pages, %+v", after.Pages, after.Known)
		}
	})
}

func TestLastMonthsCrawlAsTheSource(t *testing.T) {
	t.Setenv("SIDECRAWL_CACHE", t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Config.Scope.MaxHops = 0
		c.Add("a.test", ct.Site{"/": ct.Page()})
		c.Run()
		c.Config.Known.Sources = []string{c.Config.Output}
		if _, err := crawl.Run(t.Context(), c.Config, c.Options); err == nil || !strings.Contains(err.Error(), "own output") {
			t.Errorf("with itself as its source: %v", err)
		}
		c.Config.Output += "-next"
		if status := c.Run(); status.Requests != 0 || status.Known.Saved != 1 {
			t.Errorf("%d requests, %+v", status.Requests, status.Known)
		}
	})
}

func TestSourceThatIsNoneEndsTheRun(t *testing.T) {
	notes := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(notes, []byte("to do"), 0o666); err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{"CC-MAIN-1999-01": "has no URL index", notes: "not a line of CDX", notes + "s": "there is no"} {
		synctest.Test(t, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Config.Scope.MaxHops = 0
			know(t, c, "https://a.test/")
			c.Config.Known.Sources = []string{source}
			if _, err := crawl.Run(t.Context(), c.Config, c.Options); err == nil || !strings.Contains(err.Error(), "known.sources: ") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", source, err)
			}
		})
	}
}

func TestAlsoObey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Config.Identity.AlsoObey = []string{"CCBot"}
		c.Add("a.test", ct.Site{"/robots.txt": ct.Text("User-agent: CCBot\nDisallow: /shut"), "/": ct.Page("/shut", "/open"), "/shut": ct.Page(), "/open": ct.Page()})
		if status := c.Run(); status.Pages != 2 {
			t.Errorf("fetched %q", pagesFetched(c))
		}
		why := testkit.Must(api.NewClient(c.Dir()).Why(t.Context(), "https://a.test/shut"))
		if why.Robots.Allowed || why.Robots.Rule != "Disallow: /shut (for CCBot)" {
			t.Errorf("why: %+v", why.Robots)
		}
		c.Config.Identity.AlsoObey = nil
		if status := c.Run(); status.Pages != 3 {
			t.Errorf("without the key, fetched %q", pagesFetched(c))
		}
	})
}
