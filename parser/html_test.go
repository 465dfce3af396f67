package parser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

const pageURL = "https://a.example/x/y"

func extract(contentType, body string) Page {
	e := Extractor{Agent: "ourbot"}
	return e.Extract(Response{URL: pageURL, Status: 200, Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body)})
}

func TestLinksOfHTML(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"anchor text":   {"<A HREF = '/1#top'> One <b>t</b>wo&nbsp;&amp;<br>three</a> after", []string{"anchor /1 «One two & three»"}},
		"image as text": {`<a href=/1><img alt="Logo" src=l.png></a>`, []string{"anchor /1 «Logo»", "embed /x/l.png"}},
		"unclosed":      {`<a href=/1>one<a href=/2>two`, []string{"anchor /1 «one»", "anchor /2 «two»"}},
		"repeated":      {`<a href=/1></a><a href="../1">one</a><a href=/1 rel="ugc NoFollow">`, []string{"anchor /1 «one»", "anchor /1 nofollow"}},
		"area":          {`<area href=/1 alt=One>`, []string{"anchor /1 «One»"}},
		"not links":     {`<a href=#a><a href=""><a href=y><a href=mailto:a@b.example><a href=" javascript:go()"><img src="data:,x"><a name=n>`, nil},
		"other schemes": {`<a href=ftp://f.example/a>`, []string{"anchor ftp://f.example/a"}},
		"relative base": {`<a href=p.html><base href=/docs/><base href=/other/>`, []string{"anchor /docs/p.html"}},
		"useless base":  {`<base href="javascript:x"><a href=p>`, []string{"anchor /x/p"}},
		"stray percent": {`<a href="/sale/50%-off"><a href="/s?n=%u00e9"><a href="http://[">`, []string{"anchor /sale/50%-off", "anchor /s?n=%u00e9"}},
		"entities once": {`<a href="/?a&amp;amp;b&copy=2"><a href="/&eacute;">`, []string{"anchor /?a&amp;b&copy=2", "anchor /%C3%A9"}},
		"white space":   {"<a href=' \n/a\tb c '><a href='\\\\B.example\\d'>", []string{"anchor /ab%20c", "anchor https://b.example/d"}},
		"never guessed": {`<script>open("menu.open"); "<a href=/no>"</script><meta property=og:site_name content=Uni.example>`, nil},
		"hidden":        {`<!-- <a href=/no> --><textarea><a href=/no></textarea><script><!--<script></script><a href=/no>--></script>`, nil},
		"old script":    {`<script><!-- a() //--></script><a href=/1>`, []string{"anchor /1"}},
		"fallbacks":     {`<noscript><a href=/1></a></noscript><svg><title/></svg><iframe src=/2><a href=/3>`, []string{"anchor /1", "frame /2", "anchor /3"}},
		"refresh":       {`<meta http-equiv=Refresh content="0; URL='/1'"><meta http-equiv=refresh content=30>`, []string{"refresh /1 instant"}},
		"slow refresh":  {`<meta http-equiv=refresh content="300;url=/1">`, []string{"refresh /1"}},
		"lazy": {
			`<img src=/1 data-src=/2 data-srcset="/3 2x"><source data-srcset=/4><iframe data-lazy-src=/5></iframe><img data-src="{{a}}"><div data-src=/no>`,
			[]string{"embed /1", "variant /2", "variant /3", "variant /4", "variant /5"},
		},
		"SVG": {
			`<base href=/b/><svg><use href="/1#pin"/><use href="#pin"/><image xlink:href="/2"/><feImage href="/3"/><a xlink:href="/4"></a></svg>`,
			[]string{"variant /1", "variant /2", "variant /3", "anchor /4"},
		},
		"preloaded set": {`<link rel=preload as=image imagesrcset="/1 1x, /2 2x">`, []string{"variant /1", "variant /2"}},
		"image sets": {
			`<style>a{b:image-set("/1" type("image/avif") 1x, url("/2") 2x, url(/3), '/4' 3x);content:"/no"}</style><i style='b:-webkit-image-set("/5" 1x)'>`,
			[]string{"embed /1", "embed /2", "embed /3", "embed /4", "variant /5"},
		},
		"modules": {`<script type=Module>import "./1"</script><script>import "./no"</script><base href=/b/>`, []string{"variant /b/1"}},
		"srcdoc": {
			`<iframe srcdoc="<a href='1'>Menu</a><iframe srcdoc='<img src=&quot;2&quot;>'><meta http-equiv=refresh content=0;3>"></iframe><base href=/b/>`,
			[]string{"anchor /b/1 «Menu»", "refresh /b/3", "embed /b/2"},
		},
		"srcdoc's own rules": {`<iframe srcdoc="<base href=/c/><meta name=robots content=none><a href=1>"></iframe><a href=2>`, []string{"anchor /x/2", "anchor /c/1 nofollow"}},
		"meta":               {`<meta property=og:image content=/1><meta name=any content=//b.example>`, []string{"meta /1", "meta https://b.example/"}},
		"forms":              {`<form action=/1><input type=image src=/2 formaction=/3>`, []string{"form /1", "embed /2", "form /3"}},
		"mentions":           {`<q cite=/1><span data-href=/2><b onclick="location.href = '/3'">`, []string{"mention /1", "mention /2", "mention /3"}},
		"srcset":             {`<img srcset="/1,a 1x,/2, /3 640w">`, []string{"variant /1,a", "variant /2", "variant /3"}},
		"styles":             {`<style>@import "/1"; /* url(/no) */ a{b:URL( '/2' )}</style><i style="b:url(/3)">`, []string{"embed /1", "embed /2", "variant /3"}},
		"robots meta":        {`<a href=/1></a><meta name=ROBOTS content="index,NOFOLLOW">`, []string{"anchor /1 nofollow"}},
		"our own meta":       {`<meta name=OurBot content=none><a href=/1>`, []string{"anchor /1 nofollow"}},
		"another's meta":     {`<meta name=otherbot content=none><a href=/1>`, []string{"anchor /1"}},
		"relations": {
			`<link rel=next href=/1><link rel="alternate stylesheet" href=/2><link rel=alternate type=application/rss+xml href=/3>
			<link rel=sitemap href=/4><link rel=pingback href=/5>`,
			[]string{"related /1", "embed /2", "feed /3", "sitemap /4", "mention /5"},
		},
	} {
		t.Run(name, func(t *testing.T) { wantLinks(t, extract("text/html", c.body), c.want...) })
	}
}

