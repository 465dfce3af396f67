package crawl_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// damageable is a small crawl with every kind of entry and record, and the pages that it reaches.
// Under each limit of its scope there are pages that it must not reach.
func damageable(t *testing.T) (c *ct.Crawl, pages []string) {
	c = ct.New(t, "http://a.test/", "http://old.test/")
	c.Config.Scope.MaxHops = 2
	c.Config.Scope.Within = "seed-hosts"
	c.Config.Archive.FileSize = 10_000
	c.Add("old.test", ct.Site{"/": ct.Status(301, "Location", "http://b.test/")})
	c.Add("outside.test", ct.Site{})
	for host, other := range map[string]string{"a.test": "b.test", "b.test": "a.test"} {
		c.Add(host, ct.Site{
			"/robots.txt": ct.Text(closedRobots),
			"/":           ct.Page("/moved", "/closed", "/copy", "http://"+other+"/", "http://outside.test/"),
			"/moved":      ct.Redirect("/1"),
			"/1":          ct.Page("/2"),
			"/2":          ct.Page("/too-far"),
			"/copy":       ct.Body("text/html", `<a href="/behind-copy">the same on both hosts</a>`),
		})
		pages = append(pages, ct.URLs("http://"+host, "/ /moved /1 /2 /copy /behind-copy")...)
	}
	return c, append(pages, "http://old.test/")
}

func stopAfter(t *testing.T, c *ct.Crawl, d time.Duration) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	if status := testkit.Must(crawl.Run(ctx, c.Config, c.Options)); status.State != api.Stopped {
		t.Fatalf("the crawl is %s, and not midway", status.State)
	}
}

func flip(path string, at int64) {
	content := testkit.Must(os.ReadFile(path))
	content[at] ^= 0x10
	testkit.Must(0, os.WriteFile(path, content, 0o666))
}

func sizeOf(path string) int64 { return testkit.Must(os.Stat(path)).Size() }

// wantRefused requires that a crawl names the remedy and the damaged file, and asks for nothing.
func wantRefused(t *testing.T, c *ct.Crawl, file string) {
	t.Helper()
	before := len(c.Web.Requests())
	_, err := crawl.Run(t.Context(), c.Config, c.Options)
	if !errors.Is(err, folder.ErrDamaged) || !strings.Contains(err.Error(), "verify --repair") || !strings.Contains(err.Error(), file) || len(c.Web.Requests()) > before {
		t.Fatalf("after %d more requests: %v", len(c.Web.Requests())-before, err)
	}
}

// wantWhole requires that a crawl ends as an undisturbed one does.
func wantWhole(t *testing.T, c *ct.Crawl, pages []string) {
	t.Helper()
	if status := c.Run(); status.State != api.Finished || status.Pages != int64(len(pages)) {
		t.Errorf("%s with %d pages of %d", status.State, status.Pages, len(pages))
	}
	archived := c.Records("response")
	maps.Copy(archived, c.Records("revisit"))
	maps.DeleteFunc(archived, func(u string, _ []archive.Record) bool { return strings.HasSuffix(u, "/robots.txt") })
	if diff := cmp.Diff(slices.Sorted(slices.Values(pages)), slices.Sorted(maps.Keys(archived))); diff != "" {
		t.Errorf("the archive (-want +got):\n%s", diff)
	}
	if edges := c.Graph("host-edges"); edges != "0\t1\n0\t3\n1\t0\n1\t3\n2\t1\n" {
		t.Errorf("host edges %q", edges)
	}
	c.WantSound()
}

func TestEveryKindOfEntryMayBeLost(t *testing.T) {
	const midway = 7 * time.Second
	kinds := map[string]int{} // the first entry of each
	ct.Case(t, "none", func(t *testing.T) {
		c, pages := damageable(t)
		stopAfter(t, c, midway)
		for i, e := range slices.Backward(entriesOf(c)) {
			kinds[kindOf(&e.Entry)] = i
		}
		if len(kinds) < 11 {
			t.Fatalf("the journal has %v", kinds)
		}
		wantWhole(t, c, pages)
	})
	for kind, i := range kinds {
		ct.Case(t, kind, func(t *testing.T) {
			c, pages := damageable(t)
			stopAfter(t, c, midway)
			flip(c.Dir().Journal(), entriesOf(c)[i].Offset+int64(i%3*9)) // the length, or the payload
			if result := testkit.Must(crawl.Verify(c.Dir())); !strings.Contains(strings.Join(result.Problems, ""), "verify --repair") {
				t.Errorf("verify says %+v", result)
			}
			repair(t, c)
			wantWhole(t, c, pages)
			c.WantRequested(pages...) // each once: what the archive has is not fetched again
		})
	}
}

