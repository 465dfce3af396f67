package dashboard_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/dashboard"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const hostile = "&lt;img src=x onerror=alert(1)&gt;"

// addQuietSites adds a page whose title and anchors are markup, and the host that it links to.
func addQuietSites(web *simweb.Web) {
	web.Handle("hostile.test", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			return
		}
		fmt.Fprintf(w, `<html><title>%s</title><a href="https://quiet.test/secret">%[1]s</a><a href="/a/b/a/b/a/b/a/b/a/b/">deep</a>`, hostile)
		fmt.Fprintf(w, `<a href="/%s">long</a><script>alert(1)</script><img src="https://quiet.test/i.png">`, strings.Repeat("x", 2100))
	})
	web.Handle("quiet.test", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "User-agent: *\nDisallow: /secret\n")
	})
}

func TestBrowser(t *testing.T) {
	chromium, node := testkit.Program(t, "chromium", "Debian's chromium"), testkit.NodeModule(t, "playwright-core")
	c := crawltest.New(t, "https://hostile.test/", "https://endless.test/", "https://flaky.test/", "dead.test")
	addQuietSites(c.Web)
	var isMended atomic.Bool
	c.Web.Handle("flaky.test", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" && isMended.CompareAndSwap(false, true) {
			w.WriteHeader(http.StatusGone)
		}
	})
	for i := range 16 { // for a second page of hosts
		host := fmt.Sprintf("small%02d.test", i)
		c.Add(host, crawltest.Site{"/": crawltest.Page("https://quiet.test/")})
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "https://"+host+"/")
	}
	c.Web.Handle("late.test", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "late") })
	c.Web.Handle("endless.test", func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < 2000 && r.URL.Path == "/"; i++ {
			fmt.Fprintf(w, `<a href="/%s/%d">%[2]d</a>`, []string{"news", "shop"}[i%2], i)
		}
		fmt.Fprint(w, "<p>", r.URL.Path)
	})
	c.Config.Politeness.HostDelay.Duration, c.Config.Network.Retries = 300*time.Millisecond, 0
	c.Options.Serve = func(ctx context.Context, engine api.Engine) error { return api.Serve(ctx, c.Dir(), engine) }

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	listener := testkit.Must(dashboard.Access{Address: "0"}.Listen(ctx))
	serving, closeDashboard := context.WithCancel(ctx)
	var running errgroup.Group
	running.Go(func() error {
		defer closeDashboard() // as crawl --listen does
		_, err := crawl.Run(ctx, c.Config, c.Options)
		return err
	})
	running.Go(func() error {
		return dashboard.New(c.Dir(), dashboard.Access{Token: "sesame"}).Serve(serving, listener)
	})

	browser := exec.CommandContext(ctx, "node", filepath.Join("testdata", "browser.cjs"), chromium, "http://"+listener.Addr().String(), "sesame", c.Dir().Report())
	browser.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(node, "node_modules"))
	if output, err := browser.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
		cancel()
	}
	if err := running.Wait(); err != nil {
		t.Fatal(err)
	}

	// The seed was added after the block, while the crawl was paused.
	log := c.Web.Requests()
	resumed := slices.IndexFunc(log, func(r simweb.Request) bool { return r.Host == "late.test" })
	if resumed < 0 {
		t.Fatal("the added seed was not requested")
	}
	if !slices.ContainsFunc(log, func(r simweb.Request) bool { return strings.HasPrefix(r.Target, "/a/b/") }) {
		t.Error("the trap that was allowed was not requested")
	}
	for _, r := range log[resumed:] {
		if strings.HasPrefix(r.Target, "/shop/") {
			t.Errorf("%s was requested after its block", r.URL)
		}
	}
}
