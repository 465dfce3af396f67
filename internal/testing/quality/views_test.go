//go:build !race

package quality

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const wikiPages = 60

// serveWiki adds a site whose pages each have a history, and a link to the one before without
// its slash. The histories from firstReal on are pages in their own right.
func serveWiki(c *crawltest.Crawl, firstReal int) {
	c.Config.Seeds.URLs = []string{"http://site.example/page/0/"}
	c.Web.Handle("site.example", func(w http.ResponseWriter, r *http.Request) {
		id, isPage := strings.CutPrefix(r.URL.Path, "/page/")
		n := number(id)
		page := prose(r.RequestURI, 40)
		switch {
		case !isPage:
			http.NotFound(w, r)
			return
		case !strings.HasSuffix(id, "/"):
			http.Redirect(w, r, r.URL.Path+"/", http.StatusMovedPermanently)
			return
		case r.URL.RawQuery == "":
			page += link(fmt.Sprintf("/page/%d/", min(n+1, wikiPages-1)), "Next") + link(fmt.Sprint("/page/", n), "Permalink") + link("?do=history", "History")
		case n < firstReal:
			w.Header().Set("X-Robots-Tag", "noindex")
		}
		_, _ = io.WriteString(w, "<html>"+page)
	})
}

// checkKeptBack holds the counts of what is kept back against the URLs that were never requested.
func checkKeptBack(t *testing.T, c *crawltest.Crawl, status api.Status) (missing int64) {
	t.Helper()
	missing = int64(3*wikiPages - len(requests(c)))
	var kept, traps int64
	c.Inspect(func(l *ledger.View) {
		for trap := range l.Traps() {
			kept += trap.URLs
			traps += min(trap.URLs, 1)
		}
	})
	if status.Skipped["trap"] != missing || kept != missing || status.Traps != traps {
		t.Errorf("%d URLs are missing; status counts %d in %d traps, and %d traps count %d", missing, status.Skipped["trap"], status.Traps, traps, kept)
	}
	return missing
}

func TestViewsAreKeptBackAndExplained(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		serveWiki(c, wikiPages)
		c.CutPowerAfter(2 * time.Minute)
		if missing := checkKeptBack(t, c, c.Run()); missing < 100 {
			t.Errorf("only %d of 120 views were kept back", missing)
		}
		for target, want := range map[string]string{
			"/page/58/?do=history": "view: site.example /page/*/?do=history; its pages were 7 noindex, and none with content",
			"/page/58":             "rewrite: site.example add-slash; its pages were 7 redirected, and none with content",
		} {
			why := testkit.Must(api.NewClient(c.Dir()).Why(t.Context(), "http://site.example"+target))
			if why.Fate != api.KeptOut || why.Refusal.Detail != want || !why.Pattern.Closed {
				t.Errorf("%s: %s %+v", target, why.Summary, why.Pattern)
			}
		}
		c.Config.Traps.Learn = false
		if missing := checkKeptBack(t, c, c.Run()); missing != 0 {
			t.Errorf("%d URLs are missing with learning off", missing)
		}
	})
}

func TestViewsComeBackWhenASampleIsContent(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		serveWiki(c, 12)
		checkKeptBack(t, c, c.Run())
		asked := requests(c)
		for n := 12; n < wikiPages; n++ {
			if u := fmt.Sprintf("http://site.example/page/%d/?do=history", n); asked[u] != 1 {
				t.Errorf("%s was requested %d times", u, asked[u])
			}
		}
	})
}
