//go:build unix

package cluster_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// fleet is a web on loopback and the real processes that crawl it as one cluster.
type fleet struct {
	*ct.Crawl
	t       *testing.T
	binary  string
	workers []*worker
}

// worker is a folder with its config, and the process that last ran in it.
type worker struct {
	ct.Crawl
	fleet       *fleet
	process     *exec.Cmd
	stdout, log bytes.Buffer
}

func newFleet(t *testing.T, servers *natstest.Cluster, seeds ...string) *fleet {
	f := &fleet{Crawl: ct.New(t, seeds...), t: t, binary: testkit.Binary(t)}
	f.Config.Cluster = config.DefaultCluster()
	c := f.Config.Cluster
	c.NATS, c.Name, c.Shards, c.Lease.Duration = servers.URL, fmt.Sprint("crawl", time.Now().UnixNano()), 12, 10*time.Second
	f.Config.Politeness = config.Politeness{HostDelay: config.Duration{Duration: 100 * time.Millisecond}, MaxWait: f.Config.Politeness.MaxWait}
	f.Config.Scope.MaxHops = 20
	f.Listen()
	return f
}

// add returns a new worker, which has yet to start.
func (f *fleet) add() *worker {
	w := &worker{Crawl: *f.Crawl, fleet: f}
	w.Config.Output += fmt.Sprint("-", len(f.workers))
	w.Config.Cluster = new(*f.Config.Cluster)
	f.workers = append(f.workers, w)
	return w
}

// start starts so many new workers.
func (f *fleet) start(n int) (workers []*worker) {
	for range n {
		workers = append(workers, f.add().start("crawl"))
	}
	return workers
}

func (w *worker) start(args ...string) *worker {
	t := w.fleet.t
	w.stdout.Reset()
	process := exec.CommandContext(t.Context(), w.fleet.binary, append(args, "--json", w.WriteConfig())...)
	w.process, process.Stdout, process.Stderr = process, &w.stdout, &w.log
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if process.ProcessState == nil && process.Wait() != nil && t.Failed() {
			t.Logf("%s:\n%s", w.Config.Output, &w.log)
		}
	})
	return w
}

func (w *worker) signal(signal os.Signal) {
	if err := w.process.Process.Signal(signal); err != nil {
		w.fleet.t.Fatal(err)
	}
}

func (w *worker) kill() {
	w.signal(os.Kill)
	w.wantExit(-1, "")
}

func (w *worker) wantExit(code int, text string) {
	t := w.fleet.t
	t.Helper()
	defer time.AfterFunc(3*time.Minute, func() { _ = w.process.Process.Kill() }).Stop()
	if err := w.process.Wait(); w.process.ProcessState.ExitCode() != code || !strings.Contains(w.log.String(), text) {
		t.Fatalf("want exit code %d and %q, got %v:\n%s%s", code, text, err, &w.log, &w.stdout)
	}
}

// wantEnd requires that workers exit 0 in this state, and returns the last one's summary.
func (f *fleet) wantEnd(state string, workers ...*worker) (status api.Status) {
	f.t.Helper()
	for _, w := range workers {
		w.wantExit(0, "")
		status = (api.Status{})
		if json.Unmarshal(w.stdout.Bytes(), &status) != nil || status.State != state {
			f.t.Fatalf("want the state %s:\n%s%s", state, &w.log, &w.stdout)
		}
	}
	return status
}

// run runs a command that must succeed, and returns its output.
func (f *fleet) run(args ...string) []byte {
	f.t.Helper()
	var log bytes.Buffer
	command := exec.CommandContext(f.t.Context(), f.binary, args...)
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		f.t.Fatalf("%q: %v\n%s%s", args, err, &log, output)
	}
	return output
}

// status is empty until the worker's folder can tell it.
func (w *worker) status() (status api.Status) {
	overview, err := api.NewClient(w.Dir()).Overview(w.fleet.t.Context())
	if err != nil {
		return status
	}
	return overview.Status
}

func (f *fleet) await(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("never came: %s; %d requests", what, len(f.Web.Requests()))
		}
	}
}

// awaitPages waits until each of the workers has fetched so many pages itself.
func (f *fleet) awaitPages(n int64, workers ...*worker) {
	f.t.Helper()
	for _, w := range workers {
		f.await("a worker's pages", func() bool {
			_, err := os.Stat(w.Dir().WARC()) // until then, a status could take the folder's lock before the worker
			if err != nil {
				return false
			}
			s := w.status()
			return len(s.Workers) > 0 && s.Workers[0].Pages >= n
		})
	}
}

// archived returns how many of the workers' folders hold each page.
func archived(workers ...*worker) map[string]int {
	pages := map[string]int{}
	for _, w := range workers {
		for _, v := range w.Visits() {
			if v.Stored.ResponseID != "" && v.URL.Target() != "/robots.txt" {
				pages[string(v.URL)]++
			}
		}
	}
	return pages
}

// generate gives the fleet a web whose far pages are often first met by a longer way.
func (f *fleet) generate() { generate(f.Crawl) }

func generate(c *ct.Crawl) *simweb.Model {
	model := c.Web.Generate(simweb.Spec{Seed: 21, Hosts: 40, PagesPerHost: 30, Slowest: 40 * time.Millisecond})
	c.Config.Seeds.URLs, c.Config.Scope.MaxHops = model.Homes[:10], 5
	return model
}

// wantWhole requires that the workers' folders together are what one machine would have
// made of the generated web, and that no host was rushed.
func (f *fleet) wantWhole(workers ...*worker) {
	f.t.Helper()
	f.WantPolite()
	alone := ct.New(f.t)
	model := generate(alone)
	alone.Config.Politeness = config.Politeness{MaxWait: f.Config.Politeness.MaxWait}
	alone.Run()

	want := slices.Sorted(maps.Keys(model.Distances(alone.Config.Seeds.URLs, alone.Config.Scope.MaxHops)))
	if len(want) == len(model.Distances(alone.Config.Seeds.URLs, 100)) {
		f.t.Error("the hop limit keeps nothing out, so hops are not being tested")
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(archived(workers...)))); diff != "" {
		f.t.Errorf("archived pages (-want +got):\n%s", diff)
	}
	merged := *f.Crawl
	merged.Config.Output = f.t.TempDir()
	args := []string{"graph", "build", "--out", merged.Config.Output}
	for _, w := range workers {
		f.run("verify", w.Config.Output)
		f.run("audit", w.Config.Output)
		args = append(args, w.Config.Output)
	}
	f.run(args...)
	for _, name := range []string{"host-vertices", "host-edges"} {
		if diff := cmp.Diff(alone.Graph(name), merged.Graph(name)); diff != "" {
			f.t.Errorf("%s (-one machine +cluster):\n%s", name, diff)
		}
	}
	index := merged.Files("index.cdxj")["index.cdxj"]
	if i := slices.IndexFunc(want, func(u string) bool { return !strings.Contains(index, `"`+u+`"`) }); i >= 0 {
		f.t.Errorf("the merged index lacks %s", want[i])
	}
}