func TestLinksOfHeaders(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		header http.Header
		want   []string
	}{
		"redirect":       {302, http.Header{"Location": {"../caf\xe9#a"}, "X-Robots-Tag": {"nofollow"}}, []string{"redirect /caf%E9"}},
		"to itself":      {307, http.Header{"Location": {pageURL}}, []string{"redirect /x/y"}},
		"Unicode host":   {301, http.Header{"Location": {"http://bücher.example"}}, []string{"redirect http://xn--bcher-kva.example/"}},
		"no redirect":    {304, http.Header{"Location": {"/1"}}, nil},
		"error":          {404, http.Header{"Link": {"</1>; rel=next"}}, nil},
		"links":          {200, http.Header{"Link": {`</a,b;c>; rel="next", </2>; REL=preload`}}, []string{"related /a,b;c", "embed /2"}},
		"others":         {200, http.Header{"Content-Location": {"y.en"}, "Refresh": {"1;url=/1"}}, []string{"meta /x/y.en", "refresh /1 instant"}},
		"quoted text":    {200, http.Header{"Link": {`</1>; title="a <b> c; rel=icon, \"<d>"; rel=next; rel=icon, </2>; imagesrcset="/3 1x, /4 2x"; rel=preload`}}, []string{"related /1", "embed /2", "variant /3", "variant /4"}},
		"our tag":        {200, http.Header{"Refresh": {"60;/1"}, "X-Robots-Tag": {"otherbot: noindex, ourbot: noarchive, nofollow"}}, []string{"refresh /1 nofollow"}},
		"another's tag":  {200, http.Header{"Refresh": {"60;/1"}, "X-Robots-Tag": {"otherbot: noindex, nofollow"}}, []string{"refresh /1"}},
		"tag with value": {200, http.Header{"Refresh": {"60;/1"}, "X-Robots-Tag": {"unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT, nofollow"}}, []string{"refresh /1 nofollow"}},
	} {
		t.Run(name, func(t *testing.T) {
			e := Extractor{Agent: "ourbot"}
			wantLinks(t, e.Extract(Response{URL: pageURL, Status: c.status, Header: c.header}), c.want...)
		})
	}
}