func entriesOf(c *ct.Crawl) (entries []journal.Framed) {
	file := testkit.Must(journal.Open(c.Dir().Journal()))
	defer file.Close()
	for e, err := range file.From(0) {
		entries = append(entries, testkit.Must(e, err))
	}
	return entries
}

func kindOf(e *journal.Entry) string {
	switch v := e.Visit; {
	case v != nil && v.Purpose == journal.Robots:
		return "robots.txt"
	case v != nil:
		return fmt.Sprint("visit with status ", v.Status)
	case e.Seeds != nil:
		return fmt.Sprint(len(e.Seeds.List), " seeds")
	case e.Start != nil:
		return "start"
	case e.Opened != "":
		return "file"
	case e.Moved != "":
		return "move"
	case e.Stop != "":
		return "stop"
	}
	return "other"
}

func TestDamageIsRefusedAndRepaired(t *testing.T) {
	cut := func(name string, size func(int64) int64) func(*ct.Crawl) string {
		return func(c *ct.Crawl) string {
			testkit.Must(0, os.Truncate(c.Dir().State(name), size(sizeOf(c.Dir().State(name)))))
			return name
		}
	}
	half := func(size int64) int64 { return size / 2 }
	for name, damage := range map[string]func(*ct.Crawl) (file string){
		"journal cut in half":    cut("journal", half),
		"journal emptied":        cut("journal", func(int64) int64 { return 0 }),
		"state.db cut to 16 KiB": cut("state.db", func(int64) int64 { return 16 << 10 }),
		"a URL changed in state.db": func(c *ct.Crawl) string {
			content := strings.ReplaceAll(c.Files("state/state.db")["state/state.db"], "/behind-copy", "/behind-cozy")
			testkit.Must(0, os.WriteFile(c.Dir().State("state.db"), []byte(content), 0o666))
			return "state.db"
		},
		"journal cut, state.db gone": func(c *ct.Crawl) string {
			testkit.Must(0, os.Remove(c.Dir().State("state.db")))
			return cut("journal", half)(c)
		},
	} {
		ct.Case(t, name, func(t *testing.T) {
			c, pages := damageable(t)
			stopAfter(t, c, 7*time.Second)
			wantRefused(t, c, damage(c))
			repair(t, c)
			wantWhole(t, c, pages)
			c.WantRequested(pages...)
		})
	}
}

func TestOpenFileThatIsLost(t *testing.T) {
	killed := func(t *testing.T) (c *ct.Crawl, pages []string, open string) {
		c, pages = damageable(t)
		c.Config.Archive.FileSize = 1 << 20 // so that it began before the checkpoint
		c.CutPowerAfter(11 * time.Second)
		return c, pages, testkit.Must(filepath.Glob(filepath.Join(c.Dir().WARC(), "*.open")))[0]
	}
	ct.Case(t, "is fetched again", func(t *testing.T) {
		c, pages, open := killed(t)
		testkit.Must(0, os.Remove(open))
		wantRefused(t, c, filepath.Base(open))
		repair(t, c)
		wantWhole(t, c, pages)
	})
	ct.Case(t, "may be put back", func(t *testing.T) {
		c, pages, open := killed(t)
		testkit.Must(0, os.Rename(open, c.Config.Output+".away"))
		wantRefused(t, c, filepath.Base(open))
		testkit.Must(0, os.Rename(c.Config.Output+".away", open))
		wantWhole(t, c, pages)
		c.WantRequested(pages...)
	})
	ct.Case(t, "in part", func(t *testing.T) {
		c, pages, open := killed(t)
		testkit.Must(0, os.Truncate(open, 900))
		wantRefused(t, c, filepath.Base(open))
		repair(t, c)
		wantWhole(t, c, pages)
	})
	ct.Case(t, "is not one that has been sealed", func(t *testing.T) {
		c, pages, open := killed(t)
		repair(t, c)
		testkit.Must(0, os.Remove(strings.TrimSuffix(open, archive.OpenSuffix)))
		c.Run()
		c.WantRequested(pages...)
	})
}
