package shingle

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
		"a short text under other menus":        {testPage{a, "Ice 1.0", "<nav>" + links("old", 9) + "</nav>" + prose("text", 60)}, testPage{b, "Ice 2.0", "<nav>" + links("new", 9) + "</nav>" + prose("text", 60)}, true},
		"a counter":                             {testPage{a, "Shop", menu + short + "seen 7"}, testPage{b, "Shop", menu + short + "seen 8"}, true},
		"a notice on a short page":              {testPage{a, "Ice", menu + short}, testPage{b, "Ice", menu + prose("notice", 25) + short}, true},
		"another advert":                        {testPage{a, "Ice", menu + long + prose("old", 20)}, testPage{b, "Ice", menu + long + prose("new", 20)}, true},
		"other neighbours":                      {testPage{a, "Ice", menu + "Before: Snow\n" + short + "After: Rock and scree\n"}, testPage{b, "Ice", menu + "Zuvor: Schnee\n" + short + "Danach: Fels und Schutt\n"}, true},
		"another title":                         {testPage{a, "Ice", menu + long}, testPage{b, "Ice, printed", menu + long}, true},
		"another site's template":               {testPage{a, "Ice", menu + long + prose("more", 800)}, testPage{elsewhere, "On ice", prose("frame", 300) + long + prose("more", 800)}, true},
	} {
		m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
		for i := range 6 { // by which the sites show their templates
			testPage{parser.URL(fmt.Sprint(a, i)), "Shop", menu + prose(fmt.Sprint(i), 50)}.sketch(m)
			testPage{parser.URL(fmt.Sprint(elsewhere, i)), "", prose("frame", 300) + prose(fmt.Sprint(i), 50)}.sketch(m)
		}
		first := test.first.sketch(m)
		if got := test.second.sketch(m).nearness(first) > 0; got != test.isNear {
			t.Errorf("%s: near is %t", name, got)
		}
	}
}

// A section of a large site has a menu of its own, which is on too few pages to be the site's template.
func TestPagesDoNotRepeatEachOtherByTheMenuOfTheirSection(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	for i := range 100 {
		testPage{parser.URL(fmt.Sprint("http://a.example/", i)), "", prose(fmt.Sprint("other", i), 50)}.sketch(m)
	}
	entry := func(i int) Sketch {
		return testPage{parser.URL(fmt.Sprint("http://a.example/gui/m", i)), prose(fmt.Sprint("title", i), 3), links("index", 1700) + prose(fmt.Sprint(i), 100)}.sketch(m)
	}
	first := entry(0)
	for i := 1; i < 50; i++ {
		if entry(i).nearness(first) > 0 {
			t.Errorf("entry %d is near the first", i)
		}
	}
}

// In a large reference, every class that inherits a method has a page for it.
func TestATextThatManyPagesRepeatIsNoTemplateOfALargeSite(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	page := func(i int, text string) Sketch {
		name := prose(fmt.Sprint("name", i), 2)
		return testPage{parser.URL(fmt.Sprint("http://a.example/", i)), name, prose("menu", 300) + name + "<p>" + text}.sketch(m)
	}
	first := page(0, prose("method", 300))
	for i := 1; i < 2000; i++ {
		isInherited := i%25 == 0
		text := prose(fmt.Sprint(i), 10)
		if isInherited {
			text = prose("method", 300)
		}
		if isNear := page(i, text).nearness(first) > 0; i > 200 && isNear != isInherited {
			t.Errorf("page %d: near is %t", i, isNear)
		}
	}
}

func TestLinksAreNotTelling(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	text := "ice <a href=1>snow and ice</a> snow <nav><a href=2>rock</a></nav> " + prose("text", 58) + links("menu", 20)
	if got := (testPage{"http://a.example/", "", text}).sketch(m).tellingWords(); got != 60 {
		t.Errorf("%.0f words are telling; want 60", got)
	}
}

// All of a site's first page seems its own, menus included.
func TestShortPagesDoNotRepeatTheFirstOfTheirSite(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	item := func(i int) Sketch {
		return testPage{parser.URL(fmt.Sprintf("http://a.example/%d/details", i)), "Shop", prose("menu", 1500) + prose(fmt.Sprint(i), 15)}.sketch(m)
	}
	first := item(0)
	for i := 1; i < 30; i++ {
		if item(i).nearness(first) > 0 {
			t.Errorf("item %d is near the first", i)
		}
	}
}

