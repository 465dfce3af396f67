//go:build unix

package cluster_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
)

func TestKnownPagesAreSparedOnceInACluster(t *testing.T) {
	const sites, pages = 8, 6
	t.Setenv("SIDECRAWL_CACHE", t.TempDir())
	f := newFleet(t, natstest.Start(t, 1, ""))
	f.Config.Scope.MaxHops = 1
	f.addLists(sites, pages, "test", netip.Addr{})
	f.hold()
	var held strings.Builder
	for site := range sites {
		for _, path := range []string{"", "0", "2", "4"} {
			fmt.Fprintf(&held, "x 2026 %s%s text/html 200\n", home(site, "test"), path)
		}
	}
	join := func() *worker { // each with its own copy of the source
		w := f.add()
		w.Config.Known.Sources = []string{filepath.Join(t.TempDir(), "held.cdx")}
		if err := os.WriteFile(w.Config.Known.Sources[0], []byte(held.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		return w.start("crawl")
	}
	first := join()
	f.awaitPages(sites, first)
	f.add().start("crawl").wantExit(2, "known.sources")
	second := join()
	f.await("the second worker's shards", func() bool {
		_, err := os.Stat(second.Dir().Journal())
		if err != nil {
			return false
		}
		s := second.status()
		return len(s.Workers) > 0 && s.Workers[0].Shards > 0
	})
	f.run("control", string(first.Dir()), "block", "hold.test")

	status := f.wantEnd(api.Finished, first, second)
	fetched := archived(first, second)
	if len(fetched) != sites*(1+pages/2) || fetched[home(0, "test")+"1"] != 1 || status.Known.Saved != sites*pages/2 {
		t.Errorf("fetched %v; %+v", fetched, status.Known)
	}
}
