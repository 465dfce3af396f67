package shingle

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/parser"
)

// A testPage's text is HTML.
type testPage struct {
	url         parser.URL
	title, text string
}

func extract(u parser.URL, html string) parser.Page {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return new(parser.Extractor).Extract(parser.Response{URL: u, Status: 200, Header: header, Body: []byte(html)})
}

func (p testPage) sketch(m *Memory) Sketch {
	page := extract(p.url, "<html>"+p.text)
	page.Title = p.title
	text := NewText()
	text.ReadPage(&page)
	sketch, _ := text.Judge(m, p.url)
	return sketch
}

// testCrawl is an index with its pages' marks. A page's id is its number, from one.
type testCrawl struct {
	*Index
	memory    *Memory
	pages     int64
	originals map[int64]int64
}

func newTestCrawl(t *testing.T) *testCrawl {
	dir := t.TempDir()
	return &testCrawl{Index: NewIndex(openDB(t, dir)), memory: loadMemory(t, filepath.Join(dir, "none")), originals: map[int64]int64{}}
}

// add returns a page's id, and that of its original as it first seems.
func (c *testCrawl) add(p testPage) (id, original int64) {
	c.pages++
	c.note(c.Add(p.sketch(c.memory), c.pages))
	return c.pages, c.originals[c.pages]
}

func (c *testCrawl) note(marks []Mark) {
	for _, mark := range marks {
		c.originals[mark.Page] = mark.Original
		if mark.Original == 0 {
			delete(c.originals, mark.Page)
		}
	}
}

// addOthers adds so many pages with a text of their own to a.example.
func (c *testCrawl) addOthers(count int, title, menu string) {
	for range count {
		c.add(testPage{parser.URL(fmt.Sprint("http://a.example/other", c.pages)), title, menu + prose(fmt.Sprint("other", c.pages), 50)})
	}
}

// links returns so many, of three words each.
func links(key string, n int) (list string) {
	for i := range n {
		list += fmt.Sprintf(`<a href="%d">%s</a>`, i, prose(fmt.Sprint(key, i), 3))
	}
	return list
}

