//go:build linux

package crawl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// longestMenuPath tells a link to a section, which every page of a site has, from one to a story.
	longestMenuPath = 40
	// elsewhere ends the name of every host that a page links to and that no client is to ask.
	elsewhere = ".example"
)

// article is a real page, cut where its copies differ. Each host's pages are copies of one,
// so they share its markup, scripts and menus, as the pages of a site do.
type article []articlePart

type articlePart struct {
	role   articleRole
	bytes  []byte
	target parser.URL // of a link
	rank   int        // of a link's target, among the article's distinct ones in that role
}

type articleRole uint8

const (
	verbatim    articleRole = iota
	storyText               // differs on every page
	menuText                // differs on every host
	menuLink                // to a page of the benchmark, and the same on all of a host's pages
	storyLink               // to a page of the benchmark, and another on each page
	foreignLink             // to a host elsewhere
)

// readArticles returns up to n of the news and blog pages.
func readArticles(b *testing.B, n int) (articles []article) {
	b.Helper()
	dir := testkit.Shared(b, "pages")
	var listed map[string]struct{ URL string }
	if err := json.Unmarshal(testkit.Must(os.ReadFile(dir+"/ground-truth.json")), &listed); err != nil {
		b.Fatal(err)
	}
	attribute := regexp.MustCompile(`(?i)\s(?:href|src|data-src|action)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)`)
	for _, name := range slices.Sorted(maps.Keys(listed))[:min(n, len(listed))] {
		packed := testkit.Must(os.ReadFile(dir + "/" + name + ".html.gz"))
		source := testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(packed)))))
		c := articleCutter{base: testkit.Must(parser.ParseURL(listed[name].URL)), attribute: attribute, ranks: map[articleRole]map[parser.URL]int{}}
		articles = append(articles, c.cut(source))
	}
	return articles
}

type articleCutter struct {
	base      parser.URL
	attribute *regexp.Regexp
	ranks     map[articleRole]map[parser.URL]int
	parts     article
	text      articleRole // of the text that comes next
}

func (c *articleCutter) cut(source []byte) article {
	c.text = storyText
	source = bytes.ReplaceAll(source, []byte("url(?"), []byte("url(x?")) // or wget would fetch the page again, as an image
	tokens := html.NewTokenizer(bytes.NewReader(source))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := bytes.Clone(tokens.Raw())
		name, _ := tokens.TagName()
		switch {
		case kind == html.StartTagToken, kind == html.SelfClosingTagToken:
			c.cutTag(string(name), raw)
			if c.text != verbatim && string(name) != "title" {
				tokens.NextIsNotRawText()
			}
		case kind == html.TextToken && c.text != verbatim:
			c.parts = append(c.parts, articlePart{role: c.text, bytes: raw})
		case kind == html.EndTagToken:
			c.parts = append(c.parts, articlePart{bytes: raw})
			if c.text == verbatim || string(name) == "a" {
				c.text = storyText
			}
		default: // wget would follow an anchor in a script
			c.parts = append(c.parts, articlePart{bytes: bytes.ReplaceAll(raw, []byte("<a"), []byte("<b"))})
		}
	}
	return c.parts
}

func (c *articleCutter) cutTag(name string, raw []byte) {
	lower := bytes.ToLower(raw)
	isDirective := name == "meta" && (bytes.Contains(lower, []byte("refresh")) || bytes.Contains(lower, []byte("robots")))
	if name == "base" || isDirective {
		return
	}
	if name == "script" || name == "style" {
		c.text = verbatim
	}
	for at := c.attribute.FindSubmatchIndex(raw); at != nil; at = c.attribute.FindSubmatchIndex(raw) {
		c.parts = append(c.parts, articlePart{bytes: raw[:at[2]]}, c.link(name, raw[at[2]:at[3]]))
		raw = raw[at[3]:]
	}
	c.parts = append(c.parts, articlePart{bytes: raw})
}

func (c *articleCutter) link(tag string, quoted []byte) articlePart {
	reference := strings.TrimSpace(html.UnescapeString(strings.Trim(string(quoted), `"'`)))
	target, ok := c.base.Resolve(reference)
	if !ok || !target.IsWeb() || reference == "" || reference[0] == '#' {
		return articlePart{bytes: quoted}
	}
	part := articlePart{role: foreignLink, target: target}
	isMenu := len(target.Target()) <= longestMenuPath
	if tag == "a" && isMenu {
		c.text = menuText
	}
	if tag != "a" || parser.Site(target.Host()) != parser.Site(c.base.Host()) {
		return part
	}
	part.role = storyLink
	if isMenu {
		part.role = menuLink
	}
	if c.ranks[part.role] == nil {
		c.ranks[part.role] = map[parser.URL]int{}
	}
	ranks := c.ranks[part.role]
	if _, ok := ranks[target]; !ok {
		ranks[target] = len(ranks)
	}
	part.rank = ranks[target]
	return part
}

// newsWeb is the hosts that serve copies of articles.
type newsWeb struct {
	*server
	hosts int
}

