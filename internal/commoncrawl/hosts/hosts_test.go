package hosts_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	keepsWWW  = "cc-main-2026-mar-apr-may"
	stripsWWW = "cc-main-2025-oct-nov-dec"
	crawl     = "CC-MAIN-2026-17"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sourceOf(m *mirrortest.Mirror, id string, level release.Level) hosts.Source {
	return hosts.Source{Release: release.Servers{Client: m.Client(), Mirror: m.URL}.ByID(id), Level: level, Workers: 2}
}

// table writes the rows of a scan as Parquet, and returns how SQL names the file.
func table[Row any](t *testing.T, scan func(add func(Row) error) error) string {
	t.Helper()
	var content bytes.Buffer
	out, path := listing.NewWriter[Row](&content, listing.Parquet), filepath.Join(t.TempDir(), "rows.parquet")
	check(t, errors.Join(scan(out.Write), out.Close(), os.WriteFile(path, content.Bytes(), 0o666)))
	return "read_parquet('" + path + "', file_row_number = true)"
}

func enriched(t *testing.T, s hosts.Source, limit int) string {
	t.Helper()
	return table(t, func(add func(hosts.Row) error) error { return s.Enrich(t.Context(), limit, add) })
}

func TestUK1996OnABadDay(t *testing.T) {
	m, prefix := mirrortest.New(t), testkit.Shared(t, "derived/uk-1996")+"/uk-1996-host-"
	lines := func(kind string) []string { return mirrortest.Lines(t, prefix+kind+".txt.gz") }
	m.Publish("uk-1996", "host", mirrortest.Graph{Ranks: lines("ranks"), Vertices: lines("vertices"), Edges: lines("edges")})
	m.Flaky.Store(true)
	s := sourceOf(m, "uk-1996", release.Host)
	s.Degrees = true
	mirrortest.SameRows(t,
		"SELECT file_row_number + 1, harmonic_val, pagerank_pos, pagerank_val, host_rev, node_id, in_degree, out_degree FROM "+enriched(t, s, 0),
		fmt.Sprintf(`WITH e(a, b) AS (FROM read_csv('%[1]sedges.txt.gz')), v(id, name) AS (FROM read_csv('%[1]svertices.txt.gz', header = false)),
		  r(h, hv, p, pv, name) AS (FROM read_csv('%[1]sranks.txt.gz', header = true, comment = ''))
		SELECT r.*, id, (SELECT count(*) FROM e WHERE b = id), (SELECT count(*) FROM e WHERE a = id) FROM r JOIN v USING (name)`, strings.ReplaceAll(prefix, "'", "''")))
	if m.Refused.Load() == 0 || m.Dropped.Load() == 0 {
		t.Error("the server gave no trouble")
	}
}

func TestDegrees(t *testing.T) {
	m, g := mirrortest.New(t), mirrortest.NewGraph("org.c", "org.a.www", "org.d", "org.b")
	degrees := func() (rows []hosts.Degree, err error) {
		m.Publish(keepsWWW, "host", g)
		err = hosts.Degrees(t.Context(), sourceOf(m, keepsWWW, release.Host).Release, release.Host, func(d hosts.Degree) error {
			rows = append(rows, d)
			return nil
		})
		return rows, err
	}
	want := []hosts.Degree{{"www.a.org", 0, 2, 1}, {"b.org", 1, 0, 2}, {"c.org", 2, 3, 0}, {"d.org", 3, 0, 2}}
	if got, err := degrees(); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	g.Edges = append(g.Edges, "0\t4")
	if got, err := degrees(); len(got) > 0 || err == nil || !strings.Contains(err.Error(), mirrortest.Part(keepsWWW, "edges", 2)+":2: ") {
		t.Errorf("with an edge to no node: %v, %v", got, err)
	}
}

func TestCapturesJoinUnderEachNaming(t *testing.T) {
	m := mirrortest.New(t)
	m.PublishIndex(mirrortest.Index{Crawl: crawl, Parts: 2}, []string{"a.org", "www.a.org", "x.a.org", "www.b.co.uk", "a-b.org", "unranked.org"})
	all := sourceOf(m, keepsWWW, release.Host)
	all.Crawls = []string{crawl}
	scan, err := all.Scan(t.Context())
	check(t, err)
	captured := table(t, func(add func(hosts.Captured) error) error { return hosts.Captures(t.Context(), scan, add) })
	mirrortest.SameRows(t, "SELECT url_host_name, "+mirrortest.Tallied+" FROM "+captured, "FROM "+m.Expected("url_host_name"))

	for _, test := range []struct {
		id    string
		level release.Level
		node  string
		names []string
	}{
		{keepsWWW, release.Host, "url_host_name", []string{"org.a.www", "org.quiet", "uk.co.b.www", "org.a", "org.a-b"}},
		{stripsWWW, release.Host, `regexp_replace(url_host_name, '^www\.', '')`, []string{"uk.co.b", "org.quiet", "org.a", "org.a.x"}},
		{keepsWWW, release.Domain, `regexp_replace(url_host_name, '^(www|x)\.', '')`, []string{"uk.co.b", "org.quiet", "org.a"}},
	} {
		m.Publish(test.id, string(test.level), mirrortest.NewGraph(test.names...))
		s := sourceOf(m, test.id, test.level)
		s.Degrees, s.Crawls = true, []string{crawl}
		sorted, picked := enriched(t, s, 0), enriched(t, s, 3)
		mirrortest.SameRows(t, "FROM "+picked, "FROM "+sorted+" WHERE harmonic_pos <= 3")
		mirrortest.SameRows(t, "SELECT host, "+mirrortest.Tallied+" FROM "+sorted, fmt.Sprintf(
			"FROM %s WHERE host IN (SELECT host FROM %s) UNION ALL SELECT 'quiet.org', 0, 0, 0, 0, 0, NULL, NULL, NULL, NULL, 0", m.Expected(test.node), sorted))
	}
}

