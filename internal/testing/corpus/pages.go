package corpus

import (
	"strings"
	"testing"
	"time"
)

// wikiPage is a page's text after each of its edits.
type wikiPage struct {
	name      string
	revisions []string
}

// dialect is how one wiki names pages and writes links.
type dialect struct {
	home    string
	section func(name string) string
	article func(a article) string
	link    func(name, text string) string
}

// wikiPages makes a home page that lists the sections, and sections that list most of their
// articles. The others are reached from the article before. One in ten has a link to a page
// that nobody has written.
func wikiPages(tb testing.TB, count int, d dialect) (pages []wikiPage) {
	tb.Helper()
	all := articles(tb, count)
	lists := map[string]string{}
	for i, a := range all {
		if i%7 != 6 {
			lists[a.section] += "\n  * " + d.link(d.article(a), a.title()) + "\n"
		}
		next := all[(i+1)%len(all)]
		ending := "\n\nSee also " + d.link(d.article(next), next.title()) + "."
		if i%10 == 0 {
			wanted := article{name: a.name + "faq", section: a.section}
			ending += " " + d.link(d.article(wanted), "Questions on "+a.name)
		}
		page := wikiPage{name: d.article(a)}
		for edit := 1; edit <= paragraphs; edit++ {
			page.revisions = append(page.revisions, strings.Join(a.paragraphs[:edit], "\n\n")+ending)
		}
		pages = append(pages, page)
	}
	home := "Notes on the modules of the standard library, by kind.\n"
	for _, section := range sections() {
		home += "\n  * " + d.link(d.section(section), "All "+section) + "\n"
		pages = append(pages, wikiPage{d.section(section), []string{"These are the " + section + ".\n" + lists[section]}})
	}
	return append(pages, wikiPage{d.home, []string{home}})
}

func doubleBrackets(name, text string) string { return "[[" + name + "|" + text + "]]" }

// editTime spaces a site's edits a few hours apart.
func editTime(edit int) time.Time {
	return time.Date(2022, 1, 3, 9, 0, 0, 0, time.UTC).Add(time.Duration(edit) * 431 * time.Minute)
}

// flushLists rewrites a page's lists for a wiki that wants them neither indented nor spaced.
func flushLists(text string) string { return strings.ReplaceAll(text, "\n  * ", "* ") }

// summary is what an editor says of a page's edit.
func summary(edit int) string {
	return [paragraphs]string{"New page", "Say more", "Add details", "Expand"}[edit]
}

// editsOf is the history of a wiki that keeps each page in a file.
func editsOf(pages []wikiPage, extension string) (edits []commit) {
	for _, page := range pages {
		for _, text := range page.revisions {
			edits = append(edits, commit{"Edit " + page.name, map[string]string{page.name + extension: text}})
		}
	}
	return edits
}

// withPages makes these the site's content.
func (s *Site) withPages(pages []wikiPage) *Site {
	for _, page := range pages {
		s.Content[page.name] = true
	}
	return s
}
