package crawl_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/parser"
)

const refreshed = "http://a.example"

// wantPass requires the counts of the latest pass.
func wantPass(t *testing.T, got *refresh.PassReport, want refresh.PassReport) {
	t.Helper()
	want.Began, want.IsLimited = got.Began, got.IsLimited
	if *got != want {
		t.Errorf("the pass found %+v, want %+v", *got, want)
	}
}

// numberedPages is a site whose home page links to /1, /2 and so on.
func numberedPages(n int) crawltest.Site {
	site, hrefs := crawltest.Site{}, []string{}
	for i := range n {
		hrefs = append(hrefs, fmt.Sprint("/", i+1))
		site[hrefs[i]] = crawltest.Page()
	}
	site["/"] = crawltest.Page(hrefs...)
	return site
}

func TestAPassReportsWhatItFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, refreshed+"/")
		c.Config.Scope.Within = "seed-hosts"
		same, links := crawltest.Page(), strings.Fields("/same /restyled /reworded /gone /closed /down")
		c.Add("a.example", crawltest.Site{
			"/robots.txt": crawltest.InTurn(crawltest.Text(""), crawltest.Text("User-agent: *\nDisallow: /closed")),
			"/": crawltest.InTurn(crawltest.Page(append(links, "http://dropped.example/")...),
				crawltest.Page(slices.Concat(links, []string{"/new", "http://added.example/"})...)),
			"/same":     same,
			"/restyled": crawltest.InTurn(same, crawltest.Markup("<script>nonce = 71</script><!-- took 3 ms -->")),
			"/reworded": crawltest.InTurn(same, crawltest.Markup("<p>Postponed")),
			"/gone":     crawltest.InTurn(crawltest.Page("http://orphan.example/"), crawltest.Status(http.StatusGone)),
			"/closed":   same,
			"/down":     crawltest.InTurn(crawltest.Page("http://kept.example/"), crawltest.Status(http.StatusInternalServerError)),
			"/new":      same,
		})
		c.Run()
		wantHosts := func(want string) {
			t.Helper()
			var got []string
			for _, name := range strings.Fields("added dropped kept orphan") {
				if strings.Contains(c.Graph("host-vertices"), "example."+name) {
					got = append(got, name)
				}
			}
			if edges := strings.Count(c.Graph("host-edges"), "\n"); strings.Join(got, " ") != want || edges != len(got) {
				t.Errorf("the graph has %q and %d edges, want %s", got, edges, want)
			}
		}
		wantHosts("dropped kept orphan")

		c.Options.Refresh = &crawl.Refresh{All: true}
		wantPass(t, c.Run().Refresh, refresh.PassReport{Number: 1, New: 1, Changed: 2, Unchanged: 2, Gone: 1, Disallowed: 1, Failed: 1})
		wantHosts("added kept")
		if revisits := c.Records("revisit"); len(revisits) != 1 || len(revisits[refreshed+"/same"]) != 1 {
			t.Errorf("%d URLs have revisit records, want the one whose bytes are the same", len(revisits))
		}

		wantPass(t, c.Run().Refresh, refresh.PassReport{Number: 2, Unchanged: 6, Failed: 1})
		if asked := slices.DeleteFunc(c.Requested(), func(u string) bool { return u != refreshed+"/closed" }); len(asked) != 1 {
			t.Errorf("the disallowed page was asked for %d times", len(asked))
		}
		c.WantPolite()
		c.WantSound()
	})
}

// validated answers 304 to a request that echoes its validator exactly.
func validated(name, value, condition string, page http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(condition) == value {
			w.WriteHeader(http.StatusNotModified) // with no validator, which must not make the crawler forget it
		} else {
			crawltest.WithHeader(page, name, value)(w, r)
		}
	}
}

