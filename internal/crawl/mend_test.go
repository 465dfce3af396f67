package crawl_test

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func cutShortWeb(t *testing.T) *ct.Crawl {
	c := fans(t, 3, 8)
	c.Web.Add("d.test", simweb.Site{Handler: fan(8), NoTLS: true})
	c.Config.Seeds.URLs = []string{"http://a.test/", "b.test", "http://c.test/", "d.test"}
	return c
}

// testdata/cut-short is what the first release made of that web, and called finished, when
// a.test banned it after three pages, b.test hung up, and c.test challenged it.
func TestRetryMendsACrawlThatTheFirstReleaseCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2040, 1, 1, 0, 0, 0, 0, time.UTC)))
		calm, c := cutShortWeb(t), cutShortWeb(t)
		want := calm.Run()
		if err := os.CopyFS(c.Config.Output, os.DirFS(filepath.Join(testkit.Root(t), "testdata", "cut-short"))); err != nil {
			t.Fatal(err)
		}
		before := testkit.Must(api.NewClient(c.Dir()).Overview(t.Context()))
		if diff := cmp.Diff(map[string]int64{"403": 6, "202": 1, "network": 1}, before.FailedBy); diff != "" || before.Fetched != 3+9 || before.Coverage == 1 {
			t.Errorf("as it was left: %+v\n%s", before.Fates, diff)
		}

		c.Options.Retry = []string{"all"}
		got := c.Run()
		wantFates(t, got, api.Finished, want.Fetched, 0, 0)
		if got.Pages != want.Pages || len(c.Requested()) != 6+9+9 {
			t.Errorf("%d pages, want %d, after these requests: %v", got.Pages, want.Pages, c.Requested())
		}
		for _, name := range []string{"host-vertices", "host-edges"} {
			if diff := cmp.Diff(calm.Graph(name), c.Graph(name)); diff != "" {
				t.Errorf("%s (-undisturbed +mended):\n%s", name, diff)
			}
		}
		c.WantSound()
	})
}
