package ingest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
	"github.com/sidecrawl/sidecrawl/parser"
)

// brief is a visit's URL, status and links on one line.
func brief(v *journal.Visit) string {
	line := fmt.Sprint(v.URL, " ", v.Status)
	for _, link := range v.Links {
		line += fmt.Sprint(" ", link.Kind, ":", link.URL)
	}
	return line
}

func (f *fixture) briefs() (lines []string) {
	for _, v := range f.visits() {
		lines = append(lines, brief(v))
	}
	return lines
}

func TestKindsOfRecord(t *testing.T) {
	f, zipped := newFixture(t), warctest.Gzip(`<a href=z>`)
	result := f.build(f.file("a.warc", []byte(strings.Join([]string{
		warctest.Record("warcinfo", "", "software: other"),
		warctest.Record("request", "http://a.org/", "GET / HTTP/1.1\r\n\r\n"),
		warctest.Record("response", "dns:a.org", "a.org. 60 IN A 192.0.2.1"),
		warctest.Page("<HTTP://A.org>", `<a href=x>`),
		warctest.Record("response", "http://a.org/coded", fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n", len(zipped), zipped)),
		warctest.Record("response", "http://a.org/decoded", "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n<a href=y>"),
		warctest.Record("response", "http://a.org/old", "HTTP/1.1 301 Moved\r\nLocation: //b.org\r\n\r\n"),
		warctest.Record("response", "http://a.org/robots.txt", "HTTP/1.1 200 OK\r\n\r\nSitemap: http://c.org/s.xml\n"),
		warctest.Record("resource", "http://a.org/saved", `<img src=i>`, "Content-Type: text/html"),
		warctest.Record("response", "http://a.org/\x1b", "no HTTP here\r\n\r\n"),
		warctest.Page("http://a.org/undated", "", "WARC-Date: yesterday"),
		warctest.Record("metadata", "http://a.org/json", `{"Envelope":`, "Content-Type: application/json"),
		warctest.Record("metadata", "http://a.org/", `["not a WAT"]`, "Content-Type: application/json"),
		warctest.WAT("http://a.org/moved", 302, `{"location":["/new"]}`, `null`),
	}, ""))))
	want := []string{
		"http://a.org/ 200 anchor:http://a.org/x",
		"http://a.org/coded 200 anchor:http://a.org/z",
		"http://a.org/decoded 200 anchor:http://a.org/y",
		"http://a.org/old 301 redirect:http://b.org/",
		"http://a.org/robots.txt 200 sitemap:http://c.org/s.xml",
		"http://a.org/saved 200 embed:http://a.org/i",
		"http://a.org/moved 302 redirect:http://a.org/new",
	}
	if diff := cmp.Diff(want, f.briefs()); diff != "" {
		t.Error(diff)
	}
	if log := f.log.String(); result != (Result{Inputs: 1, Visits: 7, Links: 7, Damaged: 3}) || strings.Count(log, "a.warc: skipped a damaged record at offset") != 3 || strings.Contains(log, "\x1b") {
		t.Errorf("%+v\n%s", result, log)
	}
}

func TestAWATGivesWhatItsWARCDoes(t *testing.T) {
	const html = `<title>Caf&eacute;  menu</title><base href="/d/"><meta name=robots content="noindex,%s"><meta http-equiv=refresh content="5; url=r">
		<meta property=og:image content=o.png><meta name=x content="https://m.org/"><meta name=y content=words>
		<link rel=alternate type=application/rss+xml href=f><link rel=canonical href=c><script src=s.js></script>
		<a href="p?a=1&amp;b#x">One</a><a href="p?a=1&amp;b">Again</a><a rel="ugc nofollow" href="//b.org">Two</a><a href="mailto:a@b.org">m</a>
		<a href="//bücher.de/é?ü"> A  b </a><area href=ar alt=Area><img src=i longdesc=l><iframe src=fr></iframe><form action=go></form><video poster=po></video><style>a{b:url(u)}</style>`
	const listed = `{"Head":{"Title":"Caf\u00e9  menu","Base":"/d/","Metas":[{"name":"robots","content":"noindex,%s"},{"http-equiv":"refresh","content":"5; url=r"},
		{"property":"og:image","content":"o.png"},{"name":"x","content":"https://m.org/"},{"name":"y","content":"words"}],
		"Link":[{"path":"LINK@/href","url":"f","rel":"alternate","type":"application/rss+xml"},{"path":"LINK@/href","url":"c","rel":"canonical"}],"Scripts":[{"path":"SCRIPT@/src","url":"s.js"}]},
		"Links":[{},7,{"path":"A@/href","url":"p?a=1&b#x","text":"One"},{"path":"A@/href","url":"p?a=1&b","text":"Again"},{"path":"A@/href","url":"\/\/b.org","rel":"ugc nofollow","text":"Two"},
		{"path":"A@/href","url":"mailto:a@b.org"},{"path":"A@/href","url":"//bücher.de/é?ü","text":" A  b "},{"path":"AREA@/href","url":"ar","alt":"Area"},{"path":"IMG@/src","url":"i"},{"path":"IMG@/longdesc","url":"l"},
		{"path":"IFRAME@/src","url":"fr"},{"path":"FORM@/action","url":"go"},{"path":"VIDEO@/poster","url":"po"},{"path":"STYLE/#text","href":"u"}]}`
	for _, directive := range []string{"follow", "nofollow"} {
		f := newFixture(t)
		f.build(f.file("both.gz", warctest.Gzip(
			warctest.Record("response", "https://a.org/", "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nLink: <h1>\r\nLink: <h2>; rel=next\r\n\r\n"+fmt.Sprintf(html, directive), "WARC-IP-Address: 192.0.2.1"),
			warctest.WAT("https://a.org/", 200, `{"content-type":"text/html","Link":["<h1>","<h2>; rel=next"]}`, fmt.Sprintf(listed, directive)))))
		visits := f.visits()
		visits[0].Bytes = 0
		if diff := cmp.Diff(fmt.Sprintf("%+v", *visits[0]), fmt.Sprintf("%+v", *visits[1])); diff != "" || len(visits[1].Links) != 18 || !visits[1].Noindex {
			t.Errorf("%d links\n%s", len(visits[1].Links), diff)
		}
	}
}

func TestARevisitGetsThePayloadsLinksAtItsOwnURL(t *testing.T) {
	const digest, head = "WARC-Payload-Digest: sha1:A", "HTTP/1.1 200 OK\r\nContent-Type: "
	f := newFixture(t)
	revisits := f.file("revisits.warc.gz", warctest.Gzip(
		warctest.Record("revisit", "http://mirror.org/", head+"text/html\r\nLink: <own>\r\n\r\n", digest),
		warctest.Record("revisit", "http://a.org/logo", head+"image/png\r\n\r\n", "WARC-Payload-Digest: sha1:B"),
		warctest.Record("revisit", "http://a.org/", "", digest, "WARC-Profile: http://netpreserve.org/warc/1.0/revisit/server-not-modified")))
	if result := f.build(revisits); result.Unresolved != 1 {
		t.Errorf("without the payload: %+v", result)
	}
	result := f.build(f.file("original.warc", []byte(warctest.Record("response", "http://a.org/", head+"text/html\r\nLink: <other>\r\n\r\n<a href=x>", digest))))
	want := []string{
		"http://mirror.org/ 304 mention:http://mirror.org/own", "http://a.org/logo 200", "http://a.org/ 304",
		"http://a.org/ 200 mention:http://a.org/other anchor:http://a.org/x",
		"http://mirror.org/ 200 mention:http://mirror.org/own anchor:http://mirror.org/x",
	}
	if diff := cmp.Diff(want, f.briefs()); diff != "" || result != (Result{Inputs: 2, Visits: 4, Links: 4}) {
		t.Errorf("%+v\n%s", result, diff)
	}
}

func TestEveryThirdPartyFileReads(t *testing.T) {
	f := newFixture(t)
	if r := f.build(testkit.Shared(t, "warc")); r.Inputs != 11 || r.Visits != 34 || r.Damaged != 0 || r.Unresolved != 0 {
		t.Errorf("%+v\n%s", r, &f.log)
	}
}

func TestHostEdgesAreCommonCrawls(t *testing.T) {
	lists, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "derived/links"), "*.links.jsonl"))
	for _, list := range lists {
		content, _ := os.ReadFile(list)
		warcs, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "warc"), strings.TrimSuffix(filepath.Base(list), "links.jsonl")+"warc*"))
		var wats, want []string
		for line := range strings.Lines(string(content)) {
			var page struct {
				URL   string          `json:"url"`
				HTML  json.RawMessage `json:"HTML-Metadata"`
				Edges [][2]string     `json:"host_edges_www_kept"`
			}
			if err := json.Unmarshal([]byte(line), &page); err != nil {
				t.Fatal(err)
			}
			wats = append(wats, warctest.WAT(page.URL, 200, "{}", string(page.HTML)))
			for _, edge := range page.Edges {
				want = append(want, page.URL+" "+edge[1])
			}
		}
		slices.Sort(want)
		for _, input := range []string{warcs[0], newFixture(t).file("a.wat.gz", warctest.Gzip(wats...))} {
			f := newFixture(t)
			f.build(input)
			var got []string
			for _, v := range f.visits() {
				for _, link := range v.Links {
					// Common Crawl drops hosts of one label.
					if host := link.URL.Host(); host != v.URL.Host() && strings.Contains(host, ".") && link.Kind != parser.Variant && link.Kind != parser.Refresh {
						got = append(got, string(v.URL)+" "+release.Reverse(link.URL.Host()))
					}
				}
			}
			slices.Sort(got)
			if diff := cmp.Diff(want, slices.Compact(got)); diff != "" {
				t.Errorf("%s, from %s:\n%s", filepath.Base(list), filepath.Base(input), diff)
			}
		}
	}
}
