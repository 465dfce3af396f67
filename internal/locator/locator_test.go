package locator

import (
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const visits = 3000

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func visit(i int) *journal.Visit {
	return &journal.Visit{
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
		if must(t, err); e.Visit != nil {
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
			if wanted++; !slices.Contains(got, string(visit(i).URL)) {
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

func TestTheFileIsOnlyACache(t *testing.T) {
	dir, _ := fill(t)
	path, want := dir.State(fileName), found(t, dir, Domain("site7.example"))
	whole, err := os.ReadFile(path)
	must(t, err)
	for name, content := range map[string][]byte{
		"empty":   {},
		"cut":     whole[:len(whole)/2+5],
		"a hole":  slices.Concat(whole[:4096], make([]byte, 4096), whole[8192:]),
		"garbage": []byte(strings.Repeat("garbage", 100)),
	} {
		must(t, os.WriteFile(path, content, 0o666))
		if got := found(t, dir, Domain("site7.example")); !slices.Equal(got, want) {
			t.Errorf("%s: found %d visits, want %d", name, len(got), len(want))
		}
		record(t, dir)
		if mended, _ := os.ReadFile(path); !slices.Equal(mended, whole) {
			t.Errorf("%s: opening did not restore the file", name)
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
