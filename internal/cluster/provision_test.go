//go:build unix

package cluster_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/sidecrawl/sidecrawl/internal/base/codec"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// smallFleet has two sites, of which one links to the other twice, under two campaigns.
func smallFleet(t *testing.T, servers *natstest.Cluster) *fleet {
	f := newFleet(t, servers, "http://a.test/")
	f.Add("a.test", ct.Site{"/": ct.Page("http://b.test/?utm_campaign=1", "http://b.test/?utm_campaign=2")})
	f.Add("b.test", ct.Site{})
	return f
}

func (f *fleet) wantPages(pages int64) {
	f.t.Helper()
	if status := f.wantEnd(api.Finished, f.start(1)...); status.Pages != pages {
		f.t.Errorf("%d pages, want %d", status.Pages, pages)
	}
}

// wantRefusal requires that a worker is refused for good, and not after it has waited in vain.
func (w *worker) wantRefusal(text string) {
	w.fleet.t.Helper()
	w.start("crawl").wantExit(1, text)
	if log := w.log.String(); strings.Contains(log, "NATS is not ready") {
		w.fleet.t.Errorf("the refusal was retried:\n%s", log)
	}
}

func TestBehindALeafNode(t *testing.T) {
	listener := testkit.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	address := listener.Addr().String()
	testkit.Must(0, listener.Close())
	hub := natstest.StartDomain(t, "hub", fmt.Sprintf("leafnodes { listen: %q }", address))
	leaf := natstest.StartDomain(t, "leaf", fmt.Sprintf("leafnodes { remotes: [{url: %q}] }", "nats://"+address))

	for domain, holder := range map[string]*natstest.Cluster{"": leaf, "hub": hub} {
		f := smallFleet(t, leaf)
		f.Config.Cluster.Domain = domain
		f.wantPages(2)
		if info := holder.Stream(t, f.Config.Cluster.Name, "log"); info.State.Msgs == 0 || info.Config.Replicas != 1 {
			t.Errorf("in the domain %q the log is %+v", domain, info)
		}
	}
	f := smallFleet(t, leaf)
	f.Config.Cluster.Replicas = 3
	f.add().wantRefusal("check cluster.replicas")
}

func TestAccountsWithLimits(t *testing.T) {
	servers := natstest.Start(t, 1, `
		accounts {
			A { jetstream { max_file: 100MB, max_bytes_required: true }, users: [{user: a, password: a}] }
			B { users: [{user: b, password: b}] }
			C { jetstream: enabled, users: [{user: c, password: c, permissions: {publish: "other.>"}}] }
		}
		no_auth_user: a`)
	f := smallFleet(t, servers)
	f.wantPages(2)
	first := servers.Stream(t, f.Config.Cluster.Name, "log").Config
	if first.MaxBytes <= 0 || first.Discard != jetstream.DiscardNew || !strings.Contains(f.workers[0].log.String(), "cluster.max_bytes") {
		t.Errorf("the log has the limits %+v, and the operator was told:\n%s", first, &f.workers[0].log)
	}

	f.Config.Cluster.MaxBytes = 90e6
	f.wantEnd(api.Finished, f.start(1)...)
	if raised := servers.Stream(t, f.Config.Cluster.Name, "log").Config; raised.MaxBytes <= first.MaxBytes {
		t.Errorf("the limit is %d, and was %d", raised.MaxBytes, first.MaxBytes)
	}
	f.Config.Cluster.MaxBytes = 900e6
	f.add().wantRefusal("lower cluster.max_bytes")

	for user, remedy := range map[string]string{"b": "enable JetStream", "c": "the user must be allowed"} {
		w := f.add()
		w.Config.Cluster.NATS = fmt.Sprintf("nats://%s:%[1]s@%s", user, servers.Nodes[0].Address)
		w.wantRefusal(remedy)
	}
}

func TestClusterOfTheFirstFormatKeepsItsKeys(t *testing.T) {
	type charter struct {
		Format int    `cbor:"1,keyasint"`
		ID     string `cbor:"2,keyasint"`
	}
	servers := natstest.Start(t, 1, "")
	f := smallFleet(t, servers)
	conn := testkit.Must(nats.Connect(servers.URL))
	defer conn.Close()
	js, name := testkit.Must(jetstream.New(conn)), f.Config.Cluster.Name
	subject := "sidecrawl." + name + ".state."
	state := testkit.Must(js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "sidecrawl_" + name + "_state", Subjects: []string{subject + ">"}, MaxMsgsPerSubject: 1}))
	testkit.Must(js.Publish(t.Context(), subject+"charter", testkit.Must(codec.New[charter]().Encode(&charter{1, "first"}))))

	f.wantPages(3) // each campaign is a page, as it was when the cluster began
	stored := testkit.Must(state.GetLastMsgForSubject(t.Context(), subject+"charter"))
	if got := testkit.Must(codec.New[charter]().Decode(stored.Data)); got != (charter{2, "first"}) {
		t.Errorf("the charter is %+v, which would let in a worker of the first release", got)
	}
}
