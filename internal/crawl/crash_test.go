//go:build unix

package crawl_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// realCrawl is a crawl by the real binary, on the real clock.
type realCrawl struct {
	*ct.Crawl
	t      *testing.T
	binary string
	spec   simweb.Spec
	pages  []string // that it should reach
}

func newRealCrawl(t *testing.T, binary string, spec simweb.Spec) *realCrawl {
	c := &realCrawl{Crawl: ct.New(t), t: t, binary: binary, spec: spec}
	model := c.generate(c.Crawl)
	c.pages = slices.Sorted(maps.Keys(model.Distances(c.Config.Seeds.URLs, c.Config.Scope.MaxHops)))
	c.Listen()
	return c
}

func (c *realCrawl) generate(in *ct.Crawl) *simweb.Model {
	model := in.Web.Generate(c.spec)
	in.Config.Seeds.URLs, in.Config.Scope.MaxHops, in.Config.Archive.FileSize = model.Homes[:len(model.Homes)/2], 4, 200_000
	in.Config.Politeness.HostDelay.Duration, in.Config.Politeness.IPDelay.Duration, in.Config.Politeness.LatencyFactor = 15*time.Millisecond, 0, 0
	return model
}

// start runs the crawl command, after a shell command that sets its limits.
func (c *realCrawl) start(limits string) (*exec.Cmd, *bytes.Buffer) {
	command := exec.CommandContext(c.t.Context(), "sh", "-c", limits+"\n"+`exec "$0" crawl "$1"`, c.binary, c.WriteConfig())
	output := new(bytes.Buffer)
	command.Stdout, command.Stderr = output, output
	if err := command.Start(); err != nil {
		c.t.Fatal(err)
	}
	return command, output
}

func (c *realCrawl) wantExit(command *exec.Cmd, output *bytes.Buffer, code int, text string) {
	c.t.Helper()
	if err := command.Wait(); command.ProcessState.ExitCode() != code || !strings.Contains(output.String(), text) {
		c.t.Fatalf("want exit code %d and %q, got %v:\n%s", code, text, err, output)
	}
}

func (c *realCrawl) awaitRequests(n int) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); len(c.Web.Requests()) < n; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("the crawl stalled at %d requests of %d", len(c.Web.Requests()), n)
		}
	}
}

// finish completes the crawl, and requires what an unbroken one gives. Each break may
// have cost each host the one request that it had in flight.
func (c *realCrawl) finish(breaks int) {
	c.t.Helper()
	command, output := c.start("")
	c.wantExit(command, output, 0, "finished")
	c.WantSound()
	if left := c.Files("warc/*.open", "*/.*.tmp", ".*.tmp"); len(left) > 0 {
		c.t.Errorf("left behind: %v", slices.Collect(maps.Keys(left)))
	}

	var archived []string
	for u, records := range c.Records("response") {
		if !strings.HasSuffix(u, "/robots.txt") {
			archived = append(archived, slices.Repeat([]string{u}, len(records))...)
		}
	}
	if diff := cmp.Diff(c.pages, slices.Sorted(slices.Values(archived))); diff != "" {
		c.t.Errorf("archived pages (-want +got):\n%s", diff)
	}

	last, asked, repeats := map[string]string{}, map[string]bool{}, map[string]int{}
	for _, r := range c.Web.Requests() {
		if asked[r.URL] {
			repeats[r.Host]++
			if repeats[r.Host] > breaks {
				c.t.Errorf("%s was asked for again, after %s", r.URL, last[r.Host])
			}
		}
		last[r.Host], asked[r.URL] = r.URL, true
	}

	unbroken := ct.New(c.t)
	c.generate(unbroken)
	unbroken.Config.Politeness.HostDelay.Duration = 0
	unbroken.Run()
	for _, name := range []string{"host-vertices", "host-edges", "domain-vertices", "domain-edges"} {
		if diff := cmp.Diff(unbroken.Graph(name), c.Graph(name)); diff != "" {
			c.t.Errorf("%s (-unbroken +got):\n%s", name, diff)
		}
	}
}

