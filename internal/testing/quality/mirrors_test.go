//go:build !race

package quality

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestMirrors(t *testing.T) {
	const pages = 60
	// Every host has the same paths and links, as sites made with one program do.
	site := func(prefix string, text func(n int) string) pageFunc {
		return func(r *http.Request) string {
			n, page := number(strings.TrimPrefix(r.URL.Path, prefix+"/docs/")), ""
			for _, next := range []int{2*n + 1, 2*n + 2} {
				page += link(fmt.Sprintf("%s/docs/%d.html", prefix, next%pages), "more")
			}
			return text(n) + page
		}
	}
	original := func(n int) string { return prose(fmt.Sprint("docs", n), 200) }
	build := func(c *crawltest.Crawl) {
		for host, page := range map[string]pageFunc{
			"a-original.example":  site("", original),
			"b-exact.example":     site("", original),
			"c-stamped.example":   site("/pub", func(n int) string { return original(n) + fmt.Sprint("<p>Mirrored on day ", n) }),
			"d-lookalike.example": site("", func(n int) string { return prose(fmt.Sprint("own", n), 200) }),
			"e-quoting.example": func(r *http.Request) string {
				n := number(strings.TrimPrefix(r.URL.Path, "/story-"))
				return original(n) + link(fmt.Sprint("/story-", (n+1)%pages), "more")
			},
		} {
			serve(c, host, page)
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://"+host+"/")
		}
		slices.Sort(c.Config.Seeds.URLs)
		c.Config.Politeness.IPDelay.Duration, c.Config.Network.Connections = 0, 1
	}
	simulate(t, "are found", func(t *testing.T, c *crawltest.Crawl) {
		build(c)
		c.CutPowerAfter(9 * time.Second) // with some of the evidence in
		c.Run()
		var copies []string
		c.Inspect(func(l *ledger.View) {
			for m := range l.Mirrors() {
				copies = append(copies, m.Copy)
				if m.SameLinks < pages/2 || len(m.Samples) == 0 {
					t.Errorf("thin evidence: %+v", m)
				}
			}
		})
		slices.Sort(copies)
		if !slices.Equal(slices.Compact(copies), []string{"b-exact.example", "c-stamped.example"}) {
			t.Errorf("the copies are %q", copies)
		}
	})
	simulate(t, "are demoted", func(t *testing.T, c *crawltest.Crawl) {
		build(c)
		c.Config.Scope.MaxPages = 3*pages + 30
		c.Run()
		c.Inspect(func(l *ledger.View) {
			if own, copied := l.Host("a-original.example").Pages, l.Host("b-exact.example").Pages; own < pages || copied > 20 {
				t.Errorf("the original got %d pages of a limited budget and its copy %d", own, copied)
			}
		})
	})
}