func TestARankWithoutAVertexIsAnError(t *testing.T) {
	m, g := mirrortest.New(t), mirrortest.NewGraph("org.a", "org.b", "org.c")
	g.Ranks[2] += ".www"
	m.Publish(keepsWWW, "host", g)
	s := sourceOf(m, keepsWWW, release.Host)
	s.Degrees = true
	for _, limit := range []int{0, 2} {
		if err := s.Enrich(t.Context(), limit, func(hosts.Row) error { return nil }); err == nil || !strings.Contains(err.Error(), "row 2 of the rank table names org.b.www") {
			t.Errorf("limit %d: %v", limit, err)
		}
	}
}

func TestLookup(t *testing.T) {
	m := mirrortest.New(t)
	m.Publish(keepsWWW, "host", mirrortest.NewGraph("org.a.www", "org.a", "org.b", "org.c.www", "org.dd"))
	m.Publish(keepsWWW, "domain", mirrortest.NewGraph("uk.gov.www", "uk.co.b", "uk.gov"))
	for level, wants := range map[release.Level]map[string][]int64{
		release.Host:   {"a.org": {2, 1}, "www.a.org": {1, 2}, "www.b.org": {3}, "c.org": {4}, "d.org": nil, "x.b.org": nil},
		release.Domain: {"www.gov.uk": {1}, "news.b.co.uk": {2}, "gov.uk": {3}, "co.uk": nil},
	} {
		s := sourceOf(m, keepsWWW, level)
		_, err := s.OpenLookup(t.Context())
		check(t, err)
		m.Requests.Store(0)
		lookup, err := s.OpenLookup(t.Context())
		check(t, err)
		for name, want := range wants {
			found, err := lookup.Find(name)
			if err != nil || !slices.EqualFunc(found, want, func(r release.Rank, place int64) bool { return r.HarmonicPos == place }) {
				t.Errorf("%s %s: got %v, %v; want the places %v", level, name, found, err, want)
			}
		}
		if n := m.Requests.Load(); n > 0 {
			t.Errorf("cached look-ups made %d requests", n)
		}
	}
}

func TestLookupFollowsALocalTable(t *testing.T) {
	m := mirrortest.New(t)
	s := hosts.Source{Release: release.Servers{Client: m.Client(), Mirror: m.Dir}.ByID(keepsWWW), Level: release.Host}
	for place, names := range [][]string{{"org.a", "org.b"}, {"org.longer", "org.a", "org.c"}} {
		m.Publish(keepsWWW, "host", mirrortest.NewGraph(names...))
		lookup, err := s.OpenLookup(t.Context())
		check(t, err)
		if found, err := lookup.Find("a.org"); err != nil || len(found) != 1 || found[0].HarmonicPos != int64(place+1) {
			t.Errorf("in %v: %v, %v", names, found, err)
		}
	}
}

func TestLookupInTheRealTables(t *testing.T) {
	tables, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "cc/ranks"), "*-ranks.txt.gz"))
	m := mirrortest.New(t)
	m.Flaky.Store(true)
	for _, path := range tables {
		stem, rows := strings.TrimSuffix(filepath.Base(path), "-ranks.txt.gz"), mirrortest.Lines(t, path)
		id, level := stem[:strings.LastIndex(stem, "-")], stem[strings.LastIndex(stem, "-")+1:]
		m.Put(mirrortest.Prefix(id, level)+"-ranks.txt.gz", mirrortest.Gzip(rows...))
		lookup, err := sourceOf(m, id, release.Level(level)).OpenLookup(t.Context())
		check(t, err)
		for i := 1; i < len(rows); i += 37 {
			var want release.Rank
			_, _ = fmt.Sscan(rows[i], &want.HarmonicPos, &want.Harmonic, &want.PageRankPos, &want.PageRank, &want.Name, &want.Hosts) // a host's row ends sooner
			if found, err := lookup.Find(release.Reverse(want.Name)); err != nil || len(found) == 0 || found[0] != want {
				t.Errorf("%s: got %v, %v; want %q", stem, found, err, rows[i])
			}
		}
	}
}

func TestSQLiteIsReplacedWholeOrNotAtAll(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), "my hosts?#%.db"), errors.New("cut")
	write := func(name string, then error) error {
		_, err := hosts.WriteSQLite(t.Context(), path, func(add func(hosts.Row) error) error {
			row := hosts.NewRow(release.Rank{Name: name, HarmonicPos: 1, PageRank: 0.25})
			row.InDegree = new(int64(7))
			return errors.Join(add(row), then)
		})
		return err
	}
	check(t, errors.Join(write("org.first", nil), write("uk.co.o'b.www", nil)))
	if err := write("org.third", failure); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	plain := filepath.Join(filepath.Dir(path), "plain.db")
	check(t, os.Rename(path, plain))
	db, err := sql.Open("sqlite", plain)
	check(t, err)
	defer db.Close()
	var got string
	check(t, db.QueryRowContext(t.Context(), "SELECT group_concat(concat_ws(' ', host, registered_domain, pagerank_val, in_degree, typeof(url_count))) FROM hosts").Scan(&got))
	if want := "www.o'b.co.uk o'b.co.uk 0.25 7 null"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
