package crawl_test

import (
	"compress/gzip"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// The three sitemaps are also not what their names say, and a fourth is broken.
func TestASitemapCrawlResumesAtAnyPoint(t *testing.T) {
	for cut := 3 * time.Second; cut < 28*time.Second; cut += 4 * time.Second {
		ct.Case(t, fmt.Sprint("after ", cut), func(t *testing.T) {
			const maps, pages = "/map.xml.gz /broken.xml /list.xml /cdata.txt", "/1 /2 /3 /4 /5 /6"
			wrap := func(outer, inner string, urls ...string) string {
				return fmt.Sprintf("<%s><%s><loc>%s</loc></%[2]s></%[1]s>", outer, inner, strings.Join(urls, "</loc></"+inner+"><"+inner+"><loc>"))
			}
			c := ct.New(t, "https://a.test/")
			c.Add("a.test", ct.Site{
				"/robots.txt": ct.Text("Sitemap: https://a.test/index.xml"), "/": ct.Page(),
				"/index.xml":  ct.Body("text/xml", wrap("sitemapindex", "sitemap", ct.URLs("https://a.test", maps)...)),
				"/map.xml.gz": ct.WithHeader(ct.Body("application/gzip", squeezed(t, gzip.NewWriter, wrap("urlset", "url", "https://a.test/1", "https://a.test/2"))), "Content-Encoding", "gzip"),
				"/broken.xml": ct.Body("text/xml", "\x1f\x8b\x08damaged"),
				"/list.xml":   ct.Body("application/octet-stream", squeezed(t, gzip.NewWriter, "https://a.test/3\r\nhttps://a.test/4\r\n")),
				"/cdata.txt":  ct.Text(wrap("urlset", "url", "<![CDATA[https://a.test/5]]>", " https://a.test/6 ")),
			})
			c.CutPowerAfter(cut)
			if status := c.Run(); status.State != api.Finished {
				t.Errorf("%s with %d queued", status.State, status.Queued)
			}
			c.WantRequested(ct.URLs("https://a.test", "/ /index.xml "+maps+" "+pages)...)
			c.WantPolite()
		})
	}
}

func TestACrawlGoesOnWithoutItsSealedFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "https://a.test/")
		c.Config.Scope.MaxHops = 0
		c.Add("a.test", ct.Site{"/": ct.Page("https://b.test/")})
		c.Add("b.test", ct.Site{"/": ct.Page("https://c.test/")})
		c.Run()
		if err := os.RemoveAll(c.Dir().WARC()); err != nil {
			t.Fatal(err)
		}
		c.Config.Scope.MaxHops = 1
		c.Run()
		c.WantRequested("https://a.test/", "https://b.test/")
		if edges := c.Graph("host-edges"); edges != "0\t1\n1\t2\n" {
			t.Errorf("edges %q", edges)
		}
		if result, err := crawl.Verify(c.Dir()); err != nil || result.Faults != 1 || !strings.HasSuffix(result.Problems[0], "is missing") {
			t.Errorf("verify: %+v, %v", result, err)
		}
	})
}

func TestARobotsOutageIsWaitedForUpToMaxWait(t *testing.T) {
	for _, code := range []int{429, 503} {
		ct.Case(t, fmt.Sprint(code), func(t *testing.T) {
			c := ct.New(t, "https://a.test/", "https://b.test/")
			c.Add("a.test", ct.Site{"/robots.txt": ct.Status(code), "/": ct.Page()})
			c.Add("b.test", ct.Site{"/": ct.Page()})
			if status := c.Run(); status.State != api.Parked || status.Queued != 1 {
				t.Errorf("%s with %d queued", status.State, status.Queued)
			}
			c.Config.Politeness.MaxWait.Duration = 40 * time.Minute
			if status := c.Run(); status.State != api.Parked || status.OwedBy[fmt.Sprint(code)] != 1 {
				t.Errorf("%s, owed %v", status.State, status.OwedBy)
			}
			c.WantRequested("https://b.test/")
			tries, gaps := 1+c.Config.Network.Retries, c.Gaps("a.test")
			if len(gaps) != tries+2 || gaps[tries].Round(time.Minute) != 15*time.Minute || !slices.IsSorted(gaps) {
				t.Errorf("gaps %v, want one round of tries, one for the new run, and one after each rest", gaps)
			}
		})
	}
}
