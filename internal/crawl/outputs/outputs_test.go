package outputs_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/crawl/outputs"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func written(t *testing.T, dir folder.Dir) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, path := range append(testkit.Must(filepath.Glob(filepath.Join(dir.Graph(), "*"))), dir.Index(), dir.Report()) {
		files[filepath.Base(path)] = string(testkit.Must(os.ReadFile(path)))
	}
	return files
}

func TestEachRunWritesWhatARebuildDoes(t *testing.T) {
	for name, mishap := range map[string]func(dir folder.Dir) error{
		"undisturbed":       func(folder.Dir) error { return nil },
		"an edited index":   func(dir folder.Dir) error { return os.WriteFile(dir.Index(), []byte("edited\n"), 0o666) },
		"a lost graph file": func(dir folder.Dir) error { return os.Remove(filepath.Join(dir.Graph(), "host-edges.txt.gz")) },
		"an older record":   func(dir folder.Dir) error { return os.WriteFile(dir.State("outputs"), []byte("12345"), 0o666) },
		"no working files":  func(dir folder.Dir) error { return os.RemoveAll(dir.State("graph")) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := crawltest.New(t, "https://a.test/")
				c.Add("a.test", crawltest.Site{"/": crawltest.Page("/m", "https://b.test/"), "/m": crawltest.Page("/a", "/z"), "/a": crawltest.Page(), "/z": crawltest.Page()})
				c.Add("b.test", crawltest.Site{"/": crawltest.Page("https://c.test/")})
				c.Add("c.test", crawltest.Site{"/": crawltest.Page("https://a.test/")})
				for hops := range 4 {
					c.Config.Scope.MaxHops = hops
					c.Run()
					testkit.Must(0, mishap(c.Dir()))
				}
				c.Config.Scope.MaxHops++
				c.Run()
				updated := written(t, c.Dir())
				testkit.Must(0, outputs.Rebuild(c.Dir(), io.Discard))
				if diff := cmp.Diff(written(t, c.Dir()), updated); diff != "" || len(updated) != 8 {
					t.Errorf("%d files (-rebuilt +updated):\n%s", len(updated), diff)
				}
			})
		})
	}
}
