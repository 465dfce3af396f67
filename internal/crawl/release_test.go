package crawl_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	releasedOrigin = "https://a.test"
	// releasedPages are those that the first release fetched, at max_hops = 1.
	releasedPages = "/ /1 /moved /copy /copy-too /offer?utm_campaign=a /offer?utm_campaign=b /agenda?session=budget-committee-hearing"
)

// releasedCrawl is the crawl in testdata/first-release, which that release's own binary made
// with crawl and then refresh --all. The folder depends on it, so it must not change.
func releasedCrawl(t *testing.T) *ct.Crawl {
	c := ct.New(t, releasedOrigin+"/")
	c.Config.Scope.MaxHops = 1
	links := []string{"/1", "/moved", "/closed", "/copy", "/copy-too", "/offer?utm_campaign=a", "/offer?utm_campaign=b",
		"/agenda?session=budget-committee-hearing", "/agenda?session=transport-working-group"}
	tagged := func(page http.HandlerFunc) http.HandlerFunc { return validated("ETag", `"1"`, "If-None-Match", page) }
	site := ct.Site{}
	for _, link := range links {
		site[link] = tagged(ct.Page())
	}
	site["/robots.txt"] = ct.Text(closedRobots)
	site["/"] = tagged(ct.Page(links...))
	site["/1"] = tagged(ct.Page("/2"))
	site["/2"] = tagged(ct.Page(links...))
	site["/moved"] = ct.Redirect("/1")
	site["/copy"] = ct.Text("the same at two URLs")
	site["/copy-too"] = site["/copy"]
	c.Add("a.test", site)
	return c
}

// openReleased copies the folder, and moves the virtual clock past its last entry.
func openReleased(t *testing.T) *ct.Crawl {
	c := releasedCrawl(t)
	testkit.Must(0, os.CopyFS(c.Config.Output, os.DirFS(filepath.Join(testkit.Root(t), "testdata", "first-release"))))
	time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)))
	return c
}

func formatOf(c *ct.Crawl) string { return c.Files("state/format")["state/format"] }

func TestFolderOfTheFirstRelease(t *testing.T) {
	ct.Case(t, "is read as it is", func(t *testing.T) {
		c := openReleased(t)
		result := testkit.Must(crawl.Verify(c.Dir()))
		page := testkit.Must(archive.Load(c.Dir(), releasedOrigin+"/1", time.Time{}))
		if result.Faults > 0 || result.Hidden != 5 || page.Status != http.StatusNotModified || len(page.Payload) == 0 || formatOf(c) != "1\n" {
			t.Errorf("verify says %+v, the page is %+v, and the format %q", result, page, formatOf(c))
		}
	})
	ct.Case(t, "replays once repaired", func(t *testing.T) {
		c := openReleased(t)
		if status, _ := replay(t, c, releasedOrigin+"/1"); status != http.StatusNotModified {
			t.Fatalf("there is nothing to repair: it replays with %d", status)
		}
		repair(t, c)
		wantReplays(t, c, ct.URLs(releasedOrigin, "/ /1 /copy-too")...)
		if result := testkit.Must(crawl.Verify(c.Dir())); result.Faults+result.Hidden > 0 || formatOf(c) != fmt.Sprintln(folder.Format) {
			t.Errorf("verify says %+v of format %q", result, formatOf(c))
		}
	})
	for name, prepare := range map[string]func(*testing.T, *ct.Crawl){
		"resumes and refreshes": func(*testing.T, *ct.Crawl) {},
		"does so from its journal alone": func(t *testing.T, c *ct.Crawl) {
			testkit.Must(0, os.Truncate(c.Dir().State("state.db"), 100))
			repair(t, c)
		},
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := openReleased(t)
			prepare(t, c)
			c.Config.Scope.MaxHops = 5
			if status := c.Run(); status.State != api.Finished || status.Pages != 9 {
				t.Errorf("%s with %d pages", status.State, status.Pages)
			}
			c.WantRequested(releasedOrigin + "/2") // whose links are all known, under the keys that they had

			c.Options.Refresh = &crawl.Refresh{All: true}
			if pass := c.Run().Refresh; pass.Number != 2 || pass.Unchanged != 9 {
				t.Errorf("the pass gave %+v", pass)
			}
			c.WantRequested(ct.URLs(releasedOrigin, releasedPages+" /2 /2")...)
			wantReplays(t, c, ct.URLs(releasedOrigin, "/ /1 /2 /copy-too")...)
			c.WantSound()
		})
	}
}
