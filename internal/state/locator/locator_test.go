package locator

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const visits = 1500

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func visit(i int) *journal.Visit {
	var links journal.Links
	for n := range i % 40 {
		links = append(links, parser.Link{URL: parser.URL(fmt.Sprintf("https://far.example/%d/%%7e%d", i/10, n))})
	}
	return &journal.Visit{
		Links:  links,
		URL:    parser.URL(fmt.Sprintf("https://www.site%d.example/%d", i%100, i)),
		Addr:   netip.AddrFrom4([4]byte{192, 0, 2, byte(i % 50)}),
		Stored: journal.Stored{File: "one.warc.gz"},
	}
}

// record appends entries as a crawl does, and returns the offset of the last.
func record(t *testing.T, dir folder.Dir, entries ...journal.Entry) (last int64) {
	t.Helper()
	must(t, os.MkdirAll(dir.State(), 0o777))
	file, err := journal.OpenAppend(dir.Journal())
	must(t, err)
	w, err := Open(dir, file)
	must(t, err)
	for _, e := range entries {
		last, err = file.Append(&e)
		must(t, err)
		w.Add(&e, last)
	}
	must(t, w.Close())
	must(t, file.Close())
	return last
}

func fill(t *testing.T) (dir folder.Dir, last int64) {
	t.Helper()
	dir, entries := folder.Dir(t.TempDir()), []journal.Entry{{Start: &journal.Start{}}}
	for i := range visits {
		entries = append(entries, journal.Entry{Visit: visit(i)})
	}
	return dir, record(t, dir, entries...)
}

func found(t *testing.T, dir folder.Dir, topics ...Topic) (urls []string) {
	t.Helper()
	for e, err := range Search(dir, topics...) {
		must(t, err)
		if e.Visit != nil {
			urls = append(urls, string(e.Visit.URL))
		}
	}
	return urls
}

func TestSearchFindsAllAndLittleElse(t *testing.T) {
	dir, _ := fill(t)
	for name, c := range map[string]struct {
		topic Topic
		wants func(i int) bool
	}{
		"host":    {Domain("www.site7.example"), func(i int) bool { return i%100 == 7 }},
		"domain":  {Domain("site7.example"), func(i int) bool { return i%100 == 7 }},
		"suffix":  {Domain("example"), func(int) bool { return true }},
		"address": {Address(visit(3).Addr), func(i int) bool { return i%50 == 3 }},
		"URL":     {URL(visit(1234).URL), func(i int) bool { return i == 1234 }},
	} {
		got, wanted := found(t, dir, c.topic), 0
		for i := range visits {
			if !c.wants(i) {
				continue
			}
			wanted++
			if !slices.Contains(got, string(visit(i).URL)) {
				t.Errorf("%s: %s was not found", name, visit(i).URL)
			}
		}
		if len(got) > wanted+5 {
			t.Errorf("%s: %d visits were read for %d", name, len(got), wanted)
		}
	}
}

func TestSearchFollowsRobotsAndEndsOfFiles(t *testing.T) {
	dir, elsewhere := folder.Dir(t.TempDir()), visit(1)
	elsewhere.Purpose, elsewhere.For = journal.Robots, "https://a.example:8443"
	record(t, dir, journal.Entry{Visit: elsewhere}, journal.Entry{Visit: visit(2)}, journal.Entry{Visit: visit(3)},
		journal.Entry{Opened: "two.warc.gz"}, journal.Entry{Visit: visit(4)}, journal.Entry{Visit: visit(5)})
	want := []string{string(visit(1).URL), string(visit(3).URL), string(visit(5).URL)}
	if got := found(t, dir, Robots("a.example")); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func linking(t *testing.T, dir folder.Dir, u parser.URL) (urls []string) {
	t.Helper()
	for v, err := range Referrers(dir, u) {
		must(t, err)
		urls = append(urls, string(v.URL))
	}
	return urls
}

func TestReferrersAreAllFoundAndLittleElse(t *testing.T) {
	dir, _ := fill(t)
	wanted, read := 0, 0
	for i := 39; i < visits; i += 40 {
		got := linking(t, dir, parser.URL(fmt.Sprintf("http://www.far.example/%d/~%d", i/10, i%29)))
		for source := i - 9; source <= i; source++ {
			wanted++
			if !slices.Contains(got, string(visit(source).URL)) {
				t.Errorf("%s was not found", visit(source).URL)
			}
		}
		read += len(got)
	}
	if extra, rows := read-wanted, visits*visits/40; extra > rows/250 {
		t.Errorf("%d of %d rows matched falsely", extra, rows)
	}
}

func TestAHoleWithinALongRowHidesNoLink(t *testing.T) {
	dir, v := folder.Dir(t.TempDir()), visit(0)
	for n := range maxWords*linksPerWord + 10 {
		v.Links = append(v.Links, parser.Link{URL: parser.URL(fmt.Sprint("https://far.example/", n))})
	}
	record(t, dir, journal.Entry{Visit: v}, journal.Entry{Visit: visit(40)})
	path := dir.State(linkTable().name)
	content, err := os.ReadFile(path)
	must(t, err)
	clear(content[4096 : len(content)/2])
	must(t, os.WriteFile(path, content, 0o666))
	for _, link := range v.Links[:3] {
		if got := linking(t, dir, link.URL); !slices.Equal(got, []string{string(v.URL)}) {
			t.Errorf("%s is linked from %v", link.URL, got)
		}
	}
}

func TestTheFilesAreOnlyACache(t *testing.T) {
	dir, _ := fill(t)
	for file, search := range map[string]func() []string{
		topicTable().name: func() []string { return found(t, dir, Domain("site7.example")) },
		linkTable().name:  func() []string { return linking(t, dir, visit(visits - 1).Links[0].URL) },
	} {
		path, want := dir.State(file), search()
		whole, err := os.ReadFile(path)
		must(t, err)
		for name, content := range map[string][]byte{
			"empty":   {},
			"cut":     whole[:len(whole)/2+5],
			"a hole":  slices.Concat(whole[:4096], make([]byte, 4096), whole[8192:]),
			"garbage": []byte(strings.Repeat("garbage", 100)),
		} {
			must(t, os.WriteFile(path, content, 0o666))
			got := search()
			if len(got) > len(want)+2 || slices.ContainsFunc(want, func(u string) bool { return !slices.Contains(got, u) }) {
				t.Errorf("%s, %s: found %v, want %v", file, name, got, want)
			}
			record(t, dir)
			if mended, _ := os.ReadFile(path); !slices.Equal(mended, whole) {
				t.Errorf("%s, %s: opening did not restore the file", file, name)
			}
		}
	}
}

func TestRowsOfLostEntriesAreDropped(t *testing.T) {
	dir, last := fill(t)
	must(t, os.Truncate(dir.Journal(), last))
	record(t, dir, journal.Entry{Visit: visit(visits + 7)}, journal.Entry{Visit: visit(visits + 8)})
	if got := found(t, dir, URL(visit(visits+7).URL)); !slices.Contains(got, string(visit(visits+7).URL)) {
		t.Errorf("the entry that took a lost one's place was not found: %v", got)
	}
}
