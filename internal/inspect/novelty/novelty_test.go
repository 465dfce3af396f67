package novelty_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/inspect/novelty"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const awkward = "/a,b;c?q='<script>'&d=|"

// crawled returns a crawl of three hosts, with pages found in every way.
func crawled(t *testing.T) folder.Dir {
	dir := filepath.Join(t.TempDir(), "out")
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/", "https://slow.test/")
		c.Config.Output = dir
		c.Config.Scope.MaxHops = 3
		c.Config.Scope.Assets = true
		c.Config.Network.Timeout.Duration = time.Hour
		c.Add("a.test", ct.Site{
			"/robots.txt":  ct.Text("User-agent: CCBot\nDisallow: /shut\nSitemap: https://a.test/sitemap.xml"),
			"/sitemap.xml": ct.Body("application/xml", `<urlset><url><loc>https://a.test/listed</loc></url><url><loc>https://a.test/moved</loc></url></urlset>`),
			"/feed":        ct.Body("application/rss+xml", `<rss><channel><item><link>https://a.test/post</link></item></channel></rss>`),
			"/":            ct.Markup(`<link rel=alternate type=application/rss+xml href=/feed><img src=/logo>`, "/Old/", "/shut", "/gone", "/paper.pdf", awkward, "https://b.test/"),
			"/moved":       ct.Redirect("/target"), "/paper.pdf": ct.Body("application/pdf", "%PDF"), "/logo": ct.Body("text/html", "<p>No such image"),
			"/listed": ct.Page(), "/target": ct.Page(), "/post": ct.Page(), "/shut": ct.Page(), "/Old/": ct.Page("/far"), "/far": ct.Page(),
			"/a,b;c?q=%27%3Cscript%3E%27&d=|": ct.Page(),
		})
		c.Add("b.test", ct.Site{"/": ct.Page()})
		c.Add("slow.test", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) { // which brings /far nearer, once that is fetched
			time.Sleep(10 * time.Minute)
			ct.Page("https://a.test/far")(w, r)
		}})
		c.Run()
	})
	return folder.Dir(dir)
}

func TestNovelty(t *testing.T) {
	dir, m := crawled(t), mirrortest.New(t)
	m.PutAll(simweb.URLIndex(simweb.CrawlID, []simweb.Capture{
		{URL: "http://www.a.test/", Status: 200}, {URL: "https://a.test/old", Status: 301}, {URL: "https://a.test/old/", Status: 200},
		{URL: "https://a.test/listed", Status: 304}, {URL: "https://a.test/post", Status: 404},
		{URL: "https://b.test/elsewhere", Status: 200}, {URL: "https://slow.test/robots.txt", Status: 200},
	}, 2, 2))
	var log strings.Builder
	o := novelty.Options{Servers: release.Servers{Client: m.Client(), Mirror: m.URL}, Against: []string{simweb.CrawlID}, Out: t.TempDir(), Format: listing.CSV}
	o.Servers.Client.Progress = &log
	read := func(name string) string { return string(testkit.Must(os.ReadFile(filepath.Join(o.Out, name)))) }

	got := testkit.Must(novelty.Run(t.Context(), dir, o))
	want := novelty.Result{
		Crawl: string(dir), Files: got.Files, Sources: []novelty.Source{{Name: simweb.CrawlID, Known: 3}},
		Pages: novelty.Pages{Split: novelty.Split{New: 7, Known: 3}, Forbidden: 1, Allowed: 6},
		Hosts: novelty.Split{New: 1, Known: 2}, Other: novelty.Split{New: 1},
		ByHop: []novelty.Hop{{Hop: 0, Split: novelty.Split{New: 1, Known: 1}}, {Hop: 1, Split: novelty.Split{New: 6, Known: 2}}},
		ByFound: map[novelty.Way]novelty.Split{
			novelty.Seed: {New: 1, Known: 1}, novelty.Link: {New: 4, Known: 1}, novelty.Sitemap: {New: 1, Known: 1}, novelty.Feed: {New: 1},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(log.String(), "Looking up 11 URLs in "+simweb.CrawlID+": 2 requests, ") {
		t.Errorf("it announced:\n%s", &log)
	}
	const table = "host,host_is_new,new_pages,known_pages,new_forbidden_to_ccbot\na.test,false,5,3,1\nb.test,false,1,0,0\nslow.test,true,1,0,0\n"
	if read("pages-by-host.csv") != table {
		t.Errorf("the table by host is:\n%s", read("pages-by-host.csv"))
	}
	var reread []string
	for _, seed := range testkit.Must(seeds.Listed(config.Seeds{File: filepath.Join(o.Out, "new-pages.txt")})) {
		reread = append(reread, string(seed.URL))
	}
	if len(reread) != 7 || !slices.Equal(reread, strings.Fields(read("new-pages.txt"))) {
		t.Errorf("as seeds, the new pages are %q", reread)
	}
	if report := read("novelty.html"); !strings.Contains(report, "7 of 10 (70%) pages are new") || strings.Contains(report, "q='") {
		t.Errorf("the report is:\n%s", report)
	}

	m.Requests.Store(0)
	o.Sample = 4
	sampled := testkit.Must(novelty.Run(t.Context(), dir, o))
	if s := sampled.Sample; sampled.Pages.Total() != 4 || s.Size != 4 || s.Of != 10 || s.Low >= s.High || m.Requests.Load() != 0 {
		t.Errorf("a sample gave %+v, after %d more requests", s, m.Requests.Load())
	}

	before := read("new-pages.txt")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := novelty.Run(interrupted, dir, o); err == nil || read("new-pages.txt") != before {
		t.Errorf("an interrupted run: %v", err)
	}

	own := testkit.Must(novelty.Run(t.Context(), dir, novelty.Options{Servers: o.Servers, Against: []string{string(dir)}}))
	if own.Pages.Split != (novelty.Split{Known: 10}) || own.Hosts.New != 0 {
		t.Errorf("against itself: %+v", own)
	}
}
