package release_test

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
)

// FuzzTables reads one text as a rank table, as vertices and as edges.
func FuzzTables(f *testing.F) {
	f.Add("#harmonicc_pos\n1\t2.5E7\t3\t0.1\tcom.example\t12")
	f.Add("0\tcom.example\t3\r\n\n1\torg.example")
	f.Add("0\t1\n1\t0")
	prefix := filepath.Join(f.TempDir(), "web-host")
	f.Fuzz(func(t *testing.T, text string) {
		packed := mirrortest.Gzip(text)
		for _, kind := range []string{"ranks", "vertices", "edges"} {
			if err := os.WriteFile(prefix+"-"+kind+".txt.gz", packed, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		r, err := release.Servers{Client: download.New(io.Discard)}.Open(t.Context(), prefix)
		if err != nil {
			t.Fatal(err)
		}
		ranksErr := r.Ranks(t.Context(), release.Host, func(rank release.Rank) error {
			if rank.HarmonicPos < 1 || rank.PageRankPos < 1 || math.IsNaN(rank.Harmonic-rank.Harmonic+rank.PageRank-rank.PageRank) || rank.Name == "" {
				t.Errorf("took %+v for a rank", rank)
			}
			return nil
		})
		edgesErr := r.Edges(t.Context(), release.Host, func(from, to int64) error {
			if from < 0 || to < 0 {
				t.Errorf("took %d and %d for ids", from, to)
			}
			return nil
		})
		var next int64
		nodesErr := r.Nodes(t.Context(), release.Host, func(id int64, name []byte, _ int64) error {
			next++
			if id != next-1 || len(name) == 0 {
				t.Errorf("node %d is %d, %q", next-1, id, name)
			}
			return nil
		})
		for _, err := range []error{ranksErr, edgesErr, nodesErr} {
			if err != nil && !strings.Contains(err.Error(), prefix) {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
