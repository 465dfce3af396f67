package crawl_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestTDMRepIsReadBeforeAnOriginsPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rules := crawltest.Body("application/json", `[{"location": "/news/", "tdm-reservation": 1}]`)
		c := crawltest.New(t)
		c.Config.Discovery.TDMRep = true
		c.Config.Discovery.Sitemaps = false
		c.Config.Network.Retries = 1
		for host, site := range map[string]crawltest.Site{
			"lifts":  {parser.TDMRepPath: crawltest.InTurn(rules, crawltest.Status(404))},
			"breaks": {parser.TDMRepPath: crawltest.InTurn(crawltest.Status(503), rules, crawltest.Status(500))},
			"moved":  {parser.TDMRepPath: crawltest.Redirect("/tdm.json"), "/tdm.json": rules},
			"home":   {parser.TDMRepPath: crawltest.Redirect("/")},
			"closed": {parser.TDMRepPath: rules, "/robots.txt": crawltest.Text("User-agent: *\nDisallow: /.well-known/")},
		} {
			site["/news/1"] = crawltest.Page("/news/free")
			site["/news/free"] = crawltest.Markup(`<meta name="tdm-reservation" content="0">`)
			c.Add(host+".example", site)
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://"+host+".example/news/1")
		}
		reserved := func() map[parser.URL]string {
			all := map[parser.URL]string{}
			for row, err := range crawllog.Rows(t.Context(), c.Dir(), crawllog.Options{}) {
				if testkit.Must(row, err).OptOuts != "" {
					all[row.URL] = row.OptOuts
				}
			}
			return all
		}

		if status := c.Run(); status.Pages != 10 {
			t.Errorf("%d pages", status.Pages)
		}
		asked := map[string]string{}
		for _, v := range c.Visits() {
			asked[strings.TrimSuffix(v.URL.Host(), ".example")] += strings.TrimPrefix(v.URL.Path(), "/.well-known")
		}
		const first, pages = "/robots.txt/tdmrep.json", "/news/1/news/free"
		wantAsked := map[string]string{"lifts": first + pages, "breaks": first + "/tdmrep.json" + pages, "moved": first + "/tdm.json" + pages, "home": first + pages, "closed": "/robots.txt" + pages}
		if diff := cmp.Diff(wantAsked, asked); diff != "" {
			t.Error(diff)
		}
		want := map[parser.URL]string{"https://lifts.example/news/1": "tdmrep", "https://breaks.example/news/1": "tdmrep", "https://moved.example/news/1": "tdmrep"}
		if diff := cmp.Diff(want, reserved()); diff != "" {
			t.Error(diff)
		}

		time.Sleep(48 * time.Hour)
		c.Options.Refresh = &crawl.Refresh{All: true}
		c.Run()
		delete(want, "https://lifts.example/news/1")
		if diff := cmp.Diff(want, reserved()); diff != "" {
			t.Errorf("after a refresh:\n%s", diff)
		}
		if report := testkit.Must(audit.Run(t.Context(), c.Dir(), audit.Query{}, nil)); report.BreachCount > 0 || report.Purposes["tdmrep"] == 0 {
			t.Errorf("the audit: %+v", report)
		}
	})
}
