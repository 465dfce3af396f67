//go:build linux

package limits

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

const home = "http://a.test/"

// endless sends head, and then piece with a rising number in it, until the client leaves.
func endless(mediaType, head, piece string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, err := io.WriteString(w, head)
		for n := 0; err == nil; n++ {
			_, err = fmt.Fprintf(w, piece, n)
		}
	}
}

func trickle(w http.ResponseWriter, r *http.Request) {
	for ; r.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
		fmt.Fprint(w, "<p>more")
		_ = http.NewResponseController(w).Flush()
	}
}

// chain returns a site on which each of /0, /1, ... leads to the next.
func chain(step func(next string) http.HandlerFunc) crawltest.Site {
	site := crawltest.Site{}
	for n := range 1000 {
		site[fmt.Sprint("/", n)] = step(fmt.Sprint(home, n+1))
	}
	return site
}

func with(site crawltest.Site, target string, handler http.HandlerFunc) crawltest.Site {
	site[target] = handler
	return site
}

func BenchmarkLimitsOnResponses(b *testing.B) {
	p, size := newProgram(b), bench.Pick(60, 1024, 1024)
	gzipped := func(mediaType, head, filler string) http.HandlerFunc {
		return crawltest.WithHeader(crawltest.Body(mediaType, string(bomb(head, filler, size))), "Content-Encoding", "gzip")
	}
	announcing := func(site crawltest.Site) crawltest.Site {
		return with(with(site, "/", crawltest.Page()), "/robots.txt", crawltest.Text("Sitemap: "+home+"0"))
	}
	index := func(next string) http.HandlerFunc {
		return crawltest.Body("text/xml", "<sitemapindex><sitemap><loc>"+next+"</loc></sitemap></sitemapindex>")
	}
	long := func(n int) string { return home + strings.Repeat("a", n) }
	type site = crawltest.Site
	for _, c := range []struct {
		name      string
		site      site
		ask, want string // why's answer about a URL
	}{
		{"a body without end", site{"/": endless("text/html", "", "<p>paragraph %d")}, home, "cut short"},
		{"a body that trickles", site{"/": trickle}, home, "cut short"},
		{"a page that unpacks to 1 GiB", site{"/": gzipped("text/html", "", "<p>lorem ipsum ")}, home, "decompresses to more"},
		{"a header of 64 MiB", site{"/": simweb.Raw("HTTP/1.1 200 OK\r\n" + strings.Repeat("A: b\r\n", 64<<20/6))}, home, "larger than 256 KiB"},
		{"links without end", site{"/": endless("text/html", "", "<a href=/out/%d>")}, home, "50,000"},
		{"a link of 4 KB", site{"/": crawltest.Page(long(4000))}, long(4000), "url-length"},
		{"a link of 5 MB", site{"/": crawltest.Page(long(5e6))}, long(9000), "more than 8192 bytes"},
		{"redirects without end", with(chain(crawltest.Redirect), "/", crawltest.Redirect(home+"1")), home + "11", "more than 10"},
		{"a sitemap without end", announcing(site{"/0": endless("text/xml", "<urlset>", "<url><loc>"+home+"out/%d</loc></url>")}), home + "0", "50,000"},
		{"a sitemap that unpacks to 1 GiB", announcing(site{"/0": gzipped("text/xml", "<urlset>", " ")}), home + "0", "decompresses to more"},
		{"sitemaps nested without end", announcing(chain(index)), home + "11", "more than 10"},
		{"a robots.txt without end", site{"/robots.txt": endless("text/plain", "User-agent: *\nDisallow: /$\n", "Disallow: /*/%d/*\n")}, home, "forbidden by line 2"},
		{"a robots.txt that unpacks to 1 GiB", site{"/robots.txt": gzipped("text/plain", "User-agent: *\nDisallow: /\n", "# more\n")}, home, "forbidden by line 2"},
	} {
		crawl := newCrawl(b, home)
		if strings.Contains(c.name, "trickles") {
			crawl.Config.Network.Timeout.Duration = time.Second
		}
		crawl.Add("a.test", c.site)
		_, cost := p.run("crawl", crawl.WriteConfig())
		said, _ := p.run("why", crawl.Config.Output, c.ask)
		p.report(c.name, said, c.want, cost)
	}
}

func newCrawl(b *testing.B, seeds ...string) *crawltest.Crawl {
	crawl := crawltest.New(b, seeds...)
	c := &crawl.Config
	c.Politeness, c.Scope.Exclude, c.Network.Retries = config.Politeness{MaxWait: c.Politeness.MaxWait}, []string{"/out/"}, 0
	crawl.Listen()
	return crawl
}
