//go:build !race

package quality

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/testing/corpus"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// owed is what a crawl of one kind of site may spend on getting all of its content.
type owed func(t *testing.T, got, plain *tally)

// perPage bounds the whole crawl by the site's pages, and by a plain crawl.
func perPage(requests float64) owed {
	return func(t *testing.T, got, plain *tally) {
		t.Helper()
		most := min(int(requests*float64(len(got.site.Content))), plain.requests)
		if got.requests > most {
			t.Errorf("%d requests; want at most %d", got.requests, most)
		}
	}
}

// wiki also bounds it by a share of a plain crawl, wherever that leaves a request for each page.
func wiki(t *testing.T, got, plain *tally) {
	t.Helper()
	perPage(2.5)(t, got, plain)
	most := plain.requests * 40 / 100
	if got.requests > most && most > len(got.site.Content) {
		t.Errorf("%d requests; want at most %d, which is 40%% of a plain crawl", got.requests, most)
	}
}

// browser is for a site that a plain crawl would hardly finish. Its content must come no later than in that crawl.
func browser(t *testing.T, got, plain *tally) {
	t.Helper()
	most := plain.requests
	if plain.hasAll() {
		most = plain.lastNew
	}
	if got.lastNew > most {
		t.Errorf("all content by request %d; want it by %d", got.lastNew, most)
	}
}

// software is a real site, of a size in articles or files.
type software struct {
	name    string
	owed    owed
	install func(tb testing.TB, size int) *corpus.Site
	size    int // 0 leaves it out of a test run
}

func allSoftware() []software {
	return []software{
		{"DokuWiki", wiki, corpus.DokuWiki, size(30, 85)},
		{"DokuWiki, open to edits", wiki, corpus.OpenDokuWiki, size(0, 85)},
		{"MediaWiki", wiki, corpus.MediaWiki, size(0, 97)},
		{"Gitit", wiki, corpus.Gitit, size(0, 60)},
		{"WordPress", perPage(3.5), corpus.WordPress, size(0, 100)},
		{"Apache's listings", perPage(1.5), corpus.Listings, size(20, 60)},
		{"Fossil's forum", browser, corpus.Forum, size(0, 60)},
		{"cgit", browser, corpus.Cgit, size(0, 188)},
		{"gitweb", browser, corpus.Gitweb, size(0, 20)},
		{"klaus", browser, corpus.Klaus, size(0, 30)},
		{"ikiwiki", wiki, corpus.Ikiwiki, size(0, 90)},
		{"UseModWiki", wiki, corpus.UseMod, size(0, 90)},
		{"Fossil's wiki", browser, corpus.FossilWiki, size(0, 90)}, // it comes with the repository's timeline and manual
		{"Mercurial", browser, corpus.Mercurial, size(0, 30)},
		{"Fossil's repository", browser, corpus.Fossil, size(0, 30)},
	}
}

// tally serves a site to one crawler, counts what it gets, and stops it after so many requests.
type tally struct {
	site *corpus.Site
	most int
	stop func()

	mu        sync.Mutex
	content   map[string]bool
	requests  int
	lastNew   int // the request that brought the last new content
	isStopped bool
}

func newTally(t *testing.T, site *corpus.Site, most int) (context.Context, *tally) {
	ctx, stop := context.WithCancel(t.Context())
	return ctx, &tally{site: site, most: most, stop: stop, content: map[string]bool{}}
}

func (c *tally) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.requests == c.most {
		c.isStopped = true
		c.stop()
	}
	if c.isStopped || r.Host != corpus.Host {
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

func (c *tally) hasAll() bool { return len(c.content) == len(c.site.Content) }

// String gives two cells of the table: the request by which the crawl had all content, and its last.
func (c *tally) String() string {
	all, end := fmt.Sprint(c.lastNew), fmt.Sprint(c.requests)
	if !c.hasAll() {
		all = fmt.Sprintf("only %d pages", len(c.content))
	}
	if c.isStopped {
		end = "over " + end
	}
	return all + "\t" + end
}

func crawlSoftware(t *testing.T, site *corpus.Site, most int, learns bool) (got *tally) {
	simulate(t, fmt.Sprint("learn=", learns), func(t *testing.T, c *crawltest.Crawl) {
		var ctx context.Context
		ctx, got = newTally(t, site, most)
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
func wgetSoftware(t *testing.T, site *corpus.Site, most int) *tally {
	ctx, got := newTally(t, site, most)
	proxy := httptest.NewServer(got)
	defer proxy.Close()
	wget := exec.CommandContext(ctx, testkit.Program(t, "wget", "wget"), "--no-config", "--quiet", "--recursive", "--level=inf",
		"--follow-tags=a", "--delete-after", "--no-directories", "--tries=1", "--execute=http_proxy="+proxy.URL, site.Seed)
	wget.Dir = t.TempDir()
	wget.Env = []string{}
	_ = wget.Run() // it fails if any link is dead
	return got
}

func TestSoftware(t *testing.T) {
	const (
		endless    = 100  // requests for each page, at which a crawl is taken never to end
		leastPlain = 1500 // requests that a plain crawl is given, or half as many again as sidecrawl took
	)
	add := table(t, "site\tcontent pages\tall by\tend\twithout learning: all by\tend\twget: all by\tend")
	for _, s := range allSoftware() {
		if s.size == 0 {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			site := s.install(t, s.size)
			if dir := os.Getenv("SIDECRAWL_ANSWERS"); dir != "" {
				site.KeepAnswers(t, filepath.Join(dir, fmt.Sprint(s.name, " ", s.size)))
			}
			got := crawlSoftware(t, site, endless*len(site.Content), true)
			most := max(leastPlain, got.requests*3/2)
			plain := crawlSoftware(t, site, most, false)
			peer := "-\t-"
			if isBench() {
				peer = wgetSoftware(t, site, most).String()
			}
			add("%s\t%d\t%s\t%s\t%s", s.name, len(site.Content), got, plain, peer)
			if !got.hasAll() || got.isStopped {
				t.Errorf("%d of %d pages in %d requests; want all, and an end", len(got.content), len(site.Content), got.requests)
			}
			s.owed(t, got, plain)
		})
	}
}
