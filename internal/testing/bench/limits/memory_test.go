//go:build linux

package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// BenchmarkMemory has many hosts send the most that they may, all at once. It fails if a crawl
// takes a gigabyte. Its cap is so far above that as not to hurry the garbage collector.
func BenchmarkMemory(b *testing.B) {
	page := strings.Repeat(simweb.HTML("large"), 11<<20/len(simweb.HTML("large")))
	rules := []byte("User-agent: *\n")
	for n := 0; len(rules) < 500e3; n++ {
		rules = fmt.Appendf(rules, "Disallow: /private/%d/\n", n)
	}
	packed := crawltest.WithHeader(crawltest.Body("text/html", string(bomb("", "<p>lorem ipsum ", bench.Pick(3, 45, 45)))), "Content-Encoding", "gzip")
	const finished = `"finished"`
	for _, c := range []struct {
		name  string
		hosts int
		site  http.Handler
		want  string // in the summary
	}{
		{"large-bodies", bench.Pick(2, 300, 300), crawltest.Site{"/": crawltest.Body("text/html", page)}, finished},
		{"bodies-that-unpack", bench.Pick(2, 30, 300), crawltest.Site{"/": packed}, finished},
		{"large-robots", bench.Pick(2, 2000, 2000), crawltest.Site{"/": crawltest.Page("/private/7/", "/private/19000/"), "/robots.txt": crawltest.Text(string(rules))}, `"robots": `},
		{"full-sitemaps", bench.Pick(2, 100, 100), http.HandlerFunc(withFullSitemap), `"parked"`},
		{"many-hosts", bench.Pick(2, 20_000, 200_000), crawltest.Site{"/": crawltest.Page()}, finished},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := newProgram(b)
			p.mebibytes, p.seconds = 16<<10, 600
			crawl := newCrawl(b)
			crawl.Web.Quiet()
			crawl.Config.Network.Timeout.Duration = 15 * time.Minute // the servers share the processors, and have gigabytes to send
			var seeds []byte
			for n := range c.hosts {
				host := fmt.Sprintf("host%d.test", n)
				crawl.Web.Add(host, simweb.Site{Handler: c.site})
				seeds = fmt.Appendf(seeds, "http://%s/\n", host)
			}
			crawl.Config.Seeds.File = p.write(b.TempDir(), "seeds.txt", seeds)
			said, cost := p.run("crawl", crawl.WriteConfig(), "--json")
			p.report(fmt.Sprint(c.hosts, " hosts"), said, c.want, cost)
			if !strings.Contains(said, fmt.Sprintf(`"pages": %d,`, c.hosts)) {
				b.Errorf("each host should have given one page:\n%.1500s", said)
			}
			b.ReportMetric(float64(cost.PeakMemory)/1e6, "MB")
			if cost.PeakMemory > 1e9 {
				b.Errorf("it took %d MB", cost.PeakMemory/1e6)
			}
		})
	}
}

// withFullSitemap parks its host at the first listed page, which ends the crawl with the rest queued.
func withFullSitemap(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/":
		crawltest.Page()(w, r)
	case "/robots.txt":
		fmt.Fprintf(w, "Sitemap: http://%s/sitemap.xml\n", r.Host)
	case "/sitemap.xml":
		sitemap := []byte("<urlset>")
		for n := range bench.Pick(100, 50_000, 50_000) {
			sitemap = fmt.Appendf(sitemap, "<url><loc>http://%s/news/what-happened-on-day-%d</loc><lastmod>2024-05-01</lastmod></url>\n", r.Host, n)
		}
		w.Header().Set("Content-Type", "application/xml")
		_, _ = w.Write(append(sitemap, "</urlset>"...)) // a client that left shows in its summary
	default:
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
