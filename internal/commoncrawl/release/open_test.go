package release_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const testID = "cc-main-2026-jan-feb-mar"

func rankedNames(ranks []release.Rank) (names []string) {
	for _, rank := range ranks {
		names = append(names, rank.Name)
	}
	return names
}

func openSpec(t *testing.T, servers release.Servers, spec string) *release.Release {
	t.Helper()
	r, err := servers.Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryKindOfSpec(t *testing.T) {
	m := mirrortest.New(t)
	m.Flaky.Store(true)
	m.List(testID, "CC-MAIN-2026-08", "CC-MAIN-2026-04")
	graphs := map[release.Level]mirrortest.Graph{release.Host: mirrortest.NewGraph("org.b.www", "com.a", "net.c"), release.Domain: mirrortest.NewGraph("org.b", "com.a", "net.c")}
	for level, g := range graphs {
		m.Publish(testID, string(level), g)
		for _, prefix := range []string{"crawl/graph/", "flat/uk-"} {
			for kind, lines := range map[string][]string{"ranks": g.Ranks, "vertices": g.Vertices, "edges": g.Edges} {
				m.Put(prefix+string(level)+"-"+kind+".txt.gz", mirrortest.Gzip(lines...))
			}
		}
	}
	folder, prefix := "/projects/hyperlinkgraph/"+testID, "/"+mirrortest.Prefix(testID, "host")
	for name, test := range map[string]struct{ mirror, spec string }{
		"latest":               {m.URL, "latest"},
		"latest, as typed":     {m.URL + "/", " Latest "},
		"id":                   {m.URL, strings.ToUpper(testID)},
		"id in a local mirror": {m.Dir, testID},
		"mirror URL":           {"", m.URL + "/"},
		"release URL":          {"", m.URL + folder + "/"},
		"prefix URL":           {"", m.URL + prefix},
		"file URL":             {"", m.URL + prefix + "-ranks.txt.gz"},
		"mirror folder":        {"", m.Dir},
		"local copy":           {"", m.Dir + folder + "/"},
		"prefix in a copy":     {"", m.Dir + prefix},
		"crawl folder":         {"", m.Dir + "/crawl"},
		"its graph folder":     {"", m.Dir + "/crawl/graph"},
		"a prefix in that":     {"", m.Dir + "/crawl/graph/host"},
		"folder of files":      {"", m.Dir + "/flat"},
		"prefix":               {"", m.Dir + "/flat/uk-host"},
		"prefix without level": {"", m.Dir + "/flat/uk"},
		"one of the files":     {"", m.Dir + "/flat/uk-host-edges.txt.gz"},
	} {
		t.Run(name, func(t *testing.T) {
			first := openSpec(t, release.Servers{Client: m.Client(), Mirror: test.mirror}, test.spec)
			pinned := openSpec(t, release.Servers{Client: m.Client()}, first.Spec)
			for level, g := range graphs {
				for _, r := range []*release.Release{first, pinned} {
					var vertices, edges int
					ranks, err := r.Top(t.Context(), release.Query{Level: level, N: 1})
					err = errors.Join(err,
						r.Vertices(t.Context(), level, func(int64, []byte) error { vertices++; return nil }),
						r.Edges(t.Context(), level, func(_, _ int64) error { edges++; return nil }))
					if err != nil || !strings.HasSuffix(g.Ranks[1], "\t"+ranks[0].Name) || vertices != 3 || edges != len(g.Edges) {
						t.Errorf("%s, %s: %v, %d vertices, %d edges: %v", r.Spec, level, ranks, vertices, edges, err)
					}
				}
			}
		})
	}

	r := openSpec(t, release.Servers{Client: m.Client()}, m.URL+folder)
	if crawls, err := r.Crawls(t.Context()); !slices.Equal(crawls, []string{"CC-MAIN-2026-04", "CC-MAIN-2026-08"}) {
		t.Errorf("the crawls of a release on a mirror are %v: %v", crawls, err)
	}
	if crawls, err := openSpec(t, release.Servers{Client: m.Client()}, m.Dir+"/crawl").Crawls(t.Context()); crawls != nil || err != nil {
		t.Errorf("the crawls of a crawl folder are %v: %v", crawls, err)
	}
}

func TestSpecsThatNameNoGraph(t *testing.T) {
	m := mirrortest.New(t)
	m.Put("two/a-host-ranks.txt.gz", nil)
	m.Put("two/b-host-ranks.txt.gz", nil)
	m.Put("graphinfo.json", []byte("<html>"))
	for spec, want := range map[string]string{
		"":                "no graph at",
		m.Dir + "/absent": "not a folder, a file or the prefix",
		t.TempDir():       "holds no graph files",
		m.Dir + "/two":    "holds 2 graphs",
		"latest":          "graphinfo.json is not a list of releases",
		"cc-main-1999":    "has no host-ranks.txt.gz (looked for " + m.URL,
	} {
		r, err := release.Servers{Client: m.Client(), Mirror: m.URL}.Open(t.Context(), spec)
		if err == nil {
			_, err = r.Top(t.Context(), release.Query{Level: release.Host, N: 1})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", spec, err, want)
		}
	}
}

func TestTableSavedByAnEditor(t *testing.T) {
	m := mirrortest.New(t)
	m.Put("top.tsv", []byte("\uFEFF"+strings.Join(mirrortest.NewGraph("com.a", "com.b").Ranks, "\r\n")))
	ranks, err := openSpec(t, release.Servers{Client: m.Client()}, filepath.Join(m.Dir, "top.tsv")).Top(t.Context(), release.Query{Level: release.Host, N: 5})
	if !slices.Equal(rankedNames(ranks), []string{"com.a", "com.b"}) {
		t.Errorf("ranks = %v, %v", ranks, err)
	}
}

func TestLayoutsOf2017(t *testing.T) {
	m := mirrortest.New(t)
	servers := release.Servers{Client: m.Client(), Mirror: m.URL}
	for _, test := range []struct {
		id           string
		level        release.Level
		suffix, path string
	}{
		{"cc-main-2017-feb-mar-apr-hostgraph", release.Host, "-vertices.txt.gz", "vertices.txt.gz"},
		{"cc-main-2017-may-jun-jul", release.Domain, ".stats", "domaingraph/bvgraph.stats"},
		{"cc-main-2017-may-jun-jul", release.Host, "-t.graph", "hostgraph/bvgraph-t.graph"},
	} {
		m.Put("projects/hyperlinkgraph/"+test.id+"/"+test.path, nil)
		if location, _, err := servers.ByID(test.id).Find(t.Context(), test.level, test.suffix); !strings.HasSuffix(location, test.path) {
			t.Errorf("%v: found %q, %v", test, location, err)
		}
	}
	if location, _, err := servers.ByID("cc-main-2017-feb-mar-apr-hostgraph").Find(t.Context(), release.Domain, "-vertices.txt.gz"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a release of hosts alone has domains at %q: %v", location, err)
	}
}

func TestRealListing(t *testing.T) {
	content, err := os.ReadFile(testkit.Shared(t, "cc/graphinfo.json"))
	if err != nil {
		t.Fatal(err)
	}
	m := mirrortest.New(t)
	m.Put("graphinfo.json", content)
	servers := release.Servers{Client: m.Client(), Mirror: m.URL}
	listed, err := servers.List(t.Context())
	if err != nil || len(listed) != 49 || listed[0].Stats[release.Host].Arcs != 9422229117 || openSpec(t, servers, "latest").ID != "cc-main-2026-feb-mar-apr" {
		t.Fatalf("%d releases: %v", len(listed), err)
	}
	hasChanged := false
	for _, entry := range slices.Backward(listed) {
		hasChanged = hasChanged || entry.ID == "cc-main-2025-26-nov-dec-jan"
		if servers.ByID(entry.ID).StripsWWW() == hasChanged {
			t.Errorf("%s: StripsWWW = %t", entry.ID, hasChanged)
		}
	}
}
