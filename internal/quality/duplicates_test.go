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

	"github.com/sidecrawl/sidecrawl/internal/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/testkit"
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
		if info, _ := d.Info(); err == nil && strings.HasSuffix(path, ".html") && info.Size() < int64(size(30e3, 200e3)) {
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
func judgeCopies(t *testing.T, c *crawltest.Crawl, pages []string, edit func(string, int) string) (precision, recall float64) {
	page := func(r *http.Request) string {
		kind, id, _ := strings.Cut(r.URL.Path[1:], "/")
		if kind == "copy" {
			return edit(pages[number(id)], number(id)/2)
		}
		return pages[number(id)]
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
	inspect(t, c, func(l *ledger.Ledger) {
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
	check := func(name string, pages func(*testing.T) []string, edit func(string, int) string) {
		simulate(t, name, func(t *testing.T, c *crawltest.Crawl) {
			all := pages(t)
			precision, recall := judgeCopies(t, c, all, edit)
			if add("%s\t%d\t%.3f\t%.3f", name, len(all), precision, recall); precision < 0.95 || recall < 0.95 {
				t.Errorf("precision %.3f and recall %.3f; want 0.95 of each", precision, recall)
			}
		})
	}
	check("the three manuals", func(t *testing.T) (pages []string) {
		for _, m := range manuals() {
			pages = append(pages, m.sample(t, size(60, 10000))...)
		}
		return pages
	}, edited)
	check("short pages in a heavy template", func(*testing.T) (pages []string) {
		for i := range size(120, 1000) {
			pages = append(pages, dressed("store", 1000, prose(fmt.Sprint("item", i), 120)))
		}
		return pages
	}, edited)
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
	}, func(page string, i int) string { // an insertion in mid-sentence
		runes := []rune(page)
		return string(slices.Insert(runes, 400, []rune(han(fmt.Sprint("advert", i), 15))...))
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

func TestMirrors(t *testing.T) {
	const pages = 60
	// Every host has the same paths and links, as sites made with one program do.
	site := func(prefix string, text func(n int) string) pageFunc {
		return func(r *http.Request) string {
			n, page := number(strings.TrimPrefix(r.URL.Path, prefix+"/docs/")), ""
			for _, next := range []int{2*n + 1, 2*n + 2} {
				page += link(fmt.Sprintf("%s/docs/%d.html", prefix, next%pages), "more")
			}
			return text(n) + page
		}
	}
	original := func(n int) string { return prose(fmt.Sprint("docs", n), 200) }
	build := func(c *crawltest.Crawl) {
		for host, page := range map[string]pageFunc{
			"a-original.example":  site("", original),
			"b-exact.example":     site("", original),
			"c-stamped.example":   site("/pub", func(n int) string { return original(n) + fmt.Sprint("<p>Mirrored on day ", n) }),
			"d-lookalike.example": site("", func(n int) string { return prose(fmt.Sprint("own", n), 200) }),
			"e-quoting.example": func(r *http.Request) string {
				n := number(strings.TrimPrefix(r.URL.Path, "/story-"))
				return original(n) + link(fmt.Sprint("/story-", (n+1)%pages), "more")
			},
		} {
			serve(c, host, page)
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, "http://"+host+"/")
		}
		slices.Sort(c.Config.Seeds.URLs)
		c.Config.Politeness.IPDelay.Duration, c.Config.Network.Connections = 0, 1
	}
	simulate(t, "are found", func(t *testing.T, c *crawltest.Crawl) {
		build(c)
		c.Run()
		var copies []string
		inspect(t, c, func(l *ledger.Ledger) {
			for m := range l.Mirrors() {
				if copies = append(copies, m.Copy); m.SameLinks < pages/2 || len(m.Samples) == 0 {
					t.Errorf("thin evidence: %+v", m)
				}
			}
		})
		if slices.Sort(copies); !slices.Equal(slices.Compact(copies), []string{"b-exact.example", "c-stamped.example"}) {
			t.Errorf("the copies are %q", copies)
		}
	})
	simulate(t, "are demoted", func(t *testing.T, c *crawltest.Crawl) {
		build(c)
		c.Config.Scope.MaxPages = 3*pages + 30
		c.Run()
		inspect(t, c, func(l *ledger.Ledger) {
			if own, copied := l.Host("a-original.example").Pages, l.Host("b-exact.example").Pages; own < pages || copied > 20 {
				t.Errorf("the original got %d pages of a limited budget and its copy %d", own, copied)
			}
		})
	})
}
