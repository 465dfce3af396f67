package crawllog

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func list(t *testing.T, dir folder.Dir, filter Filter) (rows []Row) {
	t.Helper()
	for row, err := range Rows(t.Context(), dir, Options{Filter: filter}) {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func short(url string) string {
	return strings.NewReplacer("https://", "", ".example", "").Replace(url)
}

// brief gives what is set in each row, by its URL.
func brief(rows []Row) map[string]string {
	briefs := map[string]string{}
	for _, r := range rows {
		words := []string{r.Failure, r.Rule, r.Via, short(string(r.FoundOn)), r.Duplicate, short(string(r.DuplicateOf)), r.OptOuts}
		if r.Hop != nil {
			words = slices.Insert(words, 0, fmt.Sprint("hop", *r.Hop))
		}
		if r.Status != nil {
			words = slices.Insert(words, 0, fmt.Sprint(*r.Status))
		}
		if r.Shell {
			words = append(words, "shell")
		}
		if r.Noindex {
			words = append(words, "noindex")
		}
		if r.Blocked {
			words = append(words, "blocked")
		}
		briefs[short(string(r.URL))] = strings.Join(strings.Fields(strings.Join(words, " ")), " ")
	}
	return briefs
}

func twoSites(t *testing.T) *crawltest.Crawl {
	t.Helper()
	story := simweb.HTML("a story")
	c := crawltest.New(t, "https://a.example/")
	c.Config.Scope.Assets = true
	c.Config.Scope.MaxHops = 3
	c.Config.Discovery.Sitemaps = false
	c.Add("a.example", crawltest.Site{
		"/robots.txt": crawltest.Text("User-agent: *\nDisallow: /private\nContent-Usage: /news/ train-ai=n"),
		"/":           crawltest.Markup("<img src=/logo.png>", "/story", "/moved", "/private", "/gone", "/app"),
		"/logo.png":   crawltest.Body("image/png", "png"),
		"/story":      crawltest.Body("text/html", story+"<a href=https://b.example/copy></a>"),
		"/moved":      crawltest.Redirect("/news/1"),
		"/news/1":     crawltest.WithHeader(crawltest.Page("https://b.example/reprint"), "X-Robots-Tag", "noai, noindex"),
		"/app":        crawltest.Body("text/html", "<div id=root></div><script>start()</script>"),
	})
	c.Add("b.example", crawltest.Site{
		"/copy":    crawltest.Body("text/html", story+"<a href=https://b.example/copy></a>"),
		"/reprint": crawltest.Body("text/html", story+"<!-- reprinted -->"),
	})
	return c
}

func TestARowForEachURL(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := twoSites(t)
		c.Run()
		testkit.Must(api.NewClient(c.Dir()).Control(t.Context(), api.Command{Action: "block", Targets: []string{"b.example/copy"}}))
		rows := list(t, c.Dir(), Filter{})
		want := map[string]string{
			"a/":         "200 hop0 seed",
			"a/logo.png": "200 embed a/",
			"a/story":    "200 hop1 anchor a/",
			"a/moved":    "302 hop1 anchor a/",
			"a/news/1":   "200 hop1 redirect a/moved noai content-usage noindex",
			"a/private":  "hop1 robots anchor a/",
			"a/gone":     "404 hop1 anchor a/",
			"a/app":      "200 hop1 anchor a/ shell",
			"b/copy":     "200 hop2 anchor a/story exact a/story blocked",
			"b/reprint":  "200 hop2 anchor a/news/1 near a/story",
		}
		if diff := cmp.Diff(want, brief(rows)); diff != "" || len(rows) != len(want) {
			t.Errorf("%d rows (-want +got):\n%s", len(rows), diff)
		}
		for _, row := range slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Status == nil }) {
			file := testkit.Must(archive.Open(c.Dir().WARC(), row.WARCFile))
			record := testkit.Must(file.RecordAt(*row.WARCOffset))
			if record.URL() != row.URL || record.Length != *row.WARCLength || !testkit.Must(record.Date()).Equal(row.Time) {
				t.Errorf("the row of %s leads to %s", row.URL, record.Header)
			}
			testkit.Must(0, file.Close())
		}
		testkit.Must(0, os.RemoveAll(c.Dir().WARC()))
		if diff := cmp.Diff(rows, list(t, c.Dir(), Filter{})); diff != "" {
			t.Errorf("without the WARC files:\n%s", diff)
		}
	})
}

