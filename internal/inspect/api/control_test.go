package api_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
)

// fan serves a home page that links to /0, /1 and so on.
func fan(pages int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<html>", r.Host, r.URL)
		for i := 0; i < pages && r.URL.Path == "/"; i++ {
			fmt.Fprintf(w, `<a href="/%d">page</a>`, i)
		}
	}
}

// rig is a crawl of a.test and b.test, of 30 pages each, on a virtual clock. With the
// default delay each is asked every two seconds.
type rig struct {
	*crawltest.Crawl
	t      *testing.T
	engine api.Engine
	ended  chan api.Status
}

func onRig(t *testing.T, name string, test func(*testing.T, *rig)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			r := &rig{Crawl: crawltest.New(t, "http://a.test/", "http://b.test/"), t: t}
			r.Config.Traps.Enabled = false
			r.Web.Handle("a.test", fan(30))
			r.Web.Handle("b.test", fan(30))
			test(t, r)
		})
	})
}

// start returns once the crawl has run for a while.
func (r *rig) start(while time.Duration) {
	engines, ended := make(chan api.Engine, 1), make(chan api.Status, 1)
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.t.Context()))
	options := r.Options
	options.Serve = func(_ context.Context, engine api.Engine) error { engines <- engine; return nil }
	go func() {
		defer close(ended)
		status, _ := crawl.Run(ctx, r.Config, options) // a failure shows in the state and the log
		ended <- status
	}()
	r.t.Cleanup(func() {
		cancel()
		<-ended
	})
	r.engine, r.ended = <-engines, ended
	time.Sleep(while)
}

func (r *rig) control(action string, delay time.Duration, targets ...string) (urls int64) {
	r.t.Helper()
	urls, err := r.engine.Control(r.t.Context(), journal.Control{Action: action, Targets: targets, Delay: delay})
	if err != nil {
		r.t.Fatal(err)
	}
	return urls
}

func (r *rig) restart(while time.Duration) {
	r.t.Helper()
	r.control(ledger.Stop, 0)
	<-r.ended
	r.start(while)
}

// since returns, from the servers' log, the requests after a moment whose URL holds part.
func (r *rig) since(moment time.Time, part string) []simweb.Request {
	return slices.DeleteFunc(r.Web.Requests(), func(q simweb.Request) bool { return q.Start.Before(moment) || !strings.Contains(q.URL, part) })
}

func (r *rig) expect(count int, moment time.Time, part string) {
	r.t.Helper()
	if got := len(r.since(moment, part)); got != count {
		r.t.Errorf("the servers saw %d requests for %q, want %d", got, part, count)
	}
}

