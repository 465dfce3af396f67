package shingle

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
	"github.com/sidecrawl/sidecrawl/parser"
)

func openDB(t *testing.T, dir string) *store.DB {
	t.Helper()
	db, err := store.Open(filepath.Join(dir, "db"), false)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() }) // the test may have closed it
	return db
}

func TestIndexFindsWhatAPageRepeats(t *testing.T) {
	dir := t.TempDir()
	db, m := openDB(t, dir), loadMemory(t, filepath.Join(dir, "none"))
	index := NewIndex(db)
	add := func(content string, id int64) int64 {
		sketch, _ := read(prose("head", 300)+content+prose("foot", 300)).Judge(m, "http://a.example/")
		marks := append([]Mark{{}}, index.Add(sketch, id)...)
		return marks[len(marks)-1].Original
	}
	article := func(id int64) string { return prose(fmt.Sprint("article", id), 100) }
	figures := func(key string) (table string) {
		random := simweb.Random(key)
		for range 40 {
			table += fmt.Sprintln(random.Uint32())
		}
		return table
	}
	for id := int64(1); id <= 150; id++ { // more than a block of the log
		if got := add(article(id), id); got != 0 {
			t.Errorf("article %d was taken for %d", id, got)
		}
	}
	add(figures("monday"), 200)

	db.Freeze()
	if err := db.Commit(); err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	db = openDB(t, dir)
	index = NewIndex(db)
	for i, test := range []struct {
		name, content string
		want          int64
	}{
		{"the same", article(10), 10},
		{"dated", article(20) + "Updated on 3 May 2031", 20},
		{"with an advert", prose("advert", 20) + article(140), 140},
		{"quoted in a listing", article(30) + article(31) + article(32), 0},
		{"half the same", article(40)[:300] + prose("ending", 50), 0},
		{"only the template", "", 0},
		{"another table", figures("tuesday"), 0},
	} {
		if got := add(test.content, int64(300+i)); got != test.want {
			t.Errorf("%s: found %d, want %d", test.name, got, test.want)
		}
	}
}

func TestAPageIsFoundThoughEarlierOnesHaveAllItsKeys(t *testing.T) {
	c := newCatalog(openDB(t, t.TempDir()))
	c.load()
	sketch, same := read(prose("entry", 100)).sketch(1, 0, 0, 0), [keys]uint64{7, 8}
	for id := range int64(perKey + 1) {
		c.add(sketch, id, same, false)
	}
	if got, want := c.find(same), []pageNumber{1, 2, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("found %v; want %v", got, want)
	}
}

func TestACatalogForgetsItsOldestPages(t *testing.T) {
	c := newCatalog(openDB(t, t.TempDir()))
	c.load()
	skipTo := func(last pageNumber) {
		for c.last < last {
			c.file(0, 2, [keys]uint64{})
		}
	}
	c.file(0, 1, [keys]uint64{9})
	skipTo(generation)
	c.file(0, 1, [keys]uint64{8})
	skipTo(generations * generation)
	if got := c.latest(1, 5); len(got) != 2 || len(c.find([keys]uint64{8, 9})) != 2 {
		t.Errorf("with its shelves full, the first site has the pages %v", got)
	}
	skipTo(generations*generation + 1)
	reloaded := &catalog{cards: c.cards}
	reloaded.load()
	for _, c := range []*catalog{c, reloaded} {
		want := []pageNumber{generation + 1}
		if got := c.latest(1, 5); !slices.Equal(got, want) || c.pagesOf(1) != 2 || !slices.Equal(c.find([keys]uint64{8, 9}), want) {
			t.Errorf("a page later, it has the pages %v, of %d", got, c.pagesOf(1))
		}
	}
}

// licensed is a source file with a line of its own.
func licensed(i int) testPage {
	name := prose(fmt.Sprint("file", i), 2)
	return testPage{parser.URL(fmt.Sprint("http://a.example/src/", i)), name, prose("licence", 250) + prose(fmt.Sprint("code", i), 12)}
}

func TestMarksAreWithdrawnWhenTheirTextProvesToBeATemplate(t *testing.T) {
	for name, test := range map[string]struct {
		files   int
		settles bool
	}{
		"as the site grows":   {files: 62},
		"at the end of a run": {files: 30, settles: true},
	} {
		c := newTestCrawl(t)
		c.addOthers(130, "", "")
		for i := range 5 {
			c.add(licensed(i))
		}
		id, _ := c.add(testPage{"http://a.example/copy", "", prose("other3", 50) + "again"})
		if len(c.originals) != 5 {
			t.Errorf("%s: at first the marks are %v", name, c.originals)
		}
		for i := 5; i < test.files; i++ {
			c.add(licensed(i))
		}
		if test.settles {
			c.note(c.Settle())
		}
		if want := map[int64]int64{id: 4}; !maps.Equal(c.originals, want) || len(c.Settle()) > 0 {
			t.Errorf("%s: the marks are %v; want %v", name, c.originals, want)
		}
	}
}

// Two pages alone cannot show that what they share is not their site's template.
func TestAMarkIsMadeWhenItsTextProvesToBeNoTemplate(t *testing.T) {
	c, text := newTestCrawl(t), prose("text", 300)
	c.add(testPage{"http://a.example/1", "Ice", text + prose("old", 8)})
	if _, original := c.add(testPage{"http://a.example/2", "Ice, printed", text + prose("new", 8)}); original != 0 {
		t.Errorf("the second page is at once near page %d", original)
	}
	c.addOthers(1, "", "")
	if c.originals[2] != 1 {
		t.Errorf("after a third the marks are %v", c.originals)
	}
}

func TestARestartChangesNoMark(t *testing.T) {
	marksOf := func(restartAt int) (marks []Mark) {
		dir := t.TempDir()
		db, m := openDB(t, dir), loadMemory(t, filepath.Join(dir, "none"))
		index := NewIndex(db)
		for i := range 160 {
			if i == restartAt {
				db.Freeze()
				if err := db.Commit(); err != nil || db.Close() != nil {
					t.Fatal(err)
				}
				db = openDB(t, dir)
				index = NewIndex(db)
			}
			page := licensed(i)
			if i < 130 {
				page.text = prose("menu", 100) + prose(fmt.Sprint(i%100), 100)
			}
			marks = append(marks, index.Add(page.sketch(m), int64(1+i))...)
		}
		return append(marks, index.Settle()...)
	}
	want := marksOf(-1)
	if len(want) != 30+2*29 {
		t.Errorf("%d changes; want 30 copies, and 29 marks made and withdrawn", len(want))
	}
	for _, at := range []int{1, 110, 140, 159} {
		if got := marksOf(at); !slices.Equal(got, want) {
			t.Errorf("with a restart before page %d, the changes are %v; want %v", at, got, want)
		}
	}
}