func TestTheRealBinary(t *testing.T) {
	binary, small := testkit.Binary(t), simweb.Spec{Seed: 8, Hosts: 6, PagesPerHost: 14, Slowest: 10 * time.Millisecond}

	t.Run("survives kills at any moment", func(t *testing.T) {
		c := newRealCrawl(t, binary, simweb.Spec{Seed: 9, Hosts: 14, PagesPerHost: 36, Slowest: 10 * time.Millisecond})
		random, kills := simweb.Random("kills"), 0
		kill := func(when func()) {
			command, output := c.start("")
			when()
			_ = command.Process.Kill() // it may have finished
			_ = command.Wait()
			if command.ProcessState.ExitCode() > 0 {
				t.Fatalf("after %d kills:\n%s", kills, output)
			}
			kills++
		}
		soon := func() { time.Sleep(time.Duration(random.IntN(60)) * time.Millisecond) }
		for len(c.Web.Requests()) < len(c.pages) {
			kill(soon) // while it starts or recovers
			kill(func() { c.awaitRequests(min(len(c.Web.Requests())+1+random.IntN(80), len(c.pages))) })
		}
		for range 6 { // among the last pages, or while it writes its outputs
			kill(func() { soon(); soon(); soon() })
		}
		c.finish(kills)
	})

	t.Run("rushes no host after a kill", func(t *testing.T) {
		c := ct.New(t, "http://a.test/1", "http://a.test/2")
		c.Config.Politeness.HostDelay.Duration = 0
		running := make(chan *exec.Cmd, 1)
		c.Add("a.test", ct.Site{"/robots.txt": ct.Text("User-agent: *\nCrawl-delay: 0.7"), "/2": ct.Page(), "/1": ct.InTurn(
			func(http.ResponseWriter, *http.Request) { _ = (<-running).Process.Kill() }, ct.Page())})
		c.Listen()
		driver := &realCrawl{Crawl: c, t: t, binary: binary}
		command, output := driver.start("")
		running <- command
		driver.wantExit(command, output, -1, "")
		command, output = driver.start("")
		driver.wantExit(command, output, 0, "finished")
		c.WantRequested(ct.URLs("http://a.test", "/1 /1 /2")...)
		if gaps := c.Gaps("a.test"); slices.Min(gaps) < 700*time.Millisecond {
			t.Errorf("gaps %v", gaps)
		}
	})

	t.Run("stops cleanly on a full disk", func(t *testing.T) {
		c := newRealCrawl(t, binary, small)
		blocks := []int{0, 10, 40, 100, 200} // of 512 bytes: too few for the format file, state.db, and then the WARC
		for _, limit := range blocks {
			command, output := c.start(fmt.Sprint("ulimit -f ", limit))
			c.wantExit(command, output, 1, "free some space and run the same command again")
		}
		c.finish(len(blocks))
	})

	t.Run("refuses a second instance, and ends in good order on Ctrl-C", func(t *testing.T) {
		c := newRealCrawl(t, binary, small)
		c.Config.Politeness.HostDelay.Duration = time.Minute
		first, firstOutput := c.start("")
		c.awaitRequests(1)
		second, output := c.start("")
		c.wantExit(second, output, 1, "another sidecrawl is already working in this folder")

		if err := first.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		c.wantExit(first, firstOutput, 0, "stopped")
		if files := c.Files("warc/*.warc.gz", "index.cdxj", "report.html", "graph/host-edges.txt.gz"); len(files) != 4 {
			t.Errorf("the folder holds only %v", slices.Collect(maps.Keys(files)))
		}
		c.WantSound()
		c.Config.Politeness.HostDelay.Duration = 0
		c.finish(0)
	})

	t.Run("ends in good order when its terminal goes, unless under nohup", func(t *testing.T) {
		_, stop := signal.NotifyContext(t.Context(), syscall.SIGHUP) // or a test under nohup would pass that on
		defer stop()
		for prelude, want := range map[string]string{"": "stopped", "trap '' HUP": "finished"} {
			c := ct.New(t, "http://a.test/1", "http://a.test/2")
			c.Config.Politeness.HostDelay.Duration = time.Second
			running := make(chan *exec.Cmd, 1)
			c.Add("a.test", ct.Site{"/robots.txt": func(http.ResponseWriter, *http.Request) { _ = (<-running).Process.Signal(syscall.SIGHUP) }})
			c.Listen()
			driver := &realCrawl{Crawl: c, t: t, binary: binary}
			command, output := driver.start(prelude)
			running <- command
			driver.wantExit(command, output, 0, want)
			c.WantSound()
		}
	})

	t.Run("blames no host for a low limit on open files", func(t *testing.T) {
		c := newRealCrawl(t, binary, simweb.Spec{Seed: 10, Hosts: 100, PagesPerHost: 2, Slowest: 20 * time.Millisecond})
		command, output := c.start("ulimit -n 48")
		c.wantExit(command, output, 0, "The limit on open files allows")
		if strings.Contains(output.String(), "Failures") {
			t.Error(output)
		}
		c.finish(0)
	})
}