func TestFilters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := twoSites(t)
		c.Run()
		all := list(t, c.Dir(), Filter{})
		for want, set := range map[string]func(*Filter) error{
			"b/copy b/reprint":         func(f *Filter) error { return f.AddHost("B.example") },
			"a/news/1":                 func(f *Filter) error { return f.AddTarget("a.example/news/") },
			"a/gone a/moved a/private": func(f *Filter) error { return f.AddStatuses("3XX, 404,kept-out,failed") },
			"a/logo.png":               func(f *Filter) error { return f.AddTypes("image/*,pdf") },
			"a/ b/copy b/reprint":      func(f *Filter) error { return f.AddHops("0,2-9") },
			"":                         func(f *Filter) error { f.Unique = true; return f.AddHost("b.example") },
			"a/":                       func(f *Filter) error { f.Since, f.Until = all[0].Time, all[1].Time; return f.AddHops("0-9") },
		} {
			var filter Filter
			testkit.Must(0, set(&filter))
			var got []string
			for _, row := range list(t, c.Dir(), filter) {
				got = append(got, short(string(row.URL)))
			}
			slices.Sort(got)
			if strings.Join(got, " ") != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
	var f Filter
	for i, err := range []error{f.AddHost("a.example/b"), f.AddStatuses("20"), f.AddStatuses("ok"), f.AddTypes("page"), f.AddHops("2-1"), f.AddHops("-1")} {
		if err == nil {
			t.Errorf("bad value %d was accepted", i)
		}
	}
}

func TestARowHasTheLeastHopAndTheLatestAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/")
		c.Config.Focus.Keywords = []string{"ferry"}
		c.Add("a.example", crawltest.Site{
			"/robots.txt": crawltest.InTurn(crawltest.Text(""), crawltest.Text("Content-Signal: /2 ai-train=no")),
			"/":           crawltest.InTurn(crawltest.Page("/1"), crawltest.Status(304, "TDM-Reservation", "1")),
			"/1":          crawltest.InTurn(crawltest.Page("/2"), crawltest.Status(410)),
			"/2":          crawltest.Markup("<h1>Ferry</h1>" + strings.Repeat("<p>The ferry is late.", 20)),
			"/shortcut":   crawltest.Page("/2"),
		})
		c.Run()
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://a.example/shortcut")
		c.Run()
		time.Sleep(48 * time.Hour)
		c.Options.Refresh = &crawl.Refresh{All: true}
		c.Run()
		want := map[string]string{"a/": "200 hop0 seed tdmrep", "a/1": "410 hop1 anchor a/", "a/2": "200 hop1 anchor a/shortcut content-signal", "a/shortcut": "200 hop0 seed"}
		if diff := cmp.Diff(want, brief(list(t, c.Dir(), Filter{}))); diff != "" {
			t.Error(diff)
		}
		if rows := list(t, c.Dir(), Filter{MinScore: 50}); len(rows) != 1 || rows[0].URL != "https://a.example/2" {
			t.Errorf("on the topic: %v", brief(rows))
		}
	})
}

func TestHopsCountFromThePresentSeeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://a.example/", "https://a.example/1")
		c.Add("a.example", crawltest.Site{"/": crawltest.Page("/1"), "/1": crawltest.Page("/2"), "/2": crawltest.Page()})
		c.Run()
		c.Config.Seeds.URLs = c.Config.Seeds.URLs[:1]
		c.Run()
		want := map[string]string{"a/": "200 hop0 seed", "a/1": "200 hop1 anchor a/", "a/2": "200 hop2 anchor a/1"}
		if diff := cmp.Diff(want, brief(list(t, c.Dir(), Filter{}))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestARunningCrawlIsListedAsAStoppedOneIs(t *testing.T) {
	c := twoSites(t)
	c.Config.Politeness.HostDelay.Duration = 0
	c.Config.Politeness.IPDelay.Duration = 0
	c.Run()
	want := list(t, c.Dir(), Filter{})

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var got []Row
	c.Options.Refresh = &crawl.Refresh{Watch: true}
	c.Options.Serve = func(ctx context.Context, engine api.Engine) error {
		go func() {
			defer stop()
			for row, err := range Rows(ctx, c.Dir(), Options{}) {
				if err != nil {
					t.Error(err)
				}
				got = append(got, row)
			}
		}()
		return api.Serve(ctx, c.Dir(), engine)
	}
	testkit.Must(crawl.Run(ctx, c.Config, c.Options))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
