package graph_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sidecrawl/sidecrawl/graph"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func drawVisit(t *rapid.T) *journal.Visit {
	url := rapid.Custom(func(t *rapid.T) string {
		host := rapid.SampledFrom([]string{"a.test", "www.a.test", "b.test", "b.test:81", "c.example", "192.0.2.1", "d.test"}).Draw(t, "host")
		return rapid.SampledFrom([]string{"http://", "https://"}).Draw(t, "scheme") + host + rapid.SampledFrom([]string{"/", "/x"}).Draw(t, "path")
	})
	status := rapid.SampledFrom([]int{0, 200, 200, 301, 304, 404, 503}).Draw(t, "status")
	v := visit(url.Draw(t, "url"), rapid.Int64Range(0, 9).Draw(t, "second"), status, rapid.SliceOfN(url, 0, 3).Draw(t, "links")...)
	v.Purpose = rapid.SampledFrom([]journal.Purpose{journal.Page, journal.Page, journal.Robots, journal.Asset}).Draw(t, "purpose")
	v.Fallback = rapid.SampledFrom([]uint8{0, 0, 3}).Draw(t, "fallback")
	return v
}

// Between updates the journal grows or loses its end, and the working files may be damaged or lost.
func TestUpdateGivesWhatBuildDoes(t *testing.T) {
	testkit.Property(t, func(rt *rapid.T) {
		dir := folder.Dir(crawlOf(t))
		file := testkit.Must(journal.OpenAppend(dir.Journal()))
		defer file.Close()
		var offsets []int64
		for range rapid.IntRange(1, 4).Draw(rt, "runs") {
			for _, v := range rapid.SliceOfN(rapid.Custom(drawVisit), 0, 6).Draw(rt, "visits") {
				offsets = append(offsets, testkit.Must(file.Append(&journal.Entry{Time: time.Unix(file.Size(), 0), Visit: v})))
			}
			got := describe(t, testkit.Must(graph.Update(t.Context(), string(dir), nil)))
			want := describe(t, testkit.Must(graph.Build(t.Context(), string(dir), graph.Options{})))
			if !slices.Equal(got, want) {
				rt.Fatalf("got %q\nwant %q", got, want)
			}

			kept, _ := filepath.Glob(filepath.Join(dir.State("graph"), "*"))
			if len(kept) == 0 || len(offsets) == 0 {
				continue
			}
			victim := rapid.SampledFrom(kept).Draw(rt, "file")
			switch rapid.SampledFrom([]string{"none", "none", "none", "flip", "remove", "cut"}).Draw(rt, "mishap") {
			case "flip":
				content := testkit.Must(os.ReadFile(victim))
				content[len(content)/2] ^= 1
				check(os.WriteFile(victim, content, 0o666))
			case "remove":
				check(os.Remove(victim))
			case "cut":
				check(file.Truncate(offsets[len(offsets)/2]))
				offsets = offsets[:len(offsets)/2]
			}
		}
	})
}

func TestUpdateReadsOnlyWhatIsNew(t *testing.T) {
	dir := crawlOf(t, visit("http://a.test/", 1, 200, "http://b.test/"))
	testkit.Must(graph.Update(t.Context(), dir, nil))
	file := testkit.Must(journal.OpenAppend(folder.Dir(dir).Journal()))
	defer file.Close()
	offset := testkit.Must(file.Append(&journal.Entry{Visit: visit("http://a.test/", 2, 200, "http://c.test/")}))

	var read int64
	g := testkit.Must(graph.Update(t.Context(), dir, func(done, _ int64) { read = done }))
	if got, want := describe(t, g), []string{"test.a crawled test.c", "test.c linked"}; !slices.Equal(got, want) || read != file.Size()-offset {
		t.Errorf("got %q from %d bytes, want %q from %d", got, read, want, file.Size()-offset)
	}
}
