package crawl_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestANewOrderAppliesToWhatIsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Add("a.test", ct.Site{
			"/": ct.Page("/1", "/2", "/3", "/4"), "/1": ct.Page("/deep"),
			"/2": ct.Page(), "/3": ct.Page(), "/4": ct.Page(), "/deep": ct.Page(),
		})
		c.Config.Scope.MaxPages = 2
		c.Run()
		c.Config.Scope.MaxPages, c.Config.Discovery.Order = 3, "depth-first"
		c.Run()
		c.Inspect(func(l *ledger.View) {
			if page, _ := l.Page("https://a.test/deep"); page.Answered == 0 {
				t.Error("the deepest queued URL did not go first")
			}
		})
		c.Config.Scope.MaxPages = 0
		if status := c.Run(); status.Pages != 6 {
			t.Errorf("it ended with %d of 6 pages", status.Pages)
		}
	})
}

func TestANestedSitemapTrapStaysShutOnRefresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		var requests atomic.Int64
		c.Web.Add("a.test", simweb.Site{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			switch stem, isSitemap := strings.CutSuffix(r.URL.Path, ".xml"); {
			case r.URL.Path == "/robots.txt":
				fmt.Fprint(w, "Sitemap: https://a.test/s1.xml")
			case isSitemap:
				fmt.Fprint(w, "<sitemapindex>")
				for child := range 3 {
					fmt.Fprintf(w, "<sitemap><loc>https://a.test%s%d.xml</loc></sitemap>", stem, child)
				}
				fmt.Fprint(w, "</sitemapindex>")
			default:
				fmt.Fprint(w, "<title>Home</title>")
			}
		})})
		c.Run()
		first := requests.Swap(0)
		c.Options.Refresh = &crawl.Refresh{All: true}
		for pass := range 3 {
			c.Run()
			if got := requests.Swap(0); first < 10 || got > first+first/5 {
				t.Fatalf("the crawl took %d requests, and pass %d took %d", first, pass+1, got)
			}
		}
	})
}
