//go:build !race

package quality

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"text/tabwriter"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func isBench() bool {
	mode := os.Getenv("SIDECRAWL_BENCH")
	return mode != "" && mode != "smoke"
}

// size chooses between what a test run and a benchmark run use.
func size(test, bench int) int {
	if isBench() {
		return bench
	}
	return test
}

// simulate runs a subtest on a virtual clock, with no limit on hops or pages.
func simulate(t *testing.T, name string, test func(t *testing.T, c *crawltest.Crawl)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			c := crawltest.New(t)
			c.Config.Scope.MaxHops = 100
			test(t, c)
		})
	})
}

// serve adds a site whose pages are what page returns. An empty page is a 404. Each URL
// has a latency of its own, so that answers never tie and a crawl's order hardly varies.
func serve(c *crawltest.Crawl, host string, page func(r *http.Request) string) {
	c.Web.Handle(host, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Duration(simweb.Random(r.Host + r.RequestURI).Int64N(int64(200 * time.Millisecond))))
		body := ""
		if r.URL.Path != "/robots.txt" {
			body = page(r)
		}
		if body == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, body)
	})
}

func prose(key string, words int) string {
	return "<p>" + simweb.Words(simweb.Random(key), words) + "</p>"
}

func link(href, text string) string {
	return `<a href="` + strings.ReplaceAll(href, "&", "&amp;") + `">` + text + "</a> "
}

// dressed puts content in a site's template of so many words.
func dressed(site string, words int, content string) string {
	return "<title>" + site + "</title>" + prose(site+" head", words/2) + content + prose(site+" foot", words/2) + link("/", "Home")
}

// sorted yields a map's entries in the order of their names.
func sorted[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, name := range slices.Sorted(maps.Keys(m)) {
			if !yield(name, m[name]) {
				return
			}
		}
	}
}

// requests counts the requests for each URL, robots.txt aside.
func requests(c *crawltest.Crawl) map[string]int {
	counts := map[string]int{}
	for _, r := range c.Web.Requests() {
		if r.Target != "/robots.txt" {
			counts[r.URL]++
		}
	}
	return counts
}

// table collects rows, and logs them aligned when the test ends.
func table(t *testing.T, header string) (add func(format string, args ...any)) {
	t.Helper()
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, header)
	t.Cleanup(func() {
		_ = w.Flush()
		t.Log("\n" + text.String())
	})
	return func(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }
}
