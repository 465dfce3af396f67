package crawl_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestOnlyTheListedTypesAreKept(t *testing.T) {
	for _, assets := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			large := strings.Repeat("x", 100_000)
			c := crawltest.New(t, "https://a.example/", "https://a.example/seed.png")
			c.Config.Scope.Types = []string{"HTML", ".pdf"}
			c.Config.Scope.Assets = assets
			c.Config.Discovery.Sitemaps = false
			c.Add("a.example", crawltest.Site{
				"/robots.txt": crawltest.Text("User-agent: *\nAllow: /"),
				"/":           crawltest.Markup("<img src=logo.png>", "a.pdf", "b.PDF", "photo.jpg", "photo?1", "get?1", "moved", "notes.txt"),
				"/seed.png":   crawltest.Body("image/png", large),
				"/a.pdf":      crawltest.Body("application/pdf", large),
				"/b.PDF":      crawltest.Body("application/octet-stream", large+"b"),
				"/photo?1":    crawltest.Body("image/jpeg", large),
				"/get?1":      crawltest.Body("application/x-pdf", large+"c"),
				"/moved":      crawltest.WithHeader(crawltest.Redirect("/page"), "Content-Type", "text/plain"),
				"/page":       crawltest.Body("application/xhtml+xml", large+"d"),
			})
			c.Run()
			got := map[string]string{}
			for _, v := range c.Visits() {
				got[v.URL.Target()] += fmt.Sprintf("%d kB%s", v.Bytes/10_000*10, v.Truncated)
			}
			want := map[string]string{
				"/robots.txt": "0 kB", "/": "0 kB", "/moved": "0 kB", "/photo?1": "0 kBunspecified",
				"/seed.png": "100 kB", "/a.pdf": "100 kB", "/b.PDF": "100 kB", "/get?1": "100 kB", "/page": "100 kB",
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("with assets %v:\n%s", assets, diff)
			}
			if v := testkit.Must(crawl.Verify(c.Dir())); v.Faults > 0 {
				t.Errorf("verify: %+v", v)
			}
		})
	}
}

func TestTheReportCountsScriptShellsByHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shell := crawltest.Body("text/html", `<div id="app"></div><script src="/main.js"></script>`)
		c := crawltest.New(t, "https://a.example/", "https://b.example/")
		c.Add("a.example", crawltest.Site{"/": crawltest.Page("/1", "/2"), "/1": shell, "/2": shell})
		c.Add("b.example", crawltest.Site{"/": crawltest.Markup("<script>count()</script>")})
		c.Run()
		_, section, _ := strings.Cut(string(testkit.Must(os.ReadFile(c.Dir().Report()))), `id="shells"`)
		section, _, _ = strings.Cut(section, "</section>")
		if !strings.Contains(section, "<td>a.example<td>2<td>3</tr>") || strings.Contains(section, "b.example") {
			t.Errorf("the section is %s", section)
		}
	})
}
