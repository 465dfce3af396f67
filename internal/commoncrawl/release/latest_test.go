package release_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
)

func TestLatestHasWhatIsNeeded(t *testing.T) {
	const newest, before, oldest = "cc-main-2026-mar-apr-may", "cc-main-2026-feb-mar-apr", testID
	m := mirrortest.New(t)
	m.Put("graphinfo.json", []byte(`[{"id":"`+newest+`"},{"id":"`+before+`"},{"id":"`+oldest+`"}]`))
	g := mirrortest.NewGraph("com.a", "com.b", "com.c")
	for _, id := range []string{newest, before, oldest} {
		m.Publish(id, "host", g)
	}
	m.Publish(before, "domain", g)
	for _, part := range []string{mirrortest.Part(newest, "vertices", 1), mirrortest.Part(before, "edges", 2)} {
		if err := os.Remove(filepath.Join(m.Dir, part)); err != nil {
			t.Fatal(err)
		}
	}
	for needs, want := range map[release.Needs]string{
		{}:                            newest,
		{Level: release.Domain}:       before,
		{Vertices: true}:              before,
		{Vertices: true, Edges: true}: oldest,
		{Level: release.Page}:         newest, // whose error will name the file
	} {
		if got := openSpec(t, release.Servers{Client: m.Client(), Mirror: m.URL, Needs: needs}, "latest").ID; got != want {
			t.Errorf("%+v: latest is %s, want %s", needs, got, want)
		}
	}
}

func TestLatestCrawl(t *testing.T) {
	m := mirrortest.New(t)
	m.List(testID, "CC-MAIN-2026-04", "CC-MAIN-2026-08")
	m.Put("CC-MAIN-2026-08", nil)
	m.Put("CC-MAIN-2026-12", nil)
	expect := func(want string) {
		t.Helper()
		got, err := release.Servers{Client: m.Client(), Mirror: m.URL}.LatestCrawl(t.Context(), func(crawl string) string { return crawl })
		if got != want {
			t.Errorf("got %s, want %s: %v", got, want, err)
		}
	}
	expect("CC-MAIN-2026-08")
	m.Put("collinfo.json", []byte(`[{"id":"CC-MAIN-2026-17"},{"id":"CC-MAIN-2026-12"},{"id":"CC-MAIN-2026-08"}]`))
	expect("CC-MAIN-2026-12")
}

func TestEmptyListIsNotKept(t *testing.T) {
	m := mirrortest.New(t)
	servers := release.Servers{Client: m.Client(), Mirror: m.URL}
	m.Put("graphinfo.json", []byte("[]"))
	if _, err := servers.List(t.Context()); err == nil {
		t.Error("an empty list passed")
	}
	m.List(testID)
	if listed, err := servers.List(t.Context()); len(listed) != 1 {
		t.Errorf("listed %v: %v", listed, err)
	}
}

func TestEdgesAreDownloadedOnce(t *testing.T) {
	m, g := mirrortest.New(t), mirrortest.NewGraph("com.a", "com.b", "com.c", "com.d", "com.e")
	m.Publish(testID, "host", g)
	servers := release.Servers{Client: m.Client(), Mirror: m.URL}
	cut, seen := errors.New("cut short"), 0
	err := servers.ByID(testID).Edges(t.Context(), release.Host, func(_, _ int64) error {
		seen++
		if seen == len(g.Edges) {
			return cut
		}
		return nil
	})
	if !errors.Is(err, cut) {
		t.Fatal(err)
	}
	for part := range 3 {
		m.Put(mirrortest.Part(testID, "edges", part), nil)
	}
	seen = 0
	err = servers.ByID(testID).Edges(t.Context(), release.Host, func(_, _ int64) error { seen++; return nil })
	if err != nil || seen != len(g.Edges) {
		t.Errorf("the cache gave %d of %d edges: %v", seen, len(g.Edges), err)
	}
}