func TestWhichPagesAreNear(t *testing.T) {
	menu, long, short := prose("menu", 300), prose("long", 400), prose("short", 36)
	reference := func(name string) string {
		return menu + name + " removes an old " + name + " from the catalogue\n" + short + "only the owner may drop a " + name
	}
	parts := func(first int) (table string) {
		for i := range 20 {
			table += fmt.Sprintln("size", first+i)
		}
		return menu + short + table
	}
	digits := func(key string) (table string) {
		random := simweb.Random(key)
		for range 2000 {
			table += fmt.Sprintln(random.IntN(4))
		}
		return menu + table
	}
	const a, b, elsewhere = "http://a.example/a", "http://a.example/b", "http://b.example/b"
	for name, test := range map[string]struct {
		first, second testPage
		isNear        bool
	}{
		"two entries of a reference":            {testPage{a, "Parser", reference("parser")}, testPage{b, "Index", reference("index")}, false},
		"products that differ by size":          {testPage{a, "Bolt M 3", menu + short + "3 mm"}, testPage{b, "Bolt M 4", menu + short + "4 mm"}, false},
		"one title over other figures":          {testPage{a, "Shop", parts(100)}, testPage{b, "Shop", parts(200)}, false},
		"one title over other articles":         {testPage{a, "Shop", menu + short}, testPage{b, "Shop", menu + prose("other", 30)}, false},
		"a third of it rewritten":               {testPage{a, "Ice", menu + long + prose("old", 200)}, testPage{b, "Ice", menu + long + prose("new", 200)}, false},
		"two tables of a few digits":            {testPage{a, "Rain", digits("may")}, testPage{b, "Rain", digits("june")}, false},
		"two entries beside one section's menu": {testPage{a, "Get", short + long + "returns the value of the setting, or else its default"}, testPage{b, "Set", prose("other", 36) + long + "returns nothing at all, whether it was set before or not"}, false},
		"two indexes of signs":                  {testPage{a, "Index of *", "<main>" + short + "</main>"}, testPage{b, "Index of +", "<main>" + short + prose("plus", 10) + "</main>"}, false},
		"a name in main, beside a list of all":  {testPage{a, "Ice", "<main>ice</main>" + long}, testPage{b, "Snow", "<main>snow</main>" + long}, false},
		"texts in what is called a menu":        {testPage{a, "Ice", menu + `<div class="sidebar">` + short + "</div>"}, testPage{b, "Snow", menu + `<div class="sidebar">` + prose("other", 9) + "</div>"}, false},
		"articles beside what is called main":   {testPage{a, "Shop", "<main>" + short + "</main>" + long}, testPage{b, "Shop", "<main>" + short + "</main>" + prose("other", 400)}, false},
		"one with an article beside it":         {testPage{a, "Shop", "<main>" + short + "</main>"}, testPage{b, "Shop", "<main>" + short + "</main>" + long}, false},
		"lists that are called menus":           {testPage{a, "Shop", menu + "<nav>" + links("old", 30) + "</nav>"}, testPage{b, "Shop", menu + "<nav>" + links("new", 30) + "</nav>"}, false},
		"a list with more entries":              {testPage{a, "Ice", menu + links("old", 12)}, testPage{b, "Ice", menu + links("old", 12) + links("new", 8)}, false},
		"a list of the same links":              {testPage{a, "Ice", menu + links("old", 40) + "one"}, testPage{b, "All on ice", menu + links("old", 40) + "two"}, true},
		"a short text under other menus":        {testPage{a, "Ice 1.0", "<nav>" + links("old", 9) + "</nav>" + prose("text", 60)}, testPage{b, "Ice 2.0", "<nav>" + links("new", 9) + "</nav>" + prose("text", 60)}, true},
		"a counter":                             {testPage{a, "Shop", menu + short + "seen 7"}, testPage{b, "Shop", menu + short + "seen 8"}, true},
		"a notice on a short page":              {testPage{a, "Ice", menu + short}, testPage{b, "Ice", menu + prose("notice", 25) + short}, true},
		"another advert":                        {testPage{a, "Ice", menu + long + prose("old", 20)}, testPage{b, "Ice", menu + long + prose("new", 20)}, true},
		"other neighbours":                      {testPage{a, "Ice", menu + "Before: Snow\n" + short + "After: Rock and scree\n"}, testPage{b, "Ice", menu + "Zuvor: Schnee\n" + short + "Danach: Fels und Schutt\n"}, true},
		"another title":                         {testPage{a, "Ice", menu + long}, testPage{b, "Ice, printed", menu + long}, true},
		"another site's template":               {testPage{a, "Ice", menu + long + prose("more", 800)}, testPage{elsewhere, "On ice", prose("frame", 300) + long + prose("more", 800)}, true},
	} {
		c := newTestCrawl(t)
		c.addOthers(6, "Shop", menu) // by which the sites show their templates
		for i := range 6 {
			c.add(testPage{parser.URL(fmt.Sprint(elsewhere, i)), "", prose("frame", 300) + prose(fmt.Sprint(i), 50)})
		}
		first, _ := c.add(test.first)
		second, original := c.add(test.second)
		c.note(c.Settle())
		if got, settled := original == first, c.originals[second] == first; got != test.isNear || settled != test.isNear {
			t.Errorf("%s: near is %t, and then %t", name, got, settled)
		}
	}
}

// A section of a large site has a menu of its own, which is on too few pages to be the site's template.
func TestPagesDoNotRepeatEachOtherByTheMenuOfTheirSection(t *testing.T) {
	c := newTestCrawl(t)
	c.addOthers(100, "", "")
	for i := range 50 {
		entry := testPage{parser.URL(fmt.Sprint("http://a.example/gui/m", i)), prose(fmt.Sprint("title", i), 3), links("index", 1700) + prose(fmt.Sprint(i), 100)}
		if _, original := c.add(entry); original != 0 {
			t.Errorf("entry %d is near page %d", i, original)
		}
	}
}