func TestControl(t *testing.T) {
	const warm = 7 * time.Second // robots.txt, the home page, /0 and /1
	onRig(t, "pause lasts until resume, across a restart", func(_ *testing.T, r *rig) {
		r.start(warm)
		paused := time.Now()
		r.control(ledger.Pause, 0)
		time.Sleep(time.Minute)
		r.restart(time.Minute)
		r.expect(0, paused, "")
		r.control(ledger.Resume, 0)
		time.Sleep(time.Second)
		r.expect(2, paused, "")
	})
	onRig(t, "stop ends the run, and the next repeats nothing", func(t *testing.T, r *rig) {
		r.start(warm)
		stopped := time.Now()
		r.control(ledger.Stop, 0)
		if status := <-r.ended; status.State != api.Stopped || time.Since(stopped) > time.Second {
			t.Errorf("%s after %s", status.State, time.Since(stopped))
		}
		r.expect(0, stopped, "")
		r.Run()
		r.expect(2*32, time.Time{}, "")
	})
	for _, c := range []struct {
		target, part string
		dropped      int
	}{{"A.test", "a.test", 28}, {"127.1.0.1", "a.test", 28}, {"http://a.test/2", "a.test/2", 11}, {`/2\d?$`, "/2", 22}} {
		onRig(t, "block and unblock "+c.target, func(t *testing.T, r *rig) {
			r.start(warm)
			blocked := time.Now()
			if got := r.control(ledger.Block, 0, c.target); got != int64(c.dropped) {
				t.Errorf("dropped %d URLs, want %d", got, c.dropped)
			}
			time.Sleep(5 * time.Second)
			r.restart(20 * time.Second)
			r.expect(0, blocked, c.part)
			r.control(ledger.Unblock, 0, c.target)
			time.Sleep(time.Second)
			if c.part == "a.test" {
				r.expect(1, blocked, c.part)
			}
			<-r.ended
			r.expect(c.dropped, blocked, c.part)
			r.expect(2*32, time.Time{}, "")
		})
	}
	onRig(t, "block on a stopped crawl", func(t *testing.T, r *rig) {
		r.start(warm)
		r.control(ledger.Stop, 0)
		<-r.ended
		stopped := time.Now()
		outcome, err := api.NewClient(r.Dir()).Control(t.Context(), api.Command{Action: "block", Targets: []string{"a.test"}})
		if err != nil || outcome.URLs != 28 || outcome.Running {
			t.Fatal(outcome, err)
		}
		r.Run()
		r.expect(0, stopped, "a.test")
		r.expect(28, stopped, "b.test")
	})
	for _, target := range []string{"a.test", `a\.test/\d`} {
		onRig(t, "slow "+target, func(t *testing.T, r *rig) {
			r.start(warm)
			last := time.Now().Add(-time.Second)
			r.control(ledger.Slow, 10*time.Second, target)
			time.Sleep(20 * time.Second)
			r.restart(15 * time.Second)
			slowed := r.since(last, "a.test")
			for i := 1; i < len(slowed); i++ {
				if gap := slowed[i].Start.Sub(slowed[i-1].End); gap < 10*time.Second {
					t.Errorf("a gap of %s before %s", gap, slowed[i].URL)
				}
			}
			if others := len(r.since(last, "b.test")); len(slowed) != 4 || others < 17 {
				t.Errorf("%d requests to the slowed host and %d to the other", len(slowed), others)
			}
			lifted := time.Now()
			r.control(ledger.Slow, 0, target)
			time.Sleep(time.Second)
			r.expect(1, lifted, "a.test")
		})
	}
	onRig(t, "add", func(t *testing.T, r *rig) {
		r.Web.Handle("c.test", fan(3))
		r.start(warm)
		if got := r.control(ledger.Add, 0, "c.test", "http://a.test/"); got != 1 {
			t.Errorf("added %d seeds, want 1", got)
		}
		time.Sleep(time.Second)
		r.expect(1, time.Time{}, "c.test/robots.txt")
		r.restart(10 * time.Second)
		r.expect(5, time.Time{}, "c.test")
	})
	onRig(t, "boost", func(t *testing.T, r *rig) {
		r.start(warm)
		boosted := time.Now()
		if got := r.control(ledger.Boost, 0, "a.test/29", "a.test/17"); got != 2 {
			t.Errorf("boosted %d URLs, want 2", got)
		}
		time.Sleep(2 * time.Second)
		r.restart(6 * time.Second)
		var order []string
		for _, q := range r.since(boosted, "a.test")[:3] {
			order = append(order, q.Target)
		}
		if !slices.Equal(order, []string{"/17", "/29", "/2"}) {
			t.Errorf("the order was %q", order)
		}
	})
	onRig(t, "a full disk pauses the crawl", func(t *testing.T, r *rig) {
		r.Config.Archive.MinFreeSpace = 1 << 60
		r.start(time.Minute)
		r.expect(0, time.Time{}, "")
		if o := r.overview(); o.State != api.Paused || o.Limit.Cause != "disk-space" {
			t.Errorf("%s, limited by %v", o.State, o.Limit)
		}
	})
}