func TestNotModifiedNamesTheOriginal(t *testing.T) {
	for _, validator := range [][3]string{
		{"ETag", `W/"v1"`, "If-None-Match"},
		{"Last-Modified", "Sunday, 06-Nov-94 08:49:37 GMT", "If-Modified-Since"},
	} {
		crawltest.Case(t, validator[0], func(t *testing.T) {
			c := crawltest.New(t, refreshed+"/")
			c.Config.Scope.Within = "seed-hosts"
			c.Add("a.example", crawltest.Site{"/": validated(validator[0], validator[1], validator[2], crawltest.Page("http://b.example/"))})
			c.Run()
			c.Options.Refresh = &crawl.Refresh{All: true}
			for pass := range 2 {
				time.Sleep(7 * 24 * time.Hour)
				wantPass(t, c.Run().Refresh, refresh.PassReport{Number: pass + 1, Unchanged: 1})
			}

			original, revisits := c.Records("response")[refreshed+"/"][0].Header, c.Records("revisit")[refreshed+"/"]
			for _, revisit := range revisits {
				for name, want := range map[string]string{
					"WARC-Refers-To":            original.Get("WARC-Record-ID"),
					"WARC-Refers-To-Target-URI": refreshed + "/",
					"WARC-Refers-To-Date":       original.Get("WARC-Date"),
					"WARC-Profile":              "http://netpreserve.org/warc/1.1/revisit/server-not-modified",
				} {
					if got := revisit.Header.Get(name); got != want {
						t.Errorf("%s is %q, want %q", name, got, want)
					}
				}
			}
			if edges := c.Graph("host-edges"); len(revisits) != 2 || edges == "" {
				t.Errorf("%d revisit records and edges %q; want 2, and the link kept", len(revisits), edges)
			}
			c.WantSound()
		})
	}
}

func TestNotModifiedIsNoChangeAndLengthensTheInterval(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, refreshed+"/")
		c.Add("a.example", crawltest.Site{"/": crawltest.InTurn(
			validated("ETag", `"a"`, "If-None-Match", crawltest.Page()),
			validated("ETag", `"b"`, "If-None-Match", crawltest.Markup("<p>News")),
		)})
		c.Run()
		c.Options.Refresh = &crawl.Refresh{All: true}
		var intervals []time.Duration
		for range 3 {
			time.Sleep(24 * time.Hour)
			c.Run()
			c.Inspect(func(l *ledger.View) {
				page, _ := l.Page(refreshed + "/")
				intervals = append(intervals, l.NextVisit(&page).Sub(page.Tried))
				if page.History.Changes != 1 {
					t.Errorf("%d changes, want 1", page.History.Changes)
				}
			})
		}
		if status := c.Run(); status.Statuses[http.StatusNotModified] != 3 || intervals[0] >= intervals[1] || intervals[1] >= intervals[2] {
			t.Errorf("statuses %v and intervals %v", status.Statuses, intervals)
		}
	})
}

func TestRefreshTakesWhatIsDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, log := crawltest.New(t, refreshed+"/"), new(strings.Builder)
		c.Add("a.example", crawltest.Site{
			"/":    crawltest.Page("/old"),
			"/old": crawltest.WithHeader(crawltest.Page(), "Last-Modified", time.Now().AddDate(-3, 0, 0).UTC().Format(http.TimeFormat)),
		})
		c.Run()
		c.Options.Refresh, c.Options.Log = &crawl.Refresh{}, log
		c.Run()
		if !strings.Contains(log.String(), "No page is due yet. The first will be in 9h") {
			t.Errorf("with nothing due, the log is:\n%s", log)
		}
		time.Sleep(24 * time.Hour)
		c.Run()
		c.WantRequested(crawltest.URLs(refreshed, "/ /old /")...)
		time.Sleep(c.Config.Refresh.MaxInterval.Duration)
		c.Run()
		c.WantRequested(crawltest.URLs(refreshed, "/ /old / / /old")...)
	})
}

