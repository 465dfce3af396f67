//go:build unix

package cluster_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/natstest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

func TestWorkersListEachPageOnceAndKeepSecretsOutOfNATS(t *testing.T) {
	const secret = "hunter2hunter2"
	t.Setenv("TEST_TOKEN", secret)
	f := newFleet(t, natstest.Start(t, 1, ""), "https://home.example/")
	f.Config.Scope.Within = "seed-domains"
	f.Config.Scope.OutsideHops = 1
	f.Config.Discovery.TDMRep = true
	f.Config.Network.SecretHeaders = map[string]config.Headers{"home.example": {"X-Badge": "${TEST_TOKEN}"}}
	want := map[parser.URL]string{"https://home.example/": "200  "}
	var links []string
	for i := range 6 {
		host := fmt.Sprintf("out%d.example", i)
		links = append(links, "https://"+host+"/")
		want[parser.URL(links[i])] = "200 https://home.example/ tdmrep"
		f.Add(host, ct.Site{"/": ct.Page("/too-far"), parser.TDMRepPath: ct.Text(`[{"location": "/", "tdm-reservation": 1}]`)})
	}
	f.Add("home.example", ct.Site{"/": func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Badge") == secret {
			ct.Page(links...)(w, r)
		}
	}})
	f.wantEnd(api.Finished, f.start(2)...)

	got := map[parser.URL]string{}
	for _, w := range f.workers {
		for row, err := range crawllog.Rows(t.Context(), w.Dir(), crawllog.Options{}) {
			testkit.Must(0, err)
			got[row.URL] += fmt.Sprintf("%d %s %s", *row.Status, row.FoundOn, row.OptOuts)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	var inNATS []byte
	files := os.DirFS(filepath.Dir(t.TempDir())) // which has the server's folder too
	testkit.Must(0, fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".blk" {
			content, _ := fs.ReadFile(files, path) // the server may just have dropped it
			inNATS = append(inNATS, content...)
		}
		return nil
	}))
	if bytes.Contains(inNATS, []byte(secret)) || bytes.Contains(inNATS, []byte("TEST_TOKEN")) || !bytes.Contains(inNATS, []byte("X-Badge")) {
		t.Error("NATS must hold the header's name, and nothing of its value")
	}
}
