//go:build unix

package cluster_test

import (
	"fmt"
	"net/http/httptest"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestAWorkerWithoutAResolverHandsItsShardsOn(t *testing.T) {
	t.Parallel()
	const hosts = 24
	f := newFleet(t, natstest.Start(t, 1, ""))
	site := ct.Site{"/": ct.Page("/1", "/late"), "/1": ct.Page()}
	server := httptest.NewServer(site)
	defer server.Close()
	addr := netip.MustParseAddrPort(server.Listener.Addr().String())
	for i := range hosts {
		host := fmt.Sprintf("site%d.test", i)
		f.Web.Add(host, simweb.Site{Addr: addr.Addr()})
		f.Config.Seeds.URLs = append(f.Config.Seeds.URLs, fmt.Sprintf("http://%s:%d/", host, addr.Port()))
	}
	f.Config.Network.Proxy = "" // which would resolve the names itself
	failing := simweb.New()
	defer failing.Close()
	failing.Fail(simweb.Everywhere, simweb.ServFail, 0, time.Hour)

	blind := f.add()
	blind.Config.Network.DNSServers = []string{testkit.Must(failing.ListenDNS(t.Context()))}
	blind.start("crawl")
	f.await("its failures", func() bool {
		_, err := os.Stat(blind.Dir().Journal()) // until then, a status could take the folder's lock before the worker
		return err == nil && blind.status().Failures["dns"] > 0
	})
	sound := f.start(1)[0]
	status := f.wantEnd(api.Finished, blind, sound)
	if pages := len(archived(sound)); pages != 3*hosts || status.Fetched != 2*hosts || status.FailedBy["404"] != hosts || status.Owed != 0 {
		t.Errorf("%d pages are archived, and status has %+v", pages, status.Fates)
	}
	if said := blind.log.String(); !strings.Contains(said, "hands its shards to any other that works, since names do not resolve") {
		t.Errorf("it said:\n%s", said)
	}

	// A retry is for all shards, whichever worker has them by then.
	f.run("control", sound.Config.Output, "retry", "404")
	late := f.add()
	f.wantEnd(api.Finished, sound.start("crawl"), late.start("crawl"))
	tries := 0
	for u, n := range archived(sound, late) {
		if strings.HasSuffix(u, "/late") {
			tries += n
		}
	}
	if tries != 2*hosts {
		t.Errorf("the missing pages were requested %d times in all, want each twice", tries)
	}
}

func TestAFullStoreIsNamedInStatus(t *testing.T) {
	t.Parallel()
	servers := natstest.Start(t, 1, "accounts { A { jetstream { max_file: 40KB }, users: [{user: a, password: a}] } }\nno_auth_user: a")
	f := newFleet(t, servers)
	f.generate()
	w := f.start(1)[0]
	f.await("the cause", func() bool {
		if _, err := os.Stat(w.Dir().WARC()); err != nil {
			return false
		}
		outage := w.status().Outage
		return outage != nil && outage.Cause == "nats" && strings.Contains(outage.Detail, "store is full")
	})
	w.kill()
}