// path is short for the first half of a host's pages, which stand for its sections.
func (w newsWeb) path(p page) string {
	slug := "/section/politics"
	if p.number == 0 {
		slug = ""
	} else if p.number >= pagesPerHost/2 {
		slug = "/news/2019/11/council-votes-on-the-new-bridge-after-long-debate"
	}
	return fmt.Sprintf("%s/%d.html", newCipher(p.host, p.number).apply(nil, []byte(slug)), p.number)
}

// href links from one page to another. A host's first page leads only to its own host, so
// that wget, which goes breadth first and keeps one connection, takes host after host.
func (w newsWeb) href(from, to page) string {
	if from.host == to.host || from.number == 0 {
		return w.path(page{from.host, to.number})
	}
	return w.origin(to.host) + w.path(to)
}

// pick chooses any page of any host, by the numbers given.
func (w newsWeb) pick(numbers ...int) page {
	hash := xxh3.HashString(fmt.Sprint(numbers))
	return page{int(hash >> 32 % uint64(w.hosts)), int(hash % pagesPerHost)}
}

// render makes the copy that p is. It has as many distinct links as the article, so those
// for which its host has too few pages lead to other hosts.
func (w newsWeb) render(a article, p page) (out []byte) {
	ofPage, ofHost := newCipher(p.host, p.number), newCipher(p.host, robotsTxt)
	for _, part := range a {
		switch part.role {
		case verbatim:
			out = append(out, part.bytes...)
		case storyText:
			out = ofPage.apply(out, part.bytes)
		case menuText:
			out = ofHost.apply(out, part.bytes)
		case menuLink:
			to := page{p.host, part.rank}
			if part.rank >= pagesPerHost/2 {
				to = w.pick(p.host, part.rank)
			}
			out = fmt.Appendf(out, `"%s"`, w.href(p, to))
		case storyLink:
			to := page{p.host, pagesPerHost/2 + (p.number+part.rank)%(pagesPerHost/2)}
			if part.rank >= pagesPerHost/2 {
				to = w.pick(p.host, p.number, part.rank)
			}
			out = fmt.Appendf(out, `"%s"`, w.href(p, to))
		case foreignLink:
			out = appendForeign(out, part.target, ofPage, ofHost)
		}
	}
	for number := 1; p.number == 0 && number < pagesPerHost; number++ {
		out = fmt.Appendf(out, "<a href=\"%s\">%d</a>\n", w.path(page{p.host, number}), number)
	}
	return out
}

// appendForeign varies a long URL with the page. One in eight of them is on a host that
// no other page names, and the rest are on hosts that only this site names.
func appendForeign(out []byte, u parser.URL, ofPage, ofHost *cipher) []byte {
	ofName, ofPath := ofHost, ofHost
	if len(u.Target()) > longestMenuPath {
		ofPath = ofPage
		if xxh3.HashString(string(u))%8 == 0 {
			ofName = ofPage
		}
	}
	name := strings.NewReplacer(".com", "", "--", "-").Replace(u.Host())
	out = ofName.apply(append(out, `"https://`...), []byte(name))
	out = ofPath.apply(append(out, elsewhere...), []byte(u.Path()))
	if u.Query() != "" {
		out = append(out, "?"+html.EscapeString(u.Query())...)
	}
	return append(out, '"')
}

// serveArticles serves as news sites do: over TLS, gzipped, in chunks and with many header fields.
func serveArticles(b *testing.B, articles []article, hosts int) *server {
	s, serve := newServer(b, "https")
	web := newsWeb{s, hosts}
	bodies := make([][]byte, hosts*pagesPerHost)
	compressor := testkit.Must(gzip.NewWriterLevel(nil, 6))
	var plain, packed int
	for i := range bodies {
		p := page{i / pagesPerHost, i % pagesPerHost}
		body := web.render(articles[p.host%len(articles)], p)
		if i == 0 {
			body = appendHostList(body, s, hosts)
		}
		bodies[i] = compress(compressor, body)
		plain += len(body)
		packed += len(bodies[i])
	}
	b.Logf("%d pages of %d KB, sent as %d KB, over %d hosts", len(bodies), plain/len(bodies)/1e3, packed/len(bodies)/1e3, hosts)
	serve(func(w http.ResponseWriter, _ *http.Request, p page) {
		if p.number == robotsTxt {
			send(w, p, nil)
			return
		}
		setNewsHeader(w.Header())
		_, _ = w.Write(bodies[p.host*pagesPerHost+p.number]) // a client that left shows in the tally
	})
	return s
}

func setNewsHeader(header http.Header) {
	for name, value := range map[string]string{
		"Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip", "Vary": "Accept-Encoding",
		"Server": "nginx", "Cache-Control": "public, max-age=300", "Age": "17", "X-Cache": "HIT",
		"Strict-Transport-Security": "max-age=31536000", "X-Frame-Options": "SAMEORIGIN", "X-Content-Type-Options": "nosniff",
		"Last-Modified": time.Now().UTC().Format(http.TimeFormat), "Etag": fmt.Sprintf(`W/"%x"`, rand.Uint64()),
	} {
		header.Set(name, value)
	}
}
