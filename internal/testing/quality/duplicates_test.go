//go:build !race

package quality

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/realtext"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

type manual struct{ name, dir string }

func manuals() []manual {
	return []manual{
		{"python3.11-doc", "/usr/share/doc/python3.11/html"},
		{"postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html"},
		{"sqlite3-doc", "/usr/share/doc/sqlite3"},
	}
}

// sample returns up to n of a manual's pages of ordinary size, evenly spread.
func (m manual) sample(t *testing.T, n int) (pages []string) {
	var paths []string
	err := filepath.WalkDir(testkit.Need(t, m.dir, m.name), func(path string, d fs.DirEntry, err error) error {
		if filepath.Base(path) == "releaselog" { // whose pages do repeat each other
			return fs.SkipDir
		}
		if info, _ := d.Info(); err == nil && strings.HasSuffix(path, ".html") && info.Size() < int64(size(30e3, 10e6)) {
			paths = append(paths, path)
		}
		return err
	})
	for i := 0; i < len(paths) && err == nil; i += max(1, len(paths)/n) {
		var page []byte
		page, err = os.ReadFile(paths[i])
		pages = append(pages, string(page))
	}
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// editFunc makes the i-th edit of a page.
type editFunc func(page string, i int) string

func unedited(page string, _ int) string { return page }

// edited adds a date, a counter or an advert, or all three.
func edited(page string, i int) string {
	edits := []string{
		fmt.Sprintf("<p>Last updated on %d March %d at %02d:17.</p>", 1+i%28, 2000+i%25, i%24),
		fmt.Sprintf("<div>This page has been read %d times</div>", 1000+i*37),
		"<aside>" + simweb.Words(simweb.Random(fmt.Sprint("advert", i)), 15) + "</aside>",
	}
	edits = append(edits, strings.Join(edits, ""))
	at := strings.LastIndex(page[:len(page)*3/4], "<p") // in the midst of the text where it can be
	if at < 0 {
		at = len(page)
	}
	return page[:at] + edits[i%4] + page[at:]
}

// judgeCopies crawls pages and then, in a second run, edited copies of every other one,
// half of them on another site. It returns how well the copies were told from the rest.
func judgeCopies(c *crawltest.Crawl, pages []string, original, edit editFunc) (precision, recall float64) {
	page := func(r *http.Request) string {
		kind, id, _ := strings.Cut(r.URL.Path[1:], "/")
		if kind == "copy" {
			return edit(pages[number(id)], number(id)/2)
		}
		return original(pages[number(id)], number(id)/2)
	}
	serve(c, "site.example", page)
	serve(c, "other.example", page)
	c.Config.Scope.MaxHops = 0
	for i := range pages {
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprint("http://site.example/page/", i))
	}
	c.Run()
	for i := 0; i < len(pages); i += 2 {
		c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprintf("http://%s.example/copy/%d", []string{"site", "other"}[i/8%2], i))
	}
	c.Run()

	var right, flagged float64
	c.Inspect(func(l *ledger.View) {
		for page := range l.Pages("") {
			if page.NearDuplicateOf == 0 {
				continue
			}
			flagged++
			if original := l.Visit(page.NearDuplicateOf).URL; original.Path() == strings.Replace(page.URL.Path(), "copy", "page", 1) {
				right++
			}
		}
	})
	return right / max(flagged, 1), right / float64((len(pages)+1)/2)
}