// A power cut keeps what was synced, and any part of what was not.
func TestTornTailsAreCutAndFetchedAgain(t *testing.T) {
	for name, tear := range map[string]func([]byte) []byte{
		"cut short":  func(b []byte) []byte { return b[:len(b)*3/4] },
		"a byte off": func(b []byte) []byte { return b[:len(b)-1] },
		"zeroed":     func(b []byte) []byte { clear(b[len(b)*3/4:]); return b },
		"holed":      func(b []byte) []byte { clear(b[len(b)*3/4:][:100]); return b },
		"overlong":   func(b []byte) []byte { return append(b, "\x1f\x8b\x08 and so on"...) },
	} {
		for _, pattern := range []string{"warc/*.open", "state/journal"} {
			ct.Case(t, pattern+" "+name, func(t *testing.T) {
				c := ct.New(t)
				model := c.Web.Generate(simweb.Spec{Seed: 11, Hosts: 5, PagesPerHost: 8})
				c.Config.Seeds.URLs, c.Config.Scope.MaxHops = model.Homes, 3
				c.Config.Politeness.HostDelay.Duration = time.Second
				c.CutPowerAfter(7500 * time.Millisecond)
				torn := c.Files(pattern)
				for file, content := range torn {
					if err := os.WriteFile(filepath.Join(c.Config.Output, file), tear([]byte(content)), 0o666); err != nil {
						t.Fatal(err)
					}
				}
				status, want := c.Run(), model.Distances(model.Homes, 3)
				if len(torn) != 1 || status.State != api.Finished || status.Pages != int64(len(want)) {
					t.Errorf("tore %d files; %s with %d pages of %d", len(torn), status.State, status.Pages, len(want))
				}
				responses := c.Records("response")
				for u := range want {
					if len(responses[u]) != 1 {
						t.Errorf("%s is archived %d times", u, len(responses[u]))
					}
				}
				c.WantSound()
			})
		}
	}
}

func TestAStopAbandonsARequestThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, began := ct.New(t, "https://a.test/"), time.Now()
		c.Add("a.test", ct.Site{"/": ct.InTurn(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, ct.Page())})
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		if status, err := crawl.Run(ctx, c.Config, c.Options); err != nil || status.State != api.Stopped || time.Since(began) > 8*time.Second {
			t.Errorf("%s after %v: %v", status.State, time.Since(began), err)
		}
		c.Config.Network.Retries = 0 // the URL has used up none
		if status := c.Run(); status.Pages != 1 {
			t.Errorf("%d pages", status.Pages)
		}
	})
}

func TestARunLeavesNoGoroutineOrFile(t *testing.T) {
	openFiles := func() int {
		entries, _ := os.ReadDir("/dev/fd")
		return len(entries)
	}
	run := func() {
		c := newRealCrawl(t, "", simweb.Spec{Seed: 12, Hosts: 4, PagesPerHost: 4})
		c.Options.Serve = func(ctx context.Context, engine api.Engine) error { return api.Serve(ctx, c.Dir(), engine) }
		c.Run()
		c.Web.Close()
	}
	run() // the runtime opens its poller once
	goroutines, files := goleak.IgnoreCurrent(), openFiles()
	run()
	goleak.VerifyNone(t, goroutines)
	if openFiles() > files {
		t.Errorf("%d open files, from %d", openFiles(), files)
	}
}
