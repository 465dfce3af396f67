package realtext

import (
	"fmt"
	"hash/crc32"
	"html"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
)

// Layout is a way to put manuals on hosts. No host's or folder's name tells its subject.
type Layout string

const (
	// HostEach gives each manual a host, whose home page is the manual's front page.
	HostEach Layout = "a host each"
	// Scattered cuts each manual into parts, and puts each in a folder on one of some shared
	// hosts. A host's home page lists its parts, by the titles of their first pages.
	Scattered Layout = "scattered"

	sharedHosts = 12
	partPages   = 40
)

// Web is some manuals on hosts under .example. Links within a manual lead to wherever their pages
// have been put, and all others are taken out.
type Web struct {
	Homes []string

	pages map[string]*placedPage // by URL
	urls  map[file]string
	hrefs *regexp.Regexp
}

type file struct {
	manual Manual
	path   string
}

type placedPage struct {
	file
	html     string
	isLinked bool // its links have been rewritten
}

// NewWeb lays out the manuals.
func NewWeb(tb testing.TB, layout Layout, manuals ...Manual) *Web {
	tb.Helper()
	w := &Web{pages: map[string]*placedPage{}, urls: map[file]string{}, hrefs: regexp.MustCompile(`^("[^"]*"|'[^']*')`)}
	titles := regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)
	for n, m := range manuals {
		for i, page := range m.Pages(tb) {
			home := fmt.Sprintf("http://host%d.example/", n)
			u := home + (&url.URL{Path: page.Path}).EscapedPath()
			if layout == Scattered {
				part := crc32.ChecksumIEEE(fmt.Append(nil, m, i/partPages))
				home = fmt.Sprintf("http://host%d.example/", part%sharedHosts)
				u = fmt.Sprintf("%s%d/%d-%s", home, part, i, url.PathEscape(path.Base(page.Path)))
			}
			if layout == Scattered && i%partPages == 0 {
				w.list(home, u, titles.FindStringSubmatch(page.HTML))
			}
			if layout == HostEach && page.Path == m.frontPage() {
				u = home
				w.Homes = append(w.Homes, home)
			}
			w.urls[file{m, page.Path}] = u
			w.pages[u] = &placedPage{file: file{m, page.Path}, html: page.HTML}
		}
		if layout == HostEach && len(w.Homes) == n {
			tb.Fatalf("%s has no %s, so no crawl would find it", m, m.frontPage())
		}
	}
	return w
}

// list adds a link to a shared host's home page.
func (w *Web) list(home, u string, title []string) {
	if w.pages[home] == nil {
		w.pages[home] = &placedPage{html: "<title>Documents</title>", isLinked: true}
		w.Homes = append(w.Homes, home)
	}
	text := "Untitled"
	if title != nil {
		text = title[1]
	}
	w.pages[home].html += fmt.Sprintf(`<li><a href="%s">%s</a>`, u, text)
}

// ManualAt returns the manual that the page at a URL belongs to, if any.
func (w *Web) ManualAt(u string) Manual {
	if page := w.pages[u]; page != nil {
		return page.manual
	}
	return ""
}

// URLs returns the addresses of a manual's pages, in no order.
func (w *Web) URLs(m Manual) (urls []string) {
	for f, u := range w.urls {
		if f.manual == m {
			urls = append(urls, u)
		}
	}
	return urls
}

// Page returns the HTML at a URL, or nothing. It must not be called for one URL twice at once.
func (w *Web) Page(u string) string {
	page := w.pages[u]
	if page == nil {
		return ""
	}
	if !page.isLinked {
		page.html = w.relinked(page)
		page.isLinked = true
	}
	return page.html
}

func (w *Web) relinked(page *placedPage) string {
	var out strings.Builder
	inviting := strings.NewReplacer("HREF=", "href=", `content="noindex, nofollow"`, "") // as one manual says on every page
	pieces := strings.Split(inviting.Replace(page.html), "href=")
	out.WriteString(pieces[0])
	for _, piece := range pieces[1:] {
		quoted := w.hrefs.FindString(piece)
		ref, _, _ := strings.Cut(html.UnescapeString(strings.Trim(quoted, `"'`)), "#")
		if u, ok := w.urls[file{page.manual, path.Join(path.Dir(page.path), ref)}]; ok {
			out.WriteString(`href="` + u + `"`)
		}
		out.WriteString(piece[len(quoted):])
	}
	return out.String()
}