func TestABudgetGoesToTheBestPages(t *testing.T) {
	for order, want := range map[string]string{"age": "/ /1", "pagerank": "/3 /4", "feedback": "/2 /4", "longevity": "/ /1"} {
		crawltest.Case(t, order, func(t *testing.T) {
			c, site := crawltest.New(t, refreshed+"/"), numberedPages(4)
			site["/1"], site["/2"], site["/3"] = crawltest.Page("/3"), crawltest.Page("/3"), crawltest.Page("/4")
			c.Add("a.example", site)
			c.Config.Refresh.Order, c.Config.Refresh.Feedback = order, filepath.Join(t.TempDir(), "clicks.csv")
			if err := os.WriteFile(c.Config.Refresh.Feedback, []byte("url,clicks\nhttp://a.example/1,3\nhttp://a.example/2,90\na.example/4,40\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			c.Run()
			time.Sleep(time.Hour)
			c.Options.Refresh = &crawl.Refresh{Budget: 2}
			c.Run()
			c.WantRequested(crawltest.URLs(refreshed, "/ /1 /2 /3 /4 "+want)...)
		})
	}
}

func TestRevisitsGetTheirShareOfTurns(t *testing.T) {
	for share, want := range map[float64]int{0.1: 2, 0.25: 5, 0.5: 10, 1: 20} {
		crawltest.Case(t, fmt.Sprint(share), func(t *testing.T) {
			c := crawltest.New(t, refreshed+"/")
			c.Add("a.example", numberedPages(41))
			c.Config.Scope.MaxPages, c.Config.Refresh.Share = 21, share
			c.Run()
			old := c.Requested()
			c.Config.Scope.MaxPages, c.Options.Refresh = 0, &crawl.Refresh{All: true}
			c.Run()
			all, revisits := c.Requested(), 0
			for _, u := range all[len(old):][:20] {
				if slices.Contains(old, u) {
					revisits++
				}
			}
			if revisits < want || revisits > want+1 || len(all) != 42+21 {
				t.Errorf("%d of the first 20 turns were revisits, want %d; %d requests in all", revisits, want, len(all))
			}
		})
	}
}

func TestAPassSurvivesAPowerCut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, refreshed+"/")
		c.Add("a.example", numberedPages(19))
		c.Run()
		c.Options.Refresh = &crawl.Refresh{All: true}
		c.CutPowerAfter(23 * time.Second)
		if asked := len(c.Requested()); asked < 25 || asked > 35 {
			t.Fatalf("the cut came after %d requests, not midway", asked)
		}
		wantPass(t, c.Run().Refresh, refresh.PassReport{Number: 1, Unchanged: 20})
		c.WantRequested(slices.Repeat(c.Requested()[:20], 2)...)
	})
}

func TestWatchFollowsEachPagesRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, log := crawltest.New(t, refreshed+"/"), new(strings.Builder)
		c.Add("a.example", crawltest.Site{"/": crawltest.Page("/news"), "/news": func(w http.ResponseWriter, r *http.Request) {
			crawltest.Body("text/html", simweb.HTML(time.Now().String()))(w, r)
		}})
		c.Config.Refresh.MinInterval.Duration = 10 * time.Second
		c.Run()
		ctx, stop := context.WithTimeout(t.Context(), 20*time.Minute)
		defer stop()
		c.Options.Refresh, c.Options.Log = &crawl.Refresh{Watch: true}, log
		if _, err := crawl.Run(ctx, c.Config, c.Options); err != nil {
			t.Fatal(err)
		}
		visits := map[parser.URL]int{}
		for _, v := range c.Visits() {
			visits[v.URL]++
		}
		if still, lively := visits[refreshed+"/"], visits[refreshed+"/news"]; still < 3 || lively < 4*still || lively > 120 {
			t.Errorf("%d visits to a still page and %d to a lively one", still, lively)
		}
		if strings.Count(log.String(), ": 0 new, 1 changed") < visits[refreshed+"/news"]-2 || strings.Count(log.String(), "No page is due") != 1 {
			t.Errorf("the log is:\n%s", log)
		}
		c.WantPolite()
	})
}
