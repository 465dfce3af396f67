package shingle

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/store"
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
		original, _ := index.Add(sketch, id)
		return original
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

func TestAnOldSketchHoldsNoKeyOfANewPage(t *testing.T) {
	dir := t.TempDir()
	sketch, _ := read(prose("article", 300)).Judge(loadMemory(t, filepath.Join(dir, "none")), "http://a.example/")
	old := slices.Clone(sketch)
	clear(old[layoutAt:keysAt])
	index := NewIndex(openDB(t, dir))
	index.log.Append(append(old, 1, 0, 0, 0, 0, 0, 0, 0)) // as the first release stored it
	for i, want := range []int64{0, 2} {
		if got, _ := index.Add(sketch, int64(2+i)); got != want {
			t.Errorf("page %d was taken for %d, want %d", 2+i, got, want)
		}
	}
}

func TestKeysOfLongPagesUseAllTheirBits(t *testing.T) {
	m, topBytes := loadMemory(t, filepath.Join(t.TempDir(), "none")), map[byte]bool{}
	for page := range 10 {
		sketch, _ := read(prose(fmt.Sprint(page), 5000)).Judge(m, "http://a.example/")
		for key := range slices.Chunk(sketch[keysAt:wholeAt], 4) {
			topBytes[key[3]] = true
		}
	}
	if len(topBytes) < 25 {
		t.Errorf("the keys begin in only %d ways, so those of unrelated pages would collide", len(topBytes))
	}
}

func TestATextIsFoundThoughEarlierOnesHaveAllItsKeys(t *testing.T) {
	dir := t.TempDir()
	index, m := NewIndex(openDB(t, dir)), loadMemory(t, filepath.Join(dir, "none"))
	var sketches []Sketch
	for id := range int64(perKey) {
		sketch, _ := read(prose(fmt.Sprint("entry", id), 100)).Judge(m, "http://a.example/")
		sketches = append(sketches, sketch)
		copy(sketch[keysAt:], sketches[0][keysAt:])
		if original, found := index.Add(sketch, id); found {
			t.Errorf("entry %d was taken for %d", id, original)
		}
	}
	for id, sketch := range sketches {
		if original, found := index.Add(sketch, 99); !found || original != int64(id) {
			t.Errorf("a copy of entry %d: found is %t, and the original %d", id, found, original)
		}
	}
}
