//go:build !race

package quality

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/estimate"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// fromTheTop sets a crawl to what init writes, on a real-shaped web.
func fromTheTop(t *testing.T, c *crawltest.Crawl, spec simweb.RealSpec) {
	dir := t.TempDir()
	ranks, written := filepath.Join(dir, "host-ranks.txt.gz"), filepath.Join(dir, "crawl.toml")
	for path, content := range map[string][]byte{ranks: c.Web.GenerateReal(spec).RankTable(), written: []byte(config.Template())} {
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	template := testkit.Must(config.Load(written))
	c.Config.Seeds = template.Seeds
	c.Config.Scope = template.Scope
	c.Config.Seeds.CommonCrawl.Release = ranks
}

// runAgainstEstimate returns a crawl's status, its row of a table, and whether it lasted as long as check said.
func runAgainstEstimate(c *crawltest.Crawl, sites ...estimate.Site) (s api.Status, row string, isInRange bool) {
	e := testkit.Must(crawl.Prepare(c.Config)).Estimate(sites...)
	s = c.Run()
	low, high := float64(e.Shortest), float64(e.Longest)
	row = fmt.Sprintf("%s\t%d\t%d\t%.2f\t%s\t%s to %s", s.State, s.Pages, s.Hosts, float64(s.Requests)/float64(s.Pages), api.Span(s.ElapsedSeconds), api.Span(low), api.Span(high))
	return s, row, low <= s.ElapsedSeconds && s.ElapsedSeconds <= high
}

const estimateHeader = "ends as\tpages\thosts\trequests a page\ttook\tcheck said"

func TestTheFirstRunIsShort(t *testing.T) {
	add := table(t, estimateHeader+"\thost edges\tWARC bytes")
	simulate(t, "init", func(t *testing.T, c *crawltest.Crawl) {
		fromTheTop(t, c, simweb.RealSpec{Seed: 2, Hosts: 30_000, Light: !isBench()})
		if !isBench() {
			c.Config.Seeds.CommonCrawl.Top /= 50
			c.Config.Scope.MaxPages /= 50
		}
		s, row, isInRange := runAgainstEstimate(c)
		edges := int64(strings.Count(c.Graph("host-edges"), "\n"))
		if !isInRange || s.State != "max_pages" || s.ElapsedSeconds > 15*60 || s.Requests > 3*s.Pages || edges < 2*s.Pages {
			t.Errorf("%s, with %d edges between hosts", row, edges)
		}
		add("%s\t%d\t%d", row, edges, s.Archived)
	})
}

// The model was tuned on the web of seed 0. No config tells whether one of a few dozen hosts
// will never answer, which adds a quarter of an hour, so one crawl in ten may fall outside.
func TestCheckHoldsTheTrueDuration(t *testing.T) {
	var crawls, misses int
	add := table(t, "crawl\t"+estimateHeader)
	for i, test := range []struct {
		name      string
		skip, top int
		scope     config.Scope
		more      func(c *config.Config)
	}{
		{name: "20 pages from the top 3,000", top: 3000, scope: config.Scope{MaxHops: 2, MaxPages: 20}},
		{name: "100 pages of one site", skip: 5, top: 1, scope: config.Scope{MaxHops: 2, Within: "seed-hosts", MaxPages: 100}},
		{name: "a minute on ten sites", skip: 10, top: 10, scope: config.Scope{MaxHops: 2, Within: "seed-hosts", MaxDuration: config.Duration{Duration: time.Minute}}},
		{name: "300 home pages", top: 300},
		{name: "10 MB from the top 100", top: 100, scope: config.Scope{MaxHops: 2, MaxBytes: 10e6}},
		{name: "10 pages on each of 50 sites", top: 50, scope: config.Scope{MaxHops: 2, Within: "seed-hosts", MaxPagesPerHost: 10}},
		{name: "one hop from the top 10, without sitemaps", top: 10, scope: config.Scope{MaxHops: 1}, more: func(c *config.Config) { c.Discovery.Sitemaps = false }},
		{name: "the giant, to a site budget of 1,000", skip: 2, top: 1, scope: config.Scope{MaxHops: 1}, more: func(c *config.Config) { c.Traps.SiteBudget = 50 }},
	} {
		for seed := 1; seed <= size(1, 2) && i < size(3, 8); seed++ {
			simulate(t, fmt.Sprint(test.name, "/", seed), func(t *testing.T, c *crawltest.Crawl) {
				fromTheTop(t, c, simweb.RealSpec{Seed: seed, Hosts: 10_000, Light: test.scope.MaxBytes == 0})
				c.Config.Seeds.CommonCrawl.Skip = test.skip
				c.Config.Seeds.CommonCrawl.Top = test.top
				c.Config.Scope = test.scope
				c.Config.Scope.Within = cmp.Or(test.scope.Within, "anywhere")
				if test.more != nil {
					test.more(&c.Config)
				}
				_, row, isInRange := runAgainstEstimate(c)
				crawls++
				if !isInRange {
					misses++
					row += ", a miss"
				}
				add("%s\t%s", test.name, row)
			})
		}
	}
	if 10*misses > crawls {
		t.Errorf("%d of %d crawls fell outside their range", misses, crawls)
	}
}

// Single sites differ a thousandfold, which no config tells.
func TestAProbeHoldsTheDurationOfOneSite(t *testing.T) {
	add := table(t, "site\t"+estimateHeader)
	spec := simweb.RealSpec{Seed: 3, Hosts: 4000, Light: true}
	hosts := simweb.New().GenerateReal(spec).Hosts[3000:]
	hosts = slices.DeleteFunc(hosts, func(h *simweb.RealHost) bool { return !h.HasPages() || h.Pages > size(150, 3000) })
	for _, h := range hosts[:size(2, 12)] {
		simulate(t, h.Name, func(t *testing.T, c *crawltest.Crawl) {
			c.Web.GenerateReal(spec)
			c.Config.Seeds.URLs = []string{h.Name}
			c.Config.Scope = config.Scope{MaxHops: 1, Within: "seed-hosts"}
			sites := testkit.Must(testkit.Must(crawl.Prepare(c.Config)).Probe(t.Context(), c.Options))
			if probed := len(c.Web.Requests()); probed > 10 {
				t.Errorf("the probe made %d requests", probed)
			}
			_, row, isInRange := runAgainstEstimate(c, sites...)
			if !isInRange {
				t.Errorf("outside the range: %s", row)
			}
			add("%d sitemaps\t%s", h.Sitemaps(), row)
		})
	}
}
