package graphfile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestAGraphThatCannotFitIsRefusedUnread(t *testing.T) {
	for size, want := range map[string]string{
		"nodes=3000000000\narcs=0":         "3,000,000,000 nodes, and a graph in memory has fewer than 2^31",
		"nodes=260000000\narcs=8000000000": "take at least 104 GB of memory, and this machine has 16 GB",
		"nodes=5000000\narcs=50000000":     "<nil>",
	} {
		prefix := filepath.Join(t.TempDir(), "many")
		testkit.Must(0, os.WriteFile(prefix+".graph", nil, 0o666))
		testkit.Must(0, os.WriteFile(prefix+".properties", []byte("graphclass=it.unimi.dsi.webgraph.BVGraph\n"+size), 0o666))
		g := testkit.Must(Open(t.Context(), prefix, Options{Servers: release.Servers{Client: download.New(nil)}}))
		if got := fmt.Sprint(g.fits(16e9)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
