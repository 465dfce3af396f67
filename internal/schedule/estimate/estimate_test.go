package estimate

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestOneFullSitemapTakesADay(t *testing.T) {
	const fetching = fullSitemap * 2 // seconds, at the default delay
	c := config.Default()
	c.Scope.MaxHops = 1
	if e := Of(&c, 1); e.Shortest > fetching || e.Longest < fetching {
		t.Errorf("with sitemaps: %+v", e)
	}
	c.Discovery.Sitemaps = false
	if e := Of(&c, 1); e.Shortest > ownLinks*2 || e.Longest > 3600 {
		t.Errorf("without: %+v", e)
	}
}

func TestEveryEstimateIsWithinItsRangeAndItsBudgets(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		draw := func(name string) int64 { return rapid.SampledFrom([]int64{0, 1, 7, 1000, 1e6, 1e9}).Draw(t, name) }
		c := config.Default()
		c.Scope = config.Scope{
			MaxHops: int(draw("hops")), Within: rapid.SampledFrom([]string{"anywhere", "seed-domains", "seed-hosts"}).Draw(t, "within"),
			MaxPages: draw("pages"), MaxPagesPerHost: draw("per host"), MaxBytes: config.Size(draw("bytes")),
			MaxDuration: config.Duration{Duration: time.Duration(draw("duration")) * time.Second},
		}
		c.Traps.SiteBudget = draw("site")
		c.Politeness.HostDelay.Duration = time.Duration(draw("delay")) * time.Millisecond
		e := Of(&c, 1+draw("seeds"))
		if e.Shortest < 1 || e.Seconds < e.Shortest || e.Longest < e.Seconds || e.Longest > spread*e.Shortest {
			t.Errorf("out of range: %+v", e)
		}
		if e.Pages < 0 || e.Bytes < 0 || c.Scope.MaxPages > 0 && e.Pages > c.Scope.MaxPages {
			t.Errorf("past the budget: %+v", e)
		}
	})
}
