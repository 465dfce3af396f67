package release_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
)

func manyNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("com.%x", uint32(i)*2654435761)
	}
	return names
}

func TestDamageNamesItsPlaceAndIsNotKept(t *testing.T) {
	g := mirrortest.NewGraph(manyNames(9)...)
	ranks, whole := mirrortest.Prefix(testID, "host")+"-ranks.txt.gz", mirrortest.Gzip(g.Ranks...)
	wrongSum := bytes.Clone(whole)
	wrongSum[len(whole)-6]++
	for name, test := range map[string]struct {
		path    string
		content []byte // nil for none
		want    string
	}{
		"malformed rank":      {ranks, mirrortest.Gzip(g.Ranks[0], g.Ranks[1], "2\tx\t1\t0.5\tcom.a"), `:3: "2\tx`},
		"rank without a name": {ranks, mirrortest.Gzip("1\t1\t1\t1"), ":1: "},
		"not a number":        {ranks, mirrortest.Gzip("1\tNaN\t1\t1\tcom.a"), ":1: "},
		"cut":                 {ranks, whole[:len(whole)-3], ":11: the file is cut short"},
		"wrong checksum":      {ranks, wrongSum, ":11: the file is damaged"},
		"empty":               {ranks, []byte{}, ":1: not a gzip file"},
		"no line":             {ranks, mirrortest.Gzip(), " is empty"},
		"lines ending in CR":  {ranks, mirrortest.Gzip(strings.Join(g.Ranks, "\r")), ":1: the lines end in CR"},
		"an error page":       {ranks, []byte("<html>Please log in</html>"), ":1: not a gzip file"},
		"endless line":        {ranks, mirrortest.Gzip(strings.Repeat("1", 70_000)), ":1: the line is longer"},
		"malformed vertex":    {mirrortest.Part(testID, "vertices", 1), mirrortest.Gzip(g.Vertices[3], "4 com.a"), `:2: "4 com.a"`},
		"skipped vertex":      {mirrortest.Part(testID, "vertices", 1), mirrortest.Gzip(g.Vertices[4]), ":1: found node 4 where 3"},
		"malformed edge":      {mirrortest.Part(testID, "edges", 2), mirrortest.Gzip("1\t2", "1\t-2"), `:2: "1\t-2"`},
		"missing part":        {mirrortest.Part(testID, "edges", 2), nil, ": file does not exist"},
	} {
		t.Run(name, func(t *testing.T) {
			m := mirrortest.New(t)
			m.Publish(testID, "host", g)
			m.Put(test.path, test.content)
			if test.content == nil {
				_ = os.Remove(filepath.Join(m.Dir, test.path))
			}
			r := release.Servers{Client: m.Client(), Mirror: m.URL}.ByID(testID)
			readAll := func() error {
				return errors.Join(
					r.Ranks(t.Context(), release.Host, func(release.Rank) error { return nil }),
					r.Vertices(t.Context(), release.Host, func(int64, []byte) error { return nil }),
					r.Edges(t.Context(), release.Host, func(_, _ int64) error { return nil }))
			}
			if err := readAll(); err == nil || !strings.Contains(err.Error(), test.path+test.want) {
				t.Errorf("error = %v, want %q", err, test.path+test.want)
			}
			m.Publish(testID, "host", g)
			if err := readAll(); err != nil {
				t.Errorf("once the server is mended: %v", err)
			}
		})
	}
}

func TestScanSaysItsSizeFirst(t *testing.T) {
	m := mirrortest.New(t)
	m.Publish(testID, "host", mirrortest.NewGraph(manyNames(9)...))
	var said strings.Builder
	client := m.Client()
	client.Progress = &said
	var size int
	for part := range 3 {
		content, _ := os.ReadFile(filepath.Join(m.Dir, mirrortest.Part(testID, "edges", part)))
		size += len(content)
	}
	err := release.Servers{Client: client, Mirror: m.URL}.ByID(testID).Edges(t.Context(), release.Host, func(_, _ int64) error { return release.ErrStop })
	if want := fmt.Sprintf("Reading host edges: up to %d B in 3 files\n", size); err != nil || said.String() != want {
		t.Errorf("said %q, want %q: %v", &said, want, err)
	}
}
