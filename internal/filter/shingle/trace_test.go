package shingle

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func emptyMemory(t *testing.T) *Memory {
	t.Helper()
	m, err := LoadMemory(filepath.Join(t.TempDir(), "none"))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTrace(t *testing.T) {
	m, text := emptyMemory(t), NewText()
	for _, c := range []struct {
		target, text string
		likeness     journal.Likeness
		hasOwnLine   bool
	}{
		{"/a", "Bolt\nSize 8\n3 May 2031", journal.OtherWords, true},
		{"/b", "Bolt\nSize 10\n3 May 2031", journal.OtherNumbers, false},
		{"/c", "Bolt\nSize 10\n4 May 2031", journal.OtherDates, false},
		{"/d", "Size 10\n4 May 2031\nBolt\nMade at 10:15:02 by web2", journal.Same, false},
		{"/e", "Bolt\nSize 10\nRustproof", journal.OtherWords, true},
		{"/washer", "Bolt washer\nSize 10", journal.OtherWords, false},
	} {
		u, page := parser.URL("https://site.example"+c.target), &parser.Page{Text: []byte(c.text)}
		text.ReadPage(page)
		text.Judge(m, u)
		trace, hasOwnLine := text.Trace(m, u, page)
		if trace.Likeness != c.likeness || hasOwnLine != c.hasOwnLine || trace.HasOtherName != (c.target == "/washer") {
			t.Errorf("%q: %+v, own line %t; want likeness %d, %t", c.text, trace, hasOwnLine, c.likeness, c.hasOwnLine)
		}
	}
}

func TestRoutineLinks(t *testing.T) {
	m := emptyMemory(t)
	for _, c := range []struct {
		text, target        string
		isBarren, isRoutine bool
	}{
		{"History", "/a?history", false, false},
		{"History", "/b?history", false, true},
		{"Part 17", "/17", false, false},
		{"Part 18", "/18", false, false},
		{"Part 19", "/19", true, true},
		{"Red (3)", "/?red", false, false},
		{"Red (4)", "/?red&small", false, true},
		{"May 2031", "/2031/05", false, true},
		{"10:15, yesterday", "/?rev=7", false, true},
		{"01748b7", "/commit/01748b7", false, true},
		{"README.md", "/tree/01748b7/docs/README.md", true, false},
		{"README.md", "/tree/01748b7/src/README.md", true, false},
		{"README.md", "/readme", false, false},
		{"Csv", "/wiki/Csv", false, false},
		{"Csv", "/edit?title=Csv", false, true},
		{"README.md", "/tree/f368548/src/README.md", false, true},
	} {
		links := []parser.Link{{URL: parser.URL("https://site.example" + c.target), Text: c.text}}
		v := journal.Visit{Routine: m.RoutineLinks("https://site.example/", links, c.isBarren)}
		if v.IsRoutine(0) != c.isRoutine {
			t.Errorf("%q to %s: routine is %t", c.text, c.target, !c.isRoutine)
		}
	}
}

func TestALabelInEachRowOfAListNamesOneLink(t *testing.T) {
	var links []parser.Link
	for i, text := range []string{"diff", "Moraine", "diff", "Firn", "diff", "Read on", "Read on"} {
		links = append(links, parser.Link{URL: parser.URL("https://site.example/?" + strings.Repeat("x", i)), Text: text})
	}
	v := journal.Visit{Routine: emptyMemory(t).RoutineLinks("https://site.example/", links, false)}
	for i, link := range links {
		if want := i == 2 || i == 4; v.IsRoutine(i) != want {
			t.Errorf("link %d, %q: routine is %t", i, link.Text, !want)
		}
	}
}

func TestIsCopy(t *testing.T) {
	m, text := emptyMemory(t), NewText()
	photo := func(name parser.URL) []parser.Link {
		return []parser.Link{{URL: "https://site.example/" + name, Kind: parser.Embed}}
	}
	for i, c := range []struct {
		page   parser.Page
		isCopy bool
	}{
		{parser.Page{Text: []byte("Bolt 8"), Links: photo("a.jpg")}, false},
		{parser.Page{Text: []byte("Bolt  8."), Links: photo("a.jpg")}, true},
		{parser.Page{Text: []byte("Bolt 9"), Links: photo("a.jpg")}, false},
		{parser.Page{Text: []byte("Bolt 8"), Links: photo("b.jpg")}, false},
		{parser.Page{Text: []byte("Bolt 8"), Links: photo("a.jpg"), Title: "Steel"}, false},
	} {
		text.ReadPage(&c.page)
		if text.IsCopy(m, "https://site.example/", c.page.Links) != c.isCopy {
			t.Errorf("page %d: a copy is %t", i, !c.isCopy)
		}
	}
}
