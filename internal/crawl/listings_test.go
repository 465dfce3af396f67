package crawl_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const listed = "http://a.example"

// sitemapXML lists targets in a urlset or a sitemapindex.
func sitemapXML(root, targets string) string {
	element, text := map[string]string{"urlset": "url", "sitemapindex": "sitemap"}[root], ""
	for _, u := range crawltest.URLs(listed, targets) {
		text += fmt.Sprintf("<%s><loc>%s</loc></%[1]s>", element, u)
	}
	return fmt.Sprintf(`<?xml version="1.0"?><%s xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">%s</%[1]s>`, root, text)
}

func servesXML(text string) http.HandlerFunc { return crawltest.Body("application/xml", text) }

func announcing(target string) http.HandlerFunc { return crawltest.Text("Sitemap: " + listed + target) }

func gzipText(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a buffer does not fail
	_ = w.Close()
	return packed.String()
}

func TestSitemapsAreReadByTheirBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maps = " /bad.xml /missing.xml /map.xml.gz /list.xml /cdata.txt"
		c := crawltest.New(t, listed+"/")
		c.Add("a.example", crawltest.Site{
			"/robots.txt": crawltest.Text("User-agent: *\nDisallow: /closed\nSitemap: /index"),
			"/":           crawltest.Page(),
			"/index":      servesXML(sitemapXML("sitemapindex", "/index"+maps)),
			"/bad.xml":    servesXML("\x1f\x8b\x08 <<loc"),
			"/map.xml.gz": crawltest.WithHeader(servesXML(gzipText(sitemapXML("urlset", "/1 /closed"))), "Content-Encoding", "gzip"),
			"/list.xml":   crawltest.Body("application/octet-stream", gzipText(listed+"/2\r\n"+listed+"/3")),
			"/cdata.txt":  crawltest.Text("<urlset><url><loc><![CDATA[" + listed + "/4?a&b]]></loc></url></urlset>"),
		})
		if status := c.Run(); status.Pages != 5 {
			t.Errorf("%d pages, want 5: a sitemap is none", status.Pages)
		}
		c.WantRequested(crawltest.URLs(listed, "/ /index /1 /2 /3 /4?a&b"+maps)...)
		c.WantPolite()
	})
}

func TestListedURLsAreOneHopFromWhatAnnouncedThem(t *testing.T) {
	for _, test := range []struct {
		hops            int
		sitemaps, feeds bool
		want            string
	}{
		{0, true, true, "/"},
		{1, true, true, "/ /blog /index /map /mapped /rss /story"},
		{2, true, true, "/ /blog /index /map /mapped /rss /story /atom /post /deeper"},
		{2, false, true, "/ /blog /rss /story /atom /post"},
		{2, true, false, "/ /blog /index /map /mapped /deeper"},
	} {
		crawltest.Case(t, fmt.Sprint(test.hops, test.sitemaps, test.feeds), func(t *testing.T) {
			c := crawltest.New(t, listed+"/")
			c.Config.Scope.MaxHops, c.Config.Discovery.Sitemaps, c.Config.Discovery.Feeds = test.hops, test.sitemaps, test.feeds
			c.Add("a.example", crawltest.Site{
				"/robots.txt": announcing("/index"),
				"/index":      servesXML(sitemapXML("sitemapindex", "/map")),
				"/map":        servesXML(sitemapXML("urlset", "/mapped")),
				"/mapped":     crawltest.Page("/deeper"),
				"/":           crawltest.Markup(`<link rel=alternate type="application/rss+xml" href=/rss>`, "/blog"),
				"/rss":        crawltest.Body("text/html", "<rss><channel><item><link>"+listed+"/story</link></item></channel></rss>"),
				"/blog":       crawltest.Markup(`<link rel=alternate type="application/atom+xml" href=/atom>`),
				"/atom":       servesXML(`<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/post"/></entry></feed>`),
			})
			c.Run()
			c.WantRequested(crawltest.URLs(listed, test.want)...)
		})
	}
}

