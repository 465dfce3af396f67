package crawl_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// harvest is what a crawl has to show, whatever way it went.
type harvest struct {
	Answers         map[string]string // the last of each URL: its status and digest
	Vertices, Edges string
	Pages, Hosts    int64
	Fetched, Failed int64
}

func harvestOf(c *ct.Crawl, s api.Status) harvest {
	h := harvest{map[string]string{}, c.Graph("host-vertices"), c.Graph("host-edges"), s.Pages, s.Hosts, s.Fetched, s.Failed}
	for _, v := range c.Visits() {
		if v.SetsLinks() {
			h.Answers[string(v.URL)] = fmt.Sprint(v.Status, " ", v.Digest)
		}
	}
	return h
}

// TestFaultsAndKillsChangeNothing draws its schedules from numbered seeds, so a failure names its own.
func TestFaultsAndKillsChangeNothing(t *testing.T) {
	const webs = 3
	schedules := 24
	if more, err := strconv.Atoi(os.Getenv("SIDECRAWL_SCHEDULES")); err == nil {
		schedules = more
	}
	build := func(t *testing.T, web int) (*ct.Crawl, *simweb.Model) {
		c := ct.New(t)
		model := c.Web.Generate(simweb.Spec{Seed: web, Hosts: 6, PagesPerHost: 7, Slowest: 300 * time.Millisecond})
		c.Config.Seeds.URLs, c.Config.Scope.MaxHops = model.Homes[:web+1], 4
		return c, model
	}
	var undisturbed [webs]harvest
	for web := range webs {
		synctest.Test(t, func(t *testing.T) {
			c, model := build(t, web)
			undisturbed[web] = harvestOf(c, c.Run())
			if want := slices.Sorted(maps.Keys(model.Distances(c.Config.Seeds.URLs, 4))); !slices.Equal(want, slices.Sorted(slices.Values(c.Requested()))) {
				t.Fatalf("an undisturbed run requested %v, want %v", c.Requested(), want)
			}
		})
	}

	ours := []simweb.Fault{simweb.ServFail, simweb.NXDomain, simweb.NoConnect, simweb.NoRoute, simweb.Silence}
	theirs := []simweb.Fault{
		simweb.ServFail, simweb.NoConnect, simweb.Silence, simweb.HangUp, simweb.Overloaded, simweb.Broken, simweb.AWS, simweb.Cloudflare,
	}
	for seed := range schedules {
		ct.Case(t, fmt.Sprint(seed), func(t *testing.T) {
			random := simweb.Random(fmt.Sprint("faults ", seed))
			upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
			length := func() time.Duration { return upTo(10 * time.Second << random.IntN(8)) }
			c, model := build(t, seed%webs)
			c.Config.Network.Retries = random.IntN(4)
			for range random.IntN(4) {
				c.Web.Fail(simweb.Everywhere, ours[random.IntN(len(ours))], upTo(40*time.Second), length())
			}
			for range random.IntN(6) {
				c.Web.Fail(model.Hosts[random.IntN(len(model.Hosts))], theirs[random.IntN(len(theirs))], upTo(40*time.Second), length())
			}
			for range random.IntN(3) {
				c.Web.BanAfter(model.Hosts[random.IntN(len(model.Hosts))], 1+random.IntN(6), 9+random.IntN(10)) // a shorter one is like forbidden pages
			}
			for range random.IntN(3) {
				c.CutPowerAfter(upTo(time.Minute))
			}

			var status api.Status
			for runs := 0; status.State != api.Finished; runs++ {
				var err error
				status, err = crawl.Run(t.Context(), c.Config, c.Options)
				if err != nil && status.State != api.Parked || runs == 20 || (status.State == api.Finished) != (status.Owed == 0) {
					t.Fatalf("run %d: %s with %+v: %v", runs, status.State, status.Fates, err)
				}
				time.Sleep(upTo(10 * time.Minute))
			}
			if diff := cmp.Diff(undisturbed[seed%webs], harvestOf(c, status)); diff != "" {
				t.Errorf("-undisturbed +disturbed:\n%s", diff)
			}
			c.WantSound()
		})
	}
}
