package backlinks

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// store is a folder whose lock and journal are held, as by a running crawl.
type store struct {
	*testing.T
	dir  folder.Dir
	file *journal.File
}

func newStore(t *testing.T) store {
	s := store{T: t, dir: folder.Dir(t.TempDir())}
	unlock, err := s.dir.Lock()
	s.must(err)
	s.file, err = journal.OpenAppend(s.dir.Journal())
	s.must(err)
	t.Cleanup(func() { unlock(); s.must(s.file.Close()) })
	return s
}

func (s store) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s store) add(visits ...journal.Visit) {
	for _, v := range visits {
		_, err := s.file.Append(&journal.Entry{Visit: &v})
		s.must(err)
	}
}

func (s store) links(typed string, level release.Level, f Filter) (rows []Row) {
	s.Helper()
	target, err := ParseTarget(typed, level)
	s.must(err)
	x, err := Open(s.Context(), s.dir, nil)
	s.must(err)
	defer x.Close()
	for row, err := range x.Links(s.Context(), target, f) {
		s.must(err)
		rows = append(rows, row)
	}
	return rows
}

func (s store) segments() []string {
	paths, _ := filepath.Glob(s.dir.State("backlinks", "v1-*"))
	return paths
}

func day(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.UTC) }

func anchors(source parser.URL, on int, targets ...parser.URL) journal.Visit {
	v := journal.Visit{URL: source, Start: day(on), Status: 200}
	for _, target := range targets {
		v.Links = append(v.Links, parser.Link{URL: target})
	}
	return v
}

func TestTargets(t *testing.T) {
	s := newStore(t)
	all := []parser.URL{
		"https://a.com/", "http://a.com/p", "https://a.com/p", "https://a.com/p?q", "https://a.com.:8443/r", "https://www.a.com/",
		"https://a-b.com/", "https://ba.com/", "http://xn--bcher-kva.de/%C3%BC", "http://10.0.0.1/", "http://[::1]:81/", "ftp://x.ac.uk/f",
	}
	s.add(anchors("https://source.org/", 1, all...))
	for _, c := range []struct {
		typed string
		level release.Level
		want  []int
	}{
		{"a.com", "", []int{0, 1, 2, 3, 4, 5}},
		{" A.COM. ", release.Host, []int{0, 1, 2, 3, 4}},
		{"www.a.com", "", []int{5}},
		{"https://www.a.com/x", release.Domain, []int{0, 1, 2, 3, 4, 5}},
		{"https://a.com", "", []int{0}},
		{"a.com", release.Page, []int{0}},
		{"HTTPS://a.com:443/p#top", "", []int{2}},
		{"a.com/p", "", []int{1, 2}},
		{"bücher.de/ü", "", []int{8}},
		{"10.0.0.1", "", []int{9}},
		{"::1", "", []int{10}},
		{"ac.uk", "", []int{11}},
		{"nowhere.org", "", nil},
	} {
		var got []int
		for _, row := range s.links(c.typed, c.level, Filter{}) {
			got = append(got, slices.Index(all, row.Target))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q as %q: got %v, want %v", c.typed, c.level, got, c.want)
		}
	}
	for _, typed := range []string{"", "two words", "*.a.com", "/path", "me@a.com", "https://"} {
		if _, err := ParseTarget(typed, ""); !errors.Is(err, ErrTarget) {
			t.Errorf("%q: got %v", typed, err)
		}
	}
}

// expected works the links to a host or domain out from all the visits.
func expected(visits []journal.Visit, inside func(parser.URL) bool, f Filter) (rows []Row) {
	visits = slices.Clone(visits)
	slices.SortStableFunc(visits, func(a, b journal.Visit) int { return a.Start.Compare(b.Start) })
	latest, seen, first := map[parser.URL]journal.Visit{}, map[parser.URL]time.Time{}, map[string]time.Time{}
	name := func(v journal.Visit, l parser.Link) string { return fmt.Sprint(v.URL, l.URL, l.Kind, l.Nofollow) }
	for _, v := range visits {
		if v.Status == 304 {
			seen[v.URL] = v.Start
		} else if v.SetsLinks() {
			latest[v.URL], seen[v.URL] = v, v.Start
			for _, l := range v.Links {
				if first[name(v, l)].IsZero() {
					first[name(v, l)] = v.Start
				}
			}
		}
	}
	for _, v := range latest {
		for _, l := range v.Links {
			if inside(l.URL) && (f.Internal || !inside(v.URL)) && (!f.SkipNofollow || !l.Nofollow) && (f.Kinds == nil || l.Kind == f.Kinds[0]) {
				rows = append(rows, Row{v.URL, l.URL, l.Kind.String(), l.Text, l.Nofollow, v.Noindex, first[name(v, l)], seen[v.URL], v.Addr.String()})
			}
		}
	}
	return rows
}