func TestASitemapCrawlResumes(t *testing.T) {
	for _, cut := range []time.Duration{5 * time.Second, 9 * time.Second, 19 * time.Second} {
		crawltest.Case(t, cut.String(), func(t *testing.T) {
			c := crawltest.New(t, listed+"/")
			site, want := crawltest.Site{"/robots.txt": announcing("/index"), "/index": servesXML(sitemapXML("sitemapindex", "/a /b /c"))}, "/ /index"
			for _, name := range strings.Fields("/a /b /c") {
				pages := fmt.Sprintf("%s1 %[1]s2 %[1]s3", name)
				site[name], want = servesXML(sitemapXML("urlset", pages)), want+" "+name+" "+pages
			}
			c.Add("a.example", site) // whose home page is missing, and stands for its sitemaps all the same
			c.CutPowerAfter(cut)
			if asked := len(c.Requested()); asked == 0 || asked > 10 {
				t.Fatalf("the cut came after %d requests, not midway", asked)
			}
			c.Run()
			c.WantRequested(crawltest.URLs(listed, want)...)
		})
	}
}

func TestSitemapsThatNestForEverEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, listed+"/")
		c.Web.Handle("a.example", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				announcing("/map")(w, r)
			} else {
				servesXML(sitemapXML("sitemapindex", r.URL.Path+"a "+r.URL.Path+"b "+r.URL.Path+"c"))(w, r)
			}
		})
		c.Config.Scope.MaxDuration.Duration = 10 * time.Minute
		if status := c.Run(); len(c.Requested()) > 200 {
			t.Errorf("%d requests, ending as %s", len(c.Requested()), status.State)
		}
	})
}

func TestListingsSayWhatHasChanged(t *testing.T) {
	for name, format := range map[string][3]string{
		"sitemap": {"<urlset>%s</urlset>", "<url><loc>%s</loc><lastmod>%s</lastmod></url>", time.RFC3339},
		"rss":     {"<rss><channel>%s</channel></rss>", "<item><link>%s</link><pubDate>%s</pubDate></item>", time.RFC1123Z},
		"atom":    {"<feed>%s</feed>", `<entry><link href="%s"/><updated>%s</updated></entry>`, time.RFC3339},
	} {
		crawltest.Case(t, name, func(t *testing.T) {
			c, past := crawltest.New(t, listed+"/"), time.Now().AddDate(-1, 0, 0)
			entry := func(target string, at time.Time) string {
				return fmt.Sprintf(format[1], listed+target, at.Format(format[2]))
			}
			listing := func(entries string) http.HandlerFunc { return servesXML(fmt.Sprintf(format[0], entries)) }
			// These pages claim a great age, so that only a hint makes them due.
			aged := func(page http.HandlerFunc) http.HandlerFunc {
				return crawltest.WithHeader(page, "Last-Modified", past.UTC().Format(http.TimeFormat))
			}
			c.Add("a.example", crawltest.Site{
				"/robots.txt": announcing("/list"), "/": aged(crawltest.Page()), "/still": aged(crawltest.Page()), "/future": aged(crawltest.Page()),
				"/edited": aged(crawltest.InTurn(crawltest.Page(), crawltest.Markup("<p>Corrected"))),
				"/list": crawltest.InTurn(
					listing(entry("/still", past)+entry("/edited", past)+entry("/future", past)),
					listing(entry("/still", past)+entry("/edited", time.Now().Add(time.Hour))+entry("/future", past.AddDate(30, 0, 0))+entry("/added", past))),
			})
			c.Run()
			time.Sleep(24 * time.Hour)
			c.Options.Refresh = &crawl.Refresh{}
			wantPass(t, c.Run().Refresh, refresh.PassReport{Number: 1, New: 1, Changed: 1})
			c.WantRequested(crawltest.URLs(listed, "/ /list /still /edited /future /list /edited /added")...)
		})
	}
}