func TestMediaTypes(t *testing.T) {
	const body = `<html><a href=/1></a> url(/2)`
	wantLinks(t, extract("", body), "anchor /1")
	wantLinks(t, extract("Application/XHTML+XML;x", body), "anchor /1")
	wantLinks(t, extract("application/xhtml+xml", "<style>url(/?a&amp;b)</style>"), "embed /?a&b")
	wantLinks(t, extract("text/css", body), "variant /2")
	wantLinks(t, extract("text/plain", body))
	wantLinks(t, extract("text/xml", `<?xml version="1.0"?>`+body), "anchor /1")
}

func TestImportsOfScripts(t *testing.T) {
	for script, want := range map[string][]string{
		`import x from "./1"; import '/2'; export * from "../3"`:                         {"variant /x/1", "variant /2", "variant /3"},
		`import{a as b,"c" as from}from"/1";export*as d from"https://b.example/2"`:       {"variant /1", "variant https://b.example/2"},
		"import /* a */ {\n b, // c\n} from\n'/1' with {type: 'json'}":                   {"variant /1"},
		`import a from "lodash"; import "@b/c"; import "node:fs"; import("/no")`:         nil,
		"// import '/no'\n/* import '/no' */ a = \"import '/no'\"; b.import\n'/no'":      nil,
		"export const a = '/no'; export default '/no'; b = from\n'/no'":                  nil,
		"a = `import '/no' ${ {b: `import '/no'`} } import '/no' \\${`; import '/1'":     {"variant /1"},
		`a = /["'/]import "\/no"/g; b = c / 2; import "/1"; d = (e) / 3; import "/2"; f`: {"variant /1", "variant /2"},
		`import "/cut`: nil,
	} {
		t.Run(script, func(t *testing.T) { wantLinks(t, extract("text/javascript", script), want...) })
	}
}

func TestCharsets(t *testing.T) {
	const (
		link       = `<a href="/café?q=é+x">Zürich</a>`
		latinLink  = "<a href=\"/caf\xe9?q=\xe9+x\">Z\xfcrich</a>"
		fromUTF8   = "anchor /caf%C3%A9?q=%C3%A9+x «Zürich»"
		fromLatin1 = "anchor /caf%C3%A9?q=%E9+x «Zürich»"
	)
	padding := strings.Repeat(" ", 1024)
	for name, c := range map[string]struct{ contentType, body, want string }{
		"header":               {"text/html; charset=UTF-8", padding + link, fromUTF8},
		"meta":                 {"text/html", "<meta charset=utf-8>" + padding + link, fromUTF8},
		"late meta":            {"text/html", "<style>" + padding + "</style><meta charset=utf-8>" + link, fromUTF8},
		"late Greek":           {"text/html", padding + "<meta charset=none><meta http-equiv=content-type content='text/html; charset=ISO-8859-7'><a href=/\xed\xdd\xe1>\xed", "anchor /%CE%BD%CE%AD%CE%B1 «ν»"},
		"late, but only text":  {"text/html", padding + "<script>'<meta charset=utf-8>'</script><!-- <meta charset=utf-8> -->" + latinLink, fromLatin1},
		"header beats late":    {"text/html; charset=windows-1252", padding + "<meta charset=utf-8>" + latinLink, fromLatin1},
		"header beats meta":    {"text/html; charset=windows-1252", "<meta charset=utf-8>" + latinLink, fromLatin1},
		"mark beats header":    {"text/html; charset=iso-8859-1", byteOrderMark + link, fromUTF8},
		"UTF-16":               {"text/html", utf16(link), fromUTF8},
		"undeclared UTF-8":     {"text/html", link, fromUTF8},
		"undeclared Latin-1":   {"text/html", padding + latinLink, fromLatin1},
		"outside the charset":  {"text/html; charset=latin1", `<a href="/?&#8364;&#26085;">`, "anchor /?%80%26%2326085%3B"},
		"Shift JIS":            {"text/html; charset=sjis", "<a href=/\x93\xfa?\x93\xfa>\x93\xfa", "anchor /%E6%97%A5?%93%FA «日»"},
		"damaged beyond a use": {"text/html; charset=utf-8", "<a href=/1>a\xffb", "anchor /1 «a\uFFFDb»"},
	} {
		t.Run(name, func(t *testing.T) {
			page := extract(c.contentType, c.body)
			wantLinks(t, page, c.want)
			if strings.Contains(string(page.Text), byteOrderMark) {
				t.Error("the mark is in the text")
			}
		})
	}
}

