package crawl_test

import (
	"testing"
	"testing/synctest"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

func TestEdgesOutsideHTMLReachTheGraph(t *testing.T) {
	const far = "https://b.test/x"
	for name, site := range map[string]ct.Site{
		"a redirect":               {"/": ct.Redirect(far)},
		"Content-Location":         {"/": ct.WithHeader(ct.Page(), "Content-Location", far)},
		"a Link header":            {"/": ct.WithHeader(ct.Text("plain"), "Link", "<"+far+">; rel=preload")},
		"a Sitemap line":           {"/": ct.Page(), "/robots.txt": ct.Text("Sitemap: " + far)},
		"a redirect of robots.txt": {"/": ct.Page(), "/robots.txt": ct.Redirect(far)},
	} {
		ct.Case(t, name, func(t *testing.T) {
			c := ct.New(t, "https://a.test/")
			c.Config.Scope.Within = "seed-hosts"
			c.Add("a.test", site)
			c.Add("b.test", ct.Site{})
			c.Run()
			if vertices, edges := c.Graph("host-vertices"), c.Graph("host-edges"); vertices != "0\ttest.a\n1\ttest.b\n" || edges != "0\t1\n" {
				t.Errorf("vertices %q, edges %q", vertices, edges)
			}
		})
	}
}

func TestSpellingsOfAHostShareItsTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := ct.New(t, "http://a.test/")
		c.Add("a.test", ct.Site{"/": ct.Page("http://A.TEST/1", "http://a.test./2", "http://a.test:80/3", "http://user@a.test/4", "http://%61.test/5")})
		c.Run()
		requests := c.Web.Requests()
		for i, r := range requests[1:] {
			if gap := r.Start.Sub(requests[i].End); gap < c.Config.Politeness.HostDelay.Duration {
				t.Errorf("%s came %s after %s", r.URL, gap, requests[i].URL)
			}
		}
		if len(c.Requested()) != 6 {
			t.Errorf("requested %v", c.Requested())
		}
	})
}