func TestNearDuplicates(t *testing.T) {
	add := table(t, "pages\tcount\tprecision\trecall")
	check := func(name string, pages func(*testing.T) []string, original, edit editFunc) {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			all := pages(t)
			precision, recall := judgeCopies(c, all, original, edit)
			add("%s\t%d\t%.3f\t%.3f", name, len(all), precision, recall)
			if precision < 0.95 || recall < 0.95 {
				t.Errorf("precision %.3f and recall %.3f; want 0.95 of each", precision, recall)
			}
		})
	}
	manualPages := func(t *testing.T) (pages []string) {
		for _, m := range manuals() {
			pages = append(pages, m.sample(t, size(60, 10000))...)
		}
		return slices.DeleteFunc(pages, func(page string) bool { return len(realtext.ContentOf(page)) < leastContent })
	}
	check("the three manuals, with an insertion", manualPages, unedited, edited)
	if isBench() {
		earlierEdit := func(page string, i int) string { return edited(page, i+4*10_007) } // of the same kind
		check("the three manuals, with a replacement", manualPages, earlierEdit, edited)
	}
	check("short pages in a heavy template", func(*testing.T) (pages []string) {
		for i := range size(120, 1000) {
			pages = append(pages, dressed("store", 1000, prose(fmt.Sprint("item", i), 120)))
		}
		return pages
	}, unedited, edited)
	han := func(key string, n int) string {
		random, text := simweb.Random(key), []rune{}
		for range n {
			text = append(text, 0x4e00+rune(random.IntN(1+random.IntN(2500))))
		}
		return string(text)
	}
	check("unspaced script", func(*testing.T) (pages []string) {
		for i := range size(60, 500) {
			pages = append(pages, "<p>"+han("template", 200)+"<p>"+han(fmt.Sprint(i), 400))
		}
		return pages
	}, unedited, func(page string, i int) string { // an insertion in mid-sentence
		runes := []rune(page)
		return string(slices.Insert(runes, 400, []rune(han(fmt.Sprint("advert", i), 15))...))
	})
}

// A licence is most of each source file, but only the later files show that it is on much of the site.
func TestPagesUnderOneLicenceComeOutUnique(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		serve(c, "site.example", func(r *http.Request) string {
			switch kind, id, _ := strings.Cut(r.URL.Path[1:], "/"); kind {
			case "src":
				return "<title>File " + id + "</title>" + prose("licence", 250) + prose(r.URL.Path, 12)
			case "print":
				return prose("/page/"+id, 80) + "Printed today"
			}
			return prose(r.URL.Path, 80)
		})
		c.Config.Scope.MaxHops = 0
		leftOutAfter := func(kind string, from, to int) (urls []string, status api.Status) {
			for i := from; i < to; i++ {
				c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, fmt.Sprintf("http://site.example/%s/%d", kind, i))
			}
			status = c.Run()
			urls = slices.Clone(c.Config.Seeds.URLs)
			for row, err := range crawllog.Rows(t.Context(), c.Dir(), crawllog.Options{Filter: crawllog.Filter{Unique: true}}) {
				urls = slices.DeleteFunc(urls, func(u string) bool { return u == string(testkit.Must(row, err).URL) })
			}
			return urls, status
		}
		leftOutAfter("page", 0, 130)
		leftOutAfter("print", 3, 4)
		if left, status := leftOutAfter("src", 0, 5); len(left) != 5 || status.NearDuplicates != 5 {
			t.Errorf("with five files, %d marks leave out %v; want the printed page and four files", status.NearDuplicates, left)
		}
		left, status := leftOutAfter("src", 5, 30)
		if !slices.Equal(left, []string{"http://site.example/print/3"}) || status.NearDuplicates != 1 || status.WithdrawnMarks != 29 {
			t.Errorf("with thirty, %d marks leave out %v, and %d are withdrawn", status.NearDuplicates, left, status.WithdrawnMarks)
		}
	})
}

func TestExactDuplicates(t *testing.T) {
	simulate(t, "", func(t *testing.T, c *crawltest.Crawl) {
		body := simweb.HTML("same", "child")
		c.Web.Handle("site.example", func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/") {
				http.NotFound(w, r)
				return
			}
			cut := 10 * len(r.URL.Path) // so that each copy is chunked differently
			_, _ = w.Write([]byte(body[:cut]))
			_ = http.NewResponseController(w).Flush()
			_, _ = w.Write([]byte(body[cut:]))
		})
		c.Config.Seeds.URLs = []string{"http://site.example/a/"}
		c.Run()
		c.Config.Seeds.URLs = []string{"http://site.example/bb/"}
		if status := c.Run(); status.Duplicates != 1 || requests(c)["http://site.example/bb/child"] != 1 {
			t.Errorf("%d duplicates, and requests %v; want one, and the copy's own link", status.Duplicates, requests(c))
		}
		for _, v := range c.Visits() {
			if v.URL.Path() == "/bb/" && (v.Original == nil || v.Original.URL.Path() != "/a/") {
				t.Errorf("the copy names %+v as its original", v.Original)
			}
		}
	})
}