// In a large reference, every class that inherits a method has a page for it.
func TestATextThatManyPagesRepeatIsNoTemplateOfALargeSite(t *testing.T) {
	c := newTestCrawl(t)
	for i := range 2000 {
		isInherited := i%25 == 0
		name, text := prose(fmt.Sprint("name", i), 2), prose(fmt.Sprint(i), 10)
		if isInherited {
			text = prose("method", 300)
		}
		_, original := c.add(testPage{parser.URL(fmt.Sprint("http://a.example/", i)), name, prose("menu", 300) + name + "<p>" + text})
		if i > 200 && (original == 1) != isInherited || original > 1 {
			t.Errorf("page %d is near page %d", i, original)
		}
	}
}

// All of a site's first page seems its own, menus included.
func TestShortPagesDoNotRepeatTheFirstOfTheirSite(t *testing.T) {
	c := newTestCrawl(t)
	for i := range 30 {
		item := testPage{parser.URL(fmt.Sprintf("http://a.example/%d/details", i)), "Shop", prose("menu", 1500) + prose(fmt.Sprint(i), 15)}
		if _, original := c.add(item); original != 0 {
			t.Errorf("item %d is near page %d", i, original)
		}
	}
}

// A long page's sample has only a little of the template, and a short one's much more of it.
func TestAFewShortPagesAmongLongOnesDoNotRepeatEachOther(t *testing.T) {
	c, menu := newTestCrawl(t), prose("menu", 600)
	for i := range 200 {
		words := 5000
		if i%20 == 19 {
			words = 15
		}
		if _, original := c.add(testPage{parser.URL(fmt.Sprint("http://a.example/", i)), "Shop", menu + prose(fmt.Sprint(i), words)}); original != 0 {
			t.Errorf("page %d is near page %d", i+1, original)
		}
	}
	if marks := c.Settle(); len(marks) > 0 {
		t.Errorf("in the end, the marks are %v", marks)
	}
}

func TestAnEditedCopyRepeatsTheFirstPageOfItsSite(t *testing.T) {
	c, menu, text := newTestCrawl(t), prose("menu", 200), prose("text", 400)
	c.add(testPage{"http://a.example/ice", "Ice", menu + text + prose("old", 8) + prose("rest", 100)})
	c.addOthers(20, "Shop", menu)
	if _, original := c.add(testPage{"http://a.example/print/ice", "Ice", menu + text + prose("new", 8) + prose("rest", 100)}); original != 1 {
		t.Errorf("the copy is near page %d", original)
	}
}

func TestAFewCopiesUnderOneTitleAreNoTemplateOfASmallSite(t *testing.T) {
	c, menu := newTestCrawl(t), prose("menu", 200)
	c.addOthers(4, "Shop", menu)
	for i := range 4 {
		c.add(testPage{parser.URL(fmt.Sprint("http://a.example/ice/", i)), "Ice", menu + prose("text", 300) + prose(fmt.Sprint("advert", i), 8)})
	}
	c.note(c.Settle())
	if want := map[int64]int64{6: 5, 7: 5, 8: 5}; !maps.Equal(c.originals, want) {
		t.Errorf("the marks are %v; want %v", c.originals, want)
	}
}

// A site with many copies of a text takes it for its template, which leaves them no body.
func TestEveryCopyRepeatsTheFirstHoweverManyThereAre(t *testing.T) {
	c := newTestCrawl(t)
	for i := range 50 {
		_, original := c.add(testPage{parser.URL(fmt.Sprint("http://a.example/", i)), "Ice", prose("text", 100) + fmt.Sprint("seen ", i)})
		if i > 0 && original != 1 {
			t.Errorf("copy %d is near page %d", i, original)
		}
	}
	c.note(c.Settle())
	if len(c.originals) != 49 {
		t.Errorf("%d marks stand", len(c.originals))
	}
}