func TestAGrowingJournalAgreesWithAModel(t *testing.T) {
	s, random := newStore(t), rand.New(rand.NewPCG(5, 6))
	var urls []parser.URL
	for i := range 16 {
		urls = append(urls, parser.URL(fmt.Sprintf("https://%s/%d", []string{"a.com", "www.a.com", "ba.com", "b.org"}[i%4], i/4)))
	}
	var visits []journal.Visit
	for round := range 60 {
		for range random.IntN(6) {
			v := anchors(urls[random.IntN(len(urls))], round/4+random.IntN(5)) // out of order, with ties
			v.Status, v.Noindex, v.Addr = []int{200, 200, 200, 304, 404, 503, 0}[random.IntN(7)], random.IntN(2) == 0, netip.AddrFrom4([4]byte{192, 0, 2, byte(round)})
			for _, i := range random.Perm(len(urls))[:random.IntN(10)] {
				v.Links = append(v.Links, parser.Link{URL: urls[i], Kind: parser.Kind(random.IntN(2)), Nofollow: random.IntN(4) == 0, Text: fmt.Sprint(round)})
			}
			s.add(v)
			visits = append(visits, v)
		}
		f := []Filter{{}, {Internal: true}, {SkipNofollow: true}, {Kinds: []parser.Kind{parser.Frame}}}[round%4]
		for target, inside := range map[string]func(parser.URL) bool{
			"www.a.com": func(u parser.URL) bool { return u.Host() == "www.a.com" },
			"a.com":     func(u parser.URL) bool { return parser.Site(u.Host()) == "a.com" },
		} {
			unordered := cmpopts.SortSlices(func(a, b Row) bool { return a.Source+a.Target < b.Source+b.Target })
			if diff := cmp.Diff(expected(visits, inside, f), s.links(target, "", f), unordered); diff != "" {
				t.Fatalf("round %d, %s, %+v:\n%s", round, target, f, diff)
			}
		}
		if n := len(s.segments()); n > bits.Len(uint(len(visits)))+1 {
			t.Fatalf("%d segments for %d visits", n, len(visits))
		}
	}
}

func fill(s store, pages int) {
	for i := range pages {
		s.add(anchors(parser.URL(fmt.Sprintf("https://b.org/%d", i)), 1, "https://a.com/"))
	}
}

func TestTheIndexIsExtendedNotRebuilt(t *testing.T) {
	s := newStore(t)
	fill(s, 50)
	s.links("a.com", "", Filter{})
	first := s.segments()[0]
	s.must(os.Chtimes(first, day(1), day(1)))
	s.add(anchors("https://c.org/", 2, "https://a.com/"))
	rows := s.links("a.com", "", Filter{})
	if info, err := os.Stat(first); err != nil || !info.ModTime().Equal(day(1)) || len(rows) != 51 {
		t.Errorf("%d rows; the first segment: %v, %v", len(rows), info, err)
	}
}

func TestRecoversFromACutJournalAndACutSegment(t *testing.T) {
	s := newStore(t)
	fill(s, 3)
	size := s.file.Size()
	s.add(anchors("https://lost.org/", 1, "https://a.com/"))
	s.links("a.com", "", Filter{})
	s.must(s.file.Truncate(size))
	s.add(anchors("https://kept.org/", 1, "https://a.com/"))
	for range 2 {
		if rows := s.links("a.com", "", Filter{}); len(rows) != 4 || rows[3].Source != "https://kept.org/" || len(s.segments()) != 1 {
			t.Errorf("got %v in %v", rows, s.segments())
		}
		s.must(os.Truncate(s.segments()[0], 20))
	}
}

func TestQueriesRunBesideEachOtherAndAWriter(t *testing.T) {
	s := newStore(t)
	var readers sync.WaitGroup
	for i := range 24 {
		s.add(anchors(parser.URL(fmt.Sprintf("https://b.org/%d", i)), 1, "https://a.com/"))
		for range 2 {
			readers.Go(func() {
				x := testkit.Must(Open(t.Context(), s.dir, nil))
				defer x.Close()
				rows := 0
				for row, err := range x.Links(t.Context(), testkit.Must(ParseTarget("a.com", "")), Filter{}) {
					testkit.Must(row, err)
					rows++
				}
				if rows <= i {
					t.Errorf("after %d visits: %d rows", i+1, rows)
				}
			})
		}
		if i%4 == 3 {
			readers.Wait()
		}
	}
}

func TestGlobalLinks(t *testing.T) {
	s := newStore(t)
	const target = "https://www.shop.a.co.uk/x|y?q=1"
	s.add(journal.Visit{URL: "http://b.org/1?p=2", Start: day(1), Status: 200, Title: "One|Two", Addr: netip.MustParseAddr("192.0.2.1"), Links: journal.Links{
		{URL: target, Text: "a|b\n", Nofollow: true}, {URL: "http://www.b.org/"}, {URL: "https://c.org/i.png", Kind: parser.Embed},
	}}, anchors("https://b.org/2", 5, target), anchors("https://one.github.io/", 2, "https://two.github.io/"), anchors("https://b.org/3", 3))
	x, err := Open(t.Context(), s.dir, nil)
	s.must(err)
	defer x.Close()
	domain, _ := ParseTarget("a.co.uk", "")
	const (
		link   = "a.co.uk|www.shop|/x%7Cy|q=1|2|b.org|"
		hosted = "two.github.io||/||2|one.github.io|/||2||0|0|2026-03-02|"
		pages  = "b.org|/1|p=2|1|One Two|192.0.2.1|2026-03-01|1|1|0\nb.org|/2||2|||2026-03-05|0|1|0\n"
	)
	for _, c := range []struct {
		layout Layout
		target Target
		want   string
	}{
		{LinkLines, domain, link + "/1|p=2|1|a b\\n|1|0|2026-03-01|192.0.2.1\n" + link + "/2||2||0|0|2026-03-05|\n"},
		{CompactLines, Target{}, hosted + "2026-03-02||1\n" + link + "/2||2||0|0|2026-03-01|2026-03-05||2\n"},
		{PageLines, domain, pages},
		{PageLines, Target{}, "one.github.io|/||2|||2026-03-02|0|1|0\n" + pages + "b.org|/3||2|||2026-03-03|0|0|0\n"},
	} {
		var out strings.Builder
		s.must(x.Export(t.Context(), &out, c.layout, c.target, Filter{}))
		if diff := cmp.Diff(c.want, out.String()); diff != "" {
			t.Errorf("%s of %q:\n%s", c.layout, c.target.Name, diff)
		}
	}
}
