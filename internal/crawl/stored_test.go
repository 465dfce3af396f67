package crawl_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// storedCrawl is the crawl whose folders are kept in testdata/midway, and the pages
// that it reaches. The folders depend on it, so it must not change.
func storedCrawl(t *testing.T) (c *ct.Crawl, pages []string) {
	c = ct.New(t, "a.test", "https://b.test/")
	c.Config.Scope.MaxHops = 3
	for host, other := range map[string]string{"a.test": "b.test", "b.test": "a.test"} {
		site := ct.Site{"/robots.txt": ct.Text(closedRobots), "/": ct.Page("/moved", "/closed", "https://"+other+"/"), "/moved": ct.Redirect("/1")}
		for i := 1; i < 32; i++ { // a binary tree, of which three levels are within reach
			site[fmt.Sprint("/", i)] = ct.Page(fmt.Sprint("/", 2*i), fmt.Sprint("/", 2*i+1))
		}
		c.Add(host, site)
		pages = append(pages, ct.URLs("https://"+host, "/ /moved /1 /2 /3 /4 /5 /6 /7")...)
	}
	return c, pages
}

// Each folder was cut off after a checkpoint, with later entries to replay and a WARC
// file open. Once its format has been released it is never written again. To write
// the folder of the present format:
//
//	SIDECRAWL_REGENERATE=1 go test ./internal/crawl -run TestStoredCrawlsResume
func TestStoredCrawlsResume(t *testing.T) {
	stored := func(format int) string {
		return filepath.Join(testkit.Root(t), "testdata", "midway", fmt.Sprint("format-", format))
	}
	if os.Getenv("SIDECRAWL_REGENERATE") != "" {
		ct.Case(t, "regenerate", func(t *testing.T) {
			c, _ := storedCrawl(t)
			c.CutPowerAfter(13 * time.Second)
			for name, content := range c.Files("*/*") {
				if strings.Contains(content, filepath.Dir(c.Config.Output)) {
					t.Fatalf("%s holds a path of this machine", name)
				}
			}
			if err := errors.Join(os.RemoveAll(stored(folder.Format)), os.CopyFS(stored(folder.Format), os.DirFS(c.Config.Output))); err != nil {
				t.Fatal(err)
			}
		})
	}
	for format := 1; format <= folder.Format; format++ {
		ct.Case(t, fmt.Sprint("format ", format), func(t *testing.T) {
			c, pages := storedCrawl(t)
			if err := os.CopyFS(c.Config.Output, os.DirFS(stored(format))); err != nil {
				t.Fatal(err)
			}
			archived := c.Records("response")
			left := slices.DeleteFunc(slices.Clone(pages), func(u string) bool { return archived[u] != nil })
			if len(left) == 0 || len(left) == len(pages) {
				t.Fatalf("%d of %d pages are left, which is not midway", len(left), len(pages))
			}

			time.Sleep(time.Hour) // the virtual clock starts where the folder's did
			if status := c.Run(); status.State != api.Finished || status.Pages != int64(len(pages)) {
				t.Errorf("%s with %d pages of %d", status.State, status.Pages, len(pages))
			}
			c.WantRequested(left...)
			c.WantSound()
			if edges := c.Graph("host-edges"); edges != "0\t1\n1\t0\n" {
				t.Errorf("host edges %q", edges)
			}
		})
	}
}
