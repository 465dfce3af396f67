//go:build unix

package cluster_test

import (
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
)

// together runs subtests side by side, whatever the number of processors: they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func TestAClusterMakesWhatOneMachineDoes(t *testing.T) {
	const short, long = 4 * time.Second, 10 * time.Second // leases: one to wait out, and one that a busy machine keeps
	servers := natstest.Start(t, 3, "")
	begin := func(t *testing.T, servers *natstest.Cluster, n int, lease time.Duration) (*fleet, []*worker) {
		f := newFleet(t, servers)
		f.generate()
		f.Config.Cluster.Lease.Duration = lease
		workers := f.start(n)
		f.awaitPages(15, workers...)
		return f, workers
	}
	together(t, map[string]func(*testing.T){
		"a late joiner, and one that leaves": func(t *testing.T) {
			f, first := begin(t, servers, 2, long)
			late := f.start(1)[0]
			f.awaitPages(5, late)
			first[0].signal(os.Interrupt)
			f.wantEnd(api.Stopped, first[0])
			status := f.wantEnd(api.Finished, first[1], late)
			f.wantWhole(f.workers...)
			if pages := archived(f.workers...); status.Pages != int64(len(pages)) || status.Queued != 0 || len(status.Workers) != 3 {
				t.Errorf("of %d pages, the last worker says %+v", len(pages), status)
			}

			requests := len(f.Web.Requests())
			f.wantEnd(api.Finished, late.start("crawl"), first[0].start("crawl"), f.start(1)[0])
			if more := len(f.Web.Requests()) - requests; more > 0 {
				t.Errorf("%d requests after the end", more)
			}
		},
		"a killed worker": func(t *testing.T) {
			f, workers := begin(t, servers, 3, short)
			workers[0].kill()
			f.wantEnd(api.Finished, workers[1:]...)
			f.run("verify", "--repair", workers[0].Config.Output)
			f.wantWhole(workers...)
		},
		"a killed worker that comes back": func(t *testing.T) {
			f, workers := begin(t, servers, 2, short)
			workers[0].kill()
			workers[0].start("crawl")
			f.wantEnd(api.Finished, workers...)
			f.wantWhole(workers...)
		},
		"a worker frozen past its lease": func(t *testing.T) {
			f, workers := begin(t, servers, 2, short)
			workers[0].signal(syscall.SIGSTOP)
			f.await("the other's taking over", func() bool {
				s := workers[1].status()
				return len(s.Workers) > 0 && s.Workers[0].Shards == f.Config.Cluster.Shards
			})
			workers[0].signal(syscall.SIGCONT)
			f.wantEnd(api.Finished, workers...)
			if log := workers[0].log.String(); !strings.Contains(log, "lost its lease") {
				t.Errorf("it did not notice:\n%s", log)
			}
			f.wantWhole(workers...)
		},
		"a deleted folder": func(t *testing.T) {
			f, workers := begin(t, servers, 3, short)
			name := workers[0].status().Workers[0].Name
			f.await("its report", func() bool {
				return slices.ContainsFunc(workers[1].status().Workers, func(w api.Worker) bool { return w.Name == name && w.Pages >= 15 })
			})
			workers[0].kill()
			if err := os.RemoveAll(workers[0].Config.Output); err != nil {
				t.Fatal(err)
			}
			f.run("control", workers[1].Config.Output, "requeue", name)
			f.wantEnd(api.Finished, workers[1:]...)
			f.wantWhole(workers[1:]...)
		},
		"an outage of all NATS": func(t *testing.T) {
			servers := natstest.Start(t, 1, "")
			f, workers := begin(t, servers, 2, short)
			pid := servers.Nodes[0].PID()
			if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
				t.Fatal(err)
			}
			leasesEnd := time.Now().Add(f.Config.Cluster.Lease.Duration)
			time.Sleep(time.Until(leasesEnd) + time.Second)
			requests := f.Web.Requests()
			if err := syscall.Kill(pid, syscall.SIGCONT); err != nil || requests[len(requests)-1].Start.After(leasesEnd) {
				t.Errorf("a request came without a lease, or NATS is gone: %v", err)
			}
			f.wantEnd(api.Finished, workers...)
			f.wantWhole(workers...)
		},
		"the loss of a NATS node": func(t *testing.T) {
			servers := natstest.Start(t, 3, "")
			f, workers := begin(t, servers, 2, short)
			log := servers.Stream(t, f.Config.Cluster.Name, "log")
			if log.Config.Replicas != 3 {
				t.Errorf("%d replicas", log.Config.Replicas)
			}
			servers.Nodes[slices.IndexFunc(servers.Nodes, func(n *natstest.Node) bool { return n.Name == log.Cluster.Leader })].Kill()
			f.wantEnd(api.Finished, workers...)
			f.wantWhole(workers...)
		},
	})
}
