package graphfile

import (
	"fmt"
	"io"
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
		"nodes=260000000\narcs=8000000000": "need 118 GB of memory, and 16 GB is available",
	} {
		prefix := filepath.Join(t.TempDir(), "many")
		testkit.Must(0, os.WriteFile(prefix+".graph", nil, 0o666))
		testkit.Must(0, os.WriteFile(prefix+".properties", []byte("graphclass=it.unimi.dsi.webgraph.BVGraph\n"+size), 0o666))
		g := testkit.Must(Open(t.Context(), prefix, Options{Servers: release.Servers{Client: download.New(nil)}}))
		if _, err := g.load(t.Context(), Ranking, 16e9); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATextGraphThatCannotFitIsRefusedWithWhatItNeeds(t *testing.T) {
	var vertices, edges []byte
	for id := range 1000 {
		vertices = fmt.Appendf(vertices, "%d\tcom.a%03d\n", id, id)
		for step := range 10 {
			edges = fmt.Appendf(edges, "%d\t%d\n", id, (id+step)%1000)
		}
	}
	dir := t.TempDir()
	for name, text := range map[string][]byte{"host-vertices.txt.gz": vertices, "host-edges.txt.gz": edges} {
		testkit.Must(0, release.WriteFile(filepath.Join(dir, name), func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		}))
	}
	g := testkit.Must(Open(t.Context(), dir, Options{Servers: release.Servers{Client: download.New(nil)}}))
	for _, available := range []int64{1e3, 250e3} { // too little for the nodes, and for the edges
		const want = "has 1,000 nodes and 10,000 edges, which need 297 kB of memory"
		if _, err := g.load(t.Context(), Ranking, available); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("with %d bytes: got %v, want %s", available, err, want)
		}
	}
	if _, err := g.load(t.Context(), Reading, 250e3); err != nil {
		t.Errorf("less work should fit: %v", err)
	}
}
