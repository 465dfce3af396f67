package api_test

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"runtime"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

// overview looks at the running crawl, after any changes to what it says of the machine.
func (r *rig) overview(changes ...func(*api.Live)) (o api.Overview) {
	r.t.Helper()
	err := r.engine.View(r.t.Context(), func(l *ledger.View, live *api.Live) {
		live.Samples = nil // their CPU time is real, and their clock is not
		for _, change := range changes {
			change(live)
		}
		o = api.OverviewOf(l, live, time.Now())
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return o
}

// both replaces the two sites.
func (r *rig) both(site simweb.Site) {
	r.Web.Add("a.test", site)
	r.Web.Add("b.test", site)
}

// unless serves a fan, but for the paths that first answers.
func unless(first func(http.ResponseWriter, string) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !first(w, r.URL.Path) {
			fan(30)(w, r)
		}
	}
}

func crawlDelay(seconds int) http.HandlerFunc {
	return unless(func(w http.ResponseWriter, path string) bool {
		if path == "/robots.txt" {
			fmt.Fprintln(w, "User-agent: *\nCrawl-delay:", seconds)
		}
		return path == "/robots.txt"
	})
}

func failing(status int, retryAfter string) http.HandlerFunc {
	return unless(func(w http.ResponseWriter, path string) bool {
		if path == "/" || path == "/robots.txt" {
			return false
		}
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
		return true
	})
}

func shareAddress(r *rig) {
	r.both(simweb.Site{Handler: fan(30), Addr: netip.MustParseAddr("127.9.9.9")})
	r.Config.Politeness.IPDelay.Duration = 5 * time.Second
}

func TestLimit(t *testing.T) {
	for cause, arrange := range map[string]func(*rig){
		"host_delay":  func(*rig) {},
		"crawl-delay": func(r *rig) { r.both(simweb.Site{Handler: crawlDelay(5)}) },
		"latency":     func(r *rig) { r.both(simweb.Site{Handler: fan(30), Latency: 3 * time.Second}) },
		"back-off":    func(r *rig) { r.both(simweb.Site{Handler: failing(503, "")}) },
		"retry-after": func(r *rig) { r.both(simweb.Site{Handler: failing(429, "100")}) },
		"responses":   func(r *rig) { r.both(simweb.Site{Handler: fan(30), Latency: 25 * time.Second}) },
		"ip_delay":    shareAddress,
		"connections": func(r *rig) {
			r.both(simweb.Site{Handler: fan(30), Latency: 25 * time.Second})
			r.Config.Network.Connections = 1
		},
		"dns": func(r *rig) {
			r.Options.Lookup = func(ctx context.Context, _ string) ([]netip.Addr, error) { <-ctx.Done(); return nil, ctx.Err() }
		},
	} {
		onRig(t, cause, func(t *testing.T, r *rig) {
			arrange(r)
			r.start(19 * time.Second)
			if limit := r.overview().Limit; limit == nil || limit.Cause != cause {
				t.Errorf("limited by %v", limit)
			}
		})
	}
	onRig(t, "the machine", func(t *testing.T, r *rig) {
		r.start(time.Second)
		now := time.Now()
		for cause, sample := range map[string]api.Sample{
			"cpu":        {Time: now, CPU: time.Duration(runtime.GOMAXPROCS(0)) * time.Second},
			"disk":       {Time: now, Stalled: time.Second / 2},
			"host_delay": {Time: now, CPU: time.Second / 10, Stalled: time.Second / 10},
		} {
			o := r.overview(func(live *api.Live) { live.Samples = []api.Sample{{Time: now.Add(-time.Second)}, sample} })
			if o.Limit.Cause != cause {
				t.Errorf("limited by %v, want %s", o.Limit, cause)
			}
		}
	})
}

func TestForecastComesTrue(t *testing.T) {
	for name, arrange := range map[string]func(*rig){
		"one slow host":      func(r *rig) { r.Web.Handle("b.test", crawlDelay(9)) },
		"slow responses":     func(r *rig) { r.Web.Add("b.test", simweb.Site{Handler: fan(30), Latency: 2 * time.Second}) },
		"one address":        shareAddress,
		"max_duration":       func(r *rig) { r.Config.Scope.MaxDuration.Duration = 40 * time.Second },
		"max_pages_per_host": func(r *rig) { r.Config.Scope.MaxPagesPerHost = 20 },
		"a wait, once": func(r *rig) {
			asked := false
			r.Web.Handle("b.test", unless(func(w http.ResponseWriter, path string) bool {
				if asked || path != "/0" {
					return false
				}
				asked = true
				w.Header().Set("Retry-After", "200")
				w.WriteHeader(http.StatusTooManyRequests)
				return true
			}))
		},
	} {
		onRig(t, name, func(t *testing.T, r *rig) {
			arrange(r)
			r.start(19 * time.Second)
			o := r.overview()
			<-r.ended
			log := r.Web.Requests()
			last := log[len(log)-1]
			if miss := last.End.Sub(o.EndsAt).Abs(); miss > 5*time.Second {
				t.Errorf("forecast %s, and the last request ended %s", o.EndsAt, last.End)
			}
			if hosts := o.LastHosts; hosts[0].SecondsLeft > hosts[1].SecondsLeft+5 && hosts[0].Name != last.Host {
				t.Errorf("%s was to finish last, and %s did", hosts[0].Name, last.Host)
			}
		})
	}
}

func TestParkedHostsAreNamed(t *testing.T) {
	onRig(t, "while it runs and after", func(t *testing.T, r *rig) {
		r.Web.Handle("b.test", crawlDelay(3600))
		until := time.Now().Add(time.Hour)
		r.start(10 * time.Second)
		running := r.overview()
		<-r.ended
		ended, err := api.NewClient(r.Dir()).Overview(t.Context())
		if err != nil || ended.State != api.Parked {
			t.Fatal(ended.State, err)
		}
		for _, o := range []api.Overview{running, ended} {
			if o.ParkedHosts != 1 || o.FirstParked.Name != "b.test" || !o.FirstParked.NotBefore.Equal(until) {
				t.Errorf("%s: %d parked, the first %+v", o.State, o.ParkedHosts, o.FirstParked)
			}
		}
	})
}

func TestSpan(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0s", 0.25: "250ms", 0.9999: "1s", 4.46: "4.5s", 0.0002: "<1ms", 59.7: "1m", 61: "1m 1s", 12000: "3h 20m", 1e10: "115740d 17h"} {
		if got := api.Span(seconds); got != want {
			t.Errorf("Span(%g) = %q, want %q", seconds, got, want)
		}
	}
}
