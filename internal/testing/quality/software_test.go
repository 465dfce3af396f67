//go:build !race

package quality

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"sync"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/testing/corpus"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// mostRequests ends a crawl that does not end by itself.
const mostRequests = 6000

// software is a real site, and what a crawl of it owes.
type software struct {
	name    string
	install func(testing.TB) *corpus.Site
	inCI    bool
	// perPage bounds the requests for each content page. It is 0 for a site that a plain crawl would
	// not finish: that crawl is stopped once it has all the content, which must not have taken longer with learning.
	perPage float64
}

func allSoftware() []software {
	return []software{
		{"DokuWiki", func(tb testing.TB) *corpus.Site { return corpus.DokuWiki(tb, size(30, 85), false) }, true, 2},
		{"DokuWiki, open to edits", func(tb testing.TB) *corpus.Site { return corpus.DokuWiki(tb, 85, true) }, false, 2},
		{"MediaWiki", func(tb testing.TB) *corpus.Site { return corpus.MediaWiki(tb, 97) }, false, 2.5},
		{"Gitit", func(tb testing.TB) *corpus.Site { return corpus.Gitit(tb, 60) }, false, 2.5},
		{"WordPress", func(tb testing.TB) *corpus.Site { return corpus.WordPress(tb, 100) }, false, 3.5},
		{"Fossil's forum", func(tb testing.TB) *corpus.Site { return corpus.Forum(tb, 60) }, false, 0},
		{"Apache's listings", func(tb testing.TB) *corpus.Site { return corpus.Listings(tb, size(20, 60)) }, true, 1.5},
		{"cgit", func(tb testing.TB) *corpus.Site { return corpus.Cgit(tb, 60) }, false, 0},
		{"gitweb", func(tb testing.TB) *corpus.Site { return corpus.Gitweb(tb, 20) }, false, 0},
		{"klaus", func(tb testing.TB) *corpus.Site { return corpus.Klaus(tb, 30) }, false, 0},
	}
}

// tally serves a site to one crawler, and counts what it gets.
type tally struct {
	site       *corpus.Site
	stop       func()
	stopsOnAll bool

	mu       sync.Mutex
	content  map[string]bool
	requests int
	lastNew  int // the request that brought the last new content
}

func newTally(t *testing.T, site *corpus.Site, stopsOnAll bool) (context.Context, *tally) {
	ctx, stop := context.WithCancel(t.Context())
	return ctx, &tally{site: site, stop: stop, stopsOnAll: stopsOnAll, content: map[string]bool{}}
}

func (c *tally) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isOver := c.requests == mostRequests || c.stopsOnAll && len(c.content) == len(c.site.Content)
	if isOver {
		c.stop()
	}
	if isOver || r.Host != corpus.Host {
		http.NotFound(w, r)
		return
	}
	c.requests++
	name, isContent := c.site.ContentAt(r.URL)
	if isContent && !c.content[name] && c.site.Status(r.URL) == http.StatusOK {
		c.content[name] = true
		c.lastNew = c.requests
	}
	c.site.ServeHTTP(w, r)
}

func (c *tally) String() string {
	if len(c.content) < len(c.site.Content) {
		return fmt.Sprintf("%d (%d pages)", c.requests, len(c.content))
	}
	return fmt.Sprint(c.requests)
}

func crawlSoftware(t *testing.T, s software, site *corpus.Site, learns bool) (got *tally) {
	simulate(t, fmt.Sprint("learn=", learns), func(t *testing.T, c *crawltest.Crawl) {
		var ctx context.Context
		ctx, got = newTally(t, site, !learns && s.perPage == 0)
		c.Web.Handle(corpus.Host, got.ServeHTTP)
		c.Config.Seeds.URLs = []string{site.Seed}
		c.Config.Scope.Within = "seed-hosts"
		c.Config.Traps.Learn = learns
		if _, err := crawl.Run(ctx, c.Config, c.Options); err != nil && ctx.Err() == nil {
			t.Fatal(err)
		}
	})
	return got
}

// wgetSoftware has wget follow anchors alone, since sidecrawl fetches no pictures or styles either.
func wgetSoftware(t *testing.T, s software, site *corpus.Site) *tally {
	ctx, got := newTally(t, site, s.perPage == 0)
	proxy := httptest.NewServer(got)
	defer proxy.Close()
	wget := exec.CommandContext(ctx, testkit.Program(t, "wget", "wget"), "--no-config", "--quiet", "--recursive", "--level=inf",
		"--follow-tags=a", "--delete-after", "--no-directories", site.Seed)
	wget.Dir = t.TempDir()
	wget.Env = []string{"http_proxy=" + proxy.URL}
	_ = wget.Run() // any dead link is a failure to wget, and so is being stopped
	return got
}

func TestSoftware(t *testing.T) {
	add := table(t, "site\tcontent pages\trequests\tall content by\twithout learning\twget")
	for _, s := range allSoftware() {
		if !s.inCI && !isBench() {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			site := s.install(t)
			got := crawlSoftware(t, s, site, true)
			plain := crawlSoftware(t, s, site, false)
			peer := "-"
			if isBench() {
				peer = wgetSoftware(t, s, site).String()
			}
			add("%s\t%d\t%s\t%d\t%s\t%s", s.name, len(site.Content), got, got.lastNew, plain, peer)
			spent, most := got.requests, min(int(s.perPage*float64(len(site.Content))), plain.requests)
			if s.perPage == 0 {
				spent, most = got.lastNew, plain.requests
			}
			if len(got.content) < len(site.Content) || spent > most {
				t.Errorf("%d of %d pages in %d requests; want all in at most %d", len(got.content), len(site.Content), spent, most)
			}
		})
	}
}