func TestText(t *testing.T) {
	page := extract("text/html", `<title> A &lt; B </title><style>p{}</style><p>One<i>t</i>wo &#8217;&copy x&y<td>three<!-- no --> <a href=/1>four</a>five`)
	if got, want := strings.Join(strings.Fields(string(page.Text)), " "), "A < B Onetwo ’© x&y three four five"; got != want || page.Title != "A < B" {
		t.Errorf("text %q, title %q; want %q", got, page.Title, want)
	}
	if at := string(page.Text[page.Links[0].Offset:]); at != "four\nfive" {
		t.Errorf("the link stands before %q", at)
	}
}

func TestExtractorForgetsThePageBefore(t *testing.T) {
	var e Extractor
	read := func(body string) Page { return e.Extract(Response{URL: pageURL, Status: 200, Body: []byte(body)}) }
	first := read(`<html><base href=/b/><title>T</title><meta name=robots content=none><a href=1>open`)
	second := read(`<html><a href=1></a>`)
	wantLinks(t, first, "anchor /b/1 nofollow «open»")
	wantLinks(t, second, "anchor /x/1")
	if second.Title != "" || second.Noindex {
		t.Errorf("the second page has %+v", second)
	}
}

func anchors(n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "<a href=%d>", i)
	}
	return b.String()
}

func TestLinkLimits(t *testing.T) {
	for n, flagged := range map[int]bool{maxLinks: false, maxLinks + 1: true} {
		if page := extract("text/html", anchors(n)); len(page.Links) != maxLinks || page.TooManyLinks != flagged {
			t.Errorf("%d anchors gave %d links, flagged %v", n, len(page.Links), page.TooManyLinks)
		}
	}
	page := extract("text/html", "<base href=/"+strings.Repeat("a", 8000)+"/>"+anchors(10_000))
	if size := len(page.Links) * 8000; size == 0 || size > maxLinkBytes || !page.TooManyLinks {
		t.Errorf("a long base gave %d links, flagged %v", len(page.Links), page.TooManyLinks)
	}
	huge := strings.Repeat("a", maxURLLength)
	wantLinks(t, extract("text/html", "<a href=/"+huge+"></a><img src=data:,"+huge+huge+"><a href=/1#"+huge+">"), "anchor /1")
}

func FuzzExtract(f *testing.F) {
	f.Add("text/html", "</1>; rel=next", `<base href=//b.example/c/><a href="../é?é" style="url(x)">t&amp;<img srcset="a 1x" alt=b></a><meta http-equiv=refresh content="1;url='x">`)
	f.Add("text/html;charset=gbk", "0;url=x", "<title>\x81\x30</title><style>@import 'a'</style><script/><a href=?\x81\x40>")
	f.Add("text/javascript", `</1>; a="\`, "import a from './b'; `${`c`}` /[/]/ /* d")
	f.Add("text/html", "", `<iframe srcdoc="<a href=a>b"><i style="image-set('a' type('b'), url(c))">`)
	f.Add("text/css", "", `@import url("a"); /* b`)
	f.Add("", "", `<?xml version="1.0" encoding="latin1"?><feed xml:base="/a/"><entry><link href="b"/><updated>2024</updated></entry></feed>`)
	f.Add("", "", gzipped("<urlset><url><loc>http://b.example/</loc></url></urlset>"))
	var e Extractor
	f.Fuzz(func(t *testing.T, contentType, field, body string) {
		header := http.Header{"Content-Type": {contentType}, "Link": {field}, "Refresh": {field}, "X-Robots-Tag": {field}}
		r := Response{URL: pageURL, Status: 200, Header: header, Body: []byte(body)}
		for _, page := range []Page{e.Extract(r), e.ExtractListing(r)} {
			for _, link := range page.Links {
				checkURL(t, link.URL)
				if !utf8.ValidString(link.Text) || utf8.RuneCountInString(link.Text) > maxSummary || link.Offset > len(page.Text) {
					t.Errorf("%+v in a text of %d bytes", link, len(page.Text))
				}
			}
		}
		if string(r.Body) != body {
			t.Error("the body was changed")
		}
	})
}