func TestAnEditedCopyRepeatsTheFirstPageOfItsSite(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	menu, text := prose("menu", 200), prose("text", 400)
	first := testPage{"http://a.example/ice", "Ice", menu + text + prose("old", 8) + prose("rest", 100)}.sketch(m)
	for i := range 20 {
		testPage{parser.URL(fmt.Sprint("http://a.example/", i)), "Shop", menu + prose(fmt.Sprint(i), 50)}.sketch(m)
	}
	second := testPage{"http://a.example/print/ice", "Ice", menu + text + prose("new", 8) + prose("rest", 100)}.sketch(m)
	if second.nearness(first) == 0 {
		t.Errorf("not near: %+v", compare(second, first))
	}
}

// A site with many copies of a text takes it for its template, which leaves them no body.
func TestEveryCopyRepeatsTheFirstHoweverManyThereAre(t *testing.T) {
	m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
	copyAt := func(i int) Sketch {
		return testPage{parser.URL(fmt.Sprint("http://a.example/", i)), "Ice", prose("text", 100) + fmt.Sprint("seen ", i)}.sketch(m)
	}
	first := copyAt(0)
	for i := 1; i < 50; i++ {
		if copyAt(i).nearness(first) == 0 {
			t.Errorf("copy %d is not near the first", i)
		}
	}
}

// The file is what the first release made of a page of 500 words.
func TestASketchOfTheFirstLayoutIsComparedOnlyWithItsLike(t *testing.T) {
	stored, err := os.ReadFile("testdata/first-layout.sketch")
	if err != nil {
		t.Fatal(err)
	}
	old, other := Sketch(stored), Sketch(slices.Clone(stored))
	copy(other, other[keysAt/2:keysAt]) // whose own text is that page's template
	if old.Refutes(old) || !old.Refutes(other) {
		t.Errorf("a mark between equals is refuted: %t; between others: %t", old.Refutes(old), old.Refutes(other))
	}
	index, m := NewIndex(openDB(t, t.TempDir())), loadMemory(t, filepath.Join(t.TempDir(), "none"))
	index.Add(old, 1)
	page := testPage{"http://a.example/", "", prose("head", 100) + prose("three", 400)}.sketch(m)
	if original, found := index.Add(page, 2); found || page.Refutes(old) {
		t.Errorf("a new page was compared with %d", original)
	}
}

func TestASignatureMeasuresSimilarity(t *testing.T) {
	sign := func(text string) *signature {
		s, words := new(signature), read(text)
		s.set(words.words, words.numbers)
		return s
	}
	for _, size := range []int{30, 300, 3000} {
		for _, want := range []float64{0, 0.5, 0.9, 1} {
			const pairs = 20
			shared := int(2 * want / (1 + want) * float64(size))
			var similarity float64
			for i := range pairs {
				common := prose(fmt.Sprint("common", i), shared+2)
				similarity += sign(common+prose(fmt.Sprint("a", i), size-shared)).similarity(sign(common+prose(fmt.Sprint("b", i), size-shared))) / pairs
			}
			if math.Abs(similarity-want) > 0.04 {
				t.Errorf("sets of %d that share %.1f seem to share %.2f", size, want, similarity)
			}
		}
	}
}

func TestATallyMeasuresWhatDiffersHoweverMuchIsShared(t *testing.T) {
	for _, shared := range []int{50, 20_000} {
		const pairs, differing = 20, 100
		common, sum := prose("common", shared), 0.0
		for i := range pairs {
			m := loadMemory(t, filepath.Join(t.TempDir(), "none"))
			a := testPage{"http://a.example/", "", common + prose(fmt.Sprint("a", i), differing/2)}.sketch(m)
			b := testPage{"http://a.example/", "", common + strings.Repeat(prose(fmt.Sprint("b", i), differing/2), 3)}.sketch(m)
			sum += a.tally().distance(b.tally())
		}
		if mean := sum / pairs; math.Abs(mean-differing) > 0.15*differing {
			t.Errorf("beside %d words, %d seem to be %.0f", shared, differing, mean)
		}
	}
}
