package crawl_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestManualsHoldEveryPageThatWgetReaches(t *testing.T) {
	if testing.Short() {
		t.Skip("crawls 100 MB twice")
	}
	wget, binary := testkit.Program(t, "wget", "the wget package"), testkit.Binary(t)
	for name, dir := range map[string]string{
		"python3.11-doc":    "/usr/share/doc/python3.11/html",
		"postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
		"sqlite3-doc":       "/usr/share/doc/sqlite3",
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Need(t, filepath.Join(dir, "index.html"), name)
			var wgetPages sync.Map
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				file := filepath.Join(dir, path.Clean(r.URL.Path))
				content, err := os.ReadFile(file)
				if err != nil {
					http.NotFound(w, r)
					return
				}
				if strings.HasPrefix(r.UserAgent(), "Wget") && filepath.Ext(file) == ".html" {
					wgetPages.Store(r.RequestURI, true)
				}
				http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(content))
			}))
			defer server.Close()

			c := ct.New(t, server.URL+"/index.html")
			c.Config.Scope.Within, c.Config.Scope.MaxHops = "seed-hosts", 50
			c.Config.Politeness.HostDelay.Duration, c.Config.Politeness.IPDelay.Duration, c.Config.Politeness.LatencyFactor = 0, 0, 0
			for _, command := range [][]string{
				{wget, "--no-config", "--no-proxy", "-q", "-r", "-l", "inf", "--delete-after", "-P", t.TempDir(), server.URL + "/index.html"},
				{binary, "crawl", c.WriteConfig()},
			} {
				run := exec.CommandContext(t.Context(), command[0], command[1:]...)
				const wgetMetA404 = 8
				if output, err := run.CombinedOutput(); err != nil && run.ProcessState.ExitCode() != wgetMetA404 {
					t.Fatalf("%v\n%s", err, output)
				}
			}

			responses, revisits, count := c.Records("response"), c.Records("revisit"), 0
			for target := range wgetPages.Range {
				u, _ := parser.ParseURL(fmt.Sprint(server.URL, target))
				count++
				if len(responses[string(u)])+len(revisits[string(u)]) != 1 {
					t.Errorf("%s is not in the archive once", target)
				}
			}
			t.Logf("wget reached %d pages", count)
			if count < 500 {
				t.Error("that is too few for this manual")
			}
		})
	}
}
