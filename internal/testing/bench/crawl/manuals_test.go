//go:build linux

package crawl

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
	"golang.org/x/net/html"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	pagesPerHost = 40
	// largestPage leaves out a few huge indexes, which would be a fifth of all the bytes.
	largestPage = 700 << 10
)

// template is a manual page, cut where its copies differ.
type template []piece

type piece struct {
	role  role
	bytes []byte // for a link, only its fragment
	hash  uint64 // of a link's target
}

type role uint8

const (
	markup role = iota
	prose
	innerLink // to a page of the same host
	outerLink
)

// readManuals returns up to n of the HTML pages of three Debian manuals, in a fixed random order.
func readManuals(b *testing.B, n int) []template {
	b.Helper()
	var paths []string
	for _, manual := range [][2]string{{"python3.11/html/", "python3.11-doc"}, {"postgresql-doc-15/html/", "postgresql-doc-15"}, {"sqlite3/", "sqlite3-doc"}} {
		root := "/usr/share/doc/" + manual[0]
		testkit.Need(b, root+"index.html", manual[1])
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".html" {
				return err
			}
			info, err := entry.Info()
			if err == nil && info.Size() <= largestPage {
				paths = append(paths, path)
			}
			return err
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	templates, urlAttribute := make([]template, min(n, len(paths))), regexp.MustCompile(`(?i)\s(?:href|src|srcset|data|data-href|action|cite|longdesc|profile)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)`)
	for i, pick := range rand.New(rand.NewPCG(1, 1)).Perm(len(paths))[:len(templates)] {
		source, err := os.ReadFile(paths[pick])
		if err != nil {
			b.Fatal(err)
		}
		templates[i] = cut(source, urlAttribute)
	}
	return templates
}

func cut(source []byte, urlAttribute *regexp.Regexp) (t template) {
	tokens, isCode := html.NewTokenizer(bytes.NewReader(source)), false
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := bytes.Clone(tokens.Raw())
		if kind == html.TextToken && !isCode {
			t = append(t, piece{role: prose, bytes: raw})
			continue
		}
		isCode = false
		if kind == html.StartTagToken || kind == html.SelfClosingTagToken {
			name, _ := tokens.TagName()
			isCode = string(name) == "script" || string(name) == "style"
			if string(name) == "meta" && bytes.Contains(bytes.ToLower(raw), []byte("refresh")) {
				continue
			}
			for at := urlAttribute.FindSubmatchIndex(raw); at != nil; at = urlAttribute.FindSubmatchIndex(raw) {
				target := retarget(string(name), strings.Trim(string(raw[at[2]:at[3]]), `"'`))
				t, raw = append(t, piece{bytes: raw[:at[2]]}, target), raw[at[3]:]
			}
		}
		t = append(t, piece{bytes: raw})
	}
	return t
}

// retarget keeps every link within the benchmark's own hosts. Embeds all move to
// /static/, which no client is to fetch.
func retarget(tag, reference string) piece {
	target, fragment, hasFragment := strings.Cut(reference, "#")
	link := piece{role: innerLink, hash: xxh3.HashString(target)}
	switch {
	case target == "":
		return piece{bytes: fmt.Appendf(nil, `"%s"`, reference)}
	case tag != "a" && (tag != "link" || !strings.HasSuffix(target, ".html")):
		return piece{bytes: fmt.Appendf(nil, `"/static/%s"`, path.Base(target))}
	case strings.Contains(target, ":"):
		link.role = outerLink
	}
	if hasFragment {
		link.bytes = []byte("#" + fragment)
	}
	return link
}

// render makes the copy that p is. All its text is put through a cipher of its own. A host's
// first page also lists the others, and the very first lists the hosts.
func (t template) render(s *server, p page, hosts int) (out []byte) {
	cipher := newCipher(p.host, p.number)
	for _, piece := range t {
		switch piece.role {
		case markup:
			out = append(out, piece.bytes...)
		case prose:
			out = cipher.apply(out, piece.bytes)
		case innerLink:
			out = fmt.Appendf(out, `"%d.html%s"`, piece.hash%pagesPerHost, piece.bytes)
		case outerLink:
			out = fmt.Appendf(out, `"%s%s"`, s.url(page{int(piece.hash >> 32 % uint64(hosts)), int(piece.hash % pagesPerHost)}), piece.bytes)
		}
	}
	for number := 1; p.number == 0 && number < pagesPerHost; number++ {
		out = fmt.Appendf(out, "<a href=\"%d.html\">%[1]d</a>\n", number)
	}
	if p == (page{}) {
		out = appendHostList(out, s, hosts)
	}
	return out
}

// appendHostList links to the first page of every host but the first.
func appendHostList(out []byte, s *server, hosts int) []byte {
	for host := 1; host < hosts; host++ {
		out = fmt.Appendf(out, "<a href=\"%s\">%d</a>\n", s.url(page{host: host}), host)
	}
	return out
}
