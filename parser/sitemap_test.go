package parser

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

// listing reads body under a name and a media type that say nothing true about it.
func listing(body string) Page {
	return new(Extractor).ExtractListing(Response{
		URL: "https://a.example/maps/map.xml.gz", Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(body),
	})
}

// describe writes each link as one line, without the origin that most tests use.
func describe(links []Link) []string {
	var lines []string
	for _, link := range links {
		line := link.Kind.String() + " " + strings.TrimPrefix(string(link.URL), "https://a.example")
		if link.Nofollow {
			line += " nofollow"
		}
		if link.IsInstant {
			line += " instant"
		}
		if link.Text != "" {
			line += " «" + link.Text + "»"
		}
		if !link.Modified.IsZero() {
			line += " " + link.Modified.Format(time.RFC3339)
		}
		lines = append(lines, line)
	}
	return lines
}

func wantLinks(t *testing.T, page Page, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, describe(page.Links)); diff != "" {
		t.Errorf("links (-want +got):\n%s", diff)
	}
}

func TestListings(t *testing.T) {
	const one = `<urlset><url><loc>https://a.example/é</loc></url></urlset>`
	for name, c := range map[string]struct {
		body string
		want []string
	}{
		"plain":                {one, []string{"listed /%C3%A9"}},
		"gzip":                 {gzipped(one), []string{"listed /%C3%A9"}},
		"mark":                 {"\uFEFF\n <?xml version='1.1'?>" + one, []string{"listed /%C3%A9"}},
		"UTF-16":               {utf16(`<?xml version="1.0" encoding="UTF-16"?>` + one), []string{"listed /%C3%A9"}},
		"false UTF-16":         {`<?xml version="1.0" encoding="UTF-16"?>` + one, []string{"listed /%C3%A9"}},
		"Latin-1":              {`<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.Replace(one, "é", "\xe9", 1), []string{"listed /%C3%A9"}},
		"PHP warning":          {"<br />\n<b>Warning</b>: x<br />" + one, []string{"listed /%C3%A9"}},
		"gzipped text":         {gzipped("https://a.example/1\r\n\r\n# note\r\n HTTPS://A.example/2 \rthree"), []string{"listed /1", "listed /2"}},
		"CDATA":                {"<urlset><url><loc>\n<![CDATA[https://a.example/?a&b]]>\n</loc></url></urlset>", []string{"listed /?a&b"}},
		"raw ampersand":        {"<urlset><url><loc>/?a=1&copy=2&amp;c</loc></url></urlset>", []string{"listed /?a=1&copy=2&c"}},
		"no scheme":            {"<urlset><url><loc>a.example/1</loc></url></urlset>", nil},
		"cut short":            {"<urlset><url><loc>/1</loc></url><url><loc>/12", []string{"listed /1"}},
		"warning as text":      {"Warning: no cache & a < b\n<?xml version='1.0'?>" + one, []string{"listed /%C3%A9"}},
		"warning, then a page": {"Warning\nhttps://a.example/1\n<html>" + one, nil},
		"two in one":           {"<urlset><url><loc>/1</loc><lastmod>2024</lastmod><loc>/2</loc></url></urlset>", []string{"listed /1 2024-01-01T00:00:00Z", "listed /2"}},
		"two in an index":      {"<sitemapindex><sitemap><loc>/1</loc><loc>/2</loc></sitemap></sitemapindex>", []string{"sitemap /1", "sitemap /2"}},
		"left open":            {"<urlset><url><loc>/1</loc> <url><loc>/2</loc><i:image><i:loc>/no</i:loc><url><loc>/3</loc></urlset>", []string{"listed /1", "listed /2", "listed /3"}},
		"fields left open":     {"<urlset><url><loc>/no<url><lastmod>2<loc>/1</loc><priority><url><loc>/2</loc></url>", []string{"listed /1", "listed /2"}},
		"no entry":             {"<urlset><loc>/1</loc><i:loc>/no</i:loc><loc>/2</loc></urlset>", []string{"listed /1", "listed /2"}},
		"cut after a location": {"<sitemapindex><sitemap><loc>/1</loc> <lastm", []string{"sitemap /1"}},
		"cut in bare text":     {"<urlset><url>https://a.example/1</url><url>https://a.example/2", []string{"listed /1"}},
		"items left open":      {"<rss><item><link>/1</link><item><link>/2</link>", []string{"listed /1", "listed /2"}},
		"alternates": {
			`<urlset><url><x:link rel="alternate" hreflang="fr" href="/fr"/><x:link rel="alternate" href="/de"><loc>/it</loc></url>
			<url><loc>/fr</loc><lastmod>2024</lastmod><x:link rel="alternate" href="/it"/></url></urlset>`,
			[]string{"listed /it", "listed /fr 2024-01-01T00:00:00Z", "listed /de"},
		},
		"extensions": {
			`<urlset><url><image xmlns="i"><loc>/a.png</loc></image><i:loc>/b.png</i:loc><x:link href="/de"/><loc>/1</loc></url></urlset>`,
			[]string{"listed /1"},
		},
		"index": {
			"<sitemapindex><sitemap><loc>/1.xml</loc><lastmod>2024-02-03</lastmod></sitemap><sitemap><loc>/maps/map.xml.gz</loc></sitemap></sitemapindex>",
			[]string{"sitemap /1.xml 2024-02-03T00:00:00Z"},
		},
		"faults spoil only their field": {
			"<rss><item><title>a\x01\xff</title><link>/1</link></item><item><link>/2\x01<![CDATA[x]]></link></item>" +
				"<item><description>1 < 2<br></description><link>/3</link></item></rss>",
			[]string{"listed /1", "listed /3"},
		},
		"RSS": {
			`<rss><channel><link>/</link><item><title>Caf&eacute;</title><guid>https://a.example/?p=1</guid><link>/1</link>
			<pubDate>Sat, 3 Feb 2024 04:05:06 EST</pubDate></item><item><guid>https://a.example/2</guid></item><item><guid>7</guid></item></channel></rss>`,
			[]string{"listed /1 «Café» 2024-02-03T09:05:06Z", "listed /2"},
		},
		"RDF": {
			`<rdf:RDF><channel><items/></channel><item><link>/1</link><dc:date>2024-02-03T04:05+01:00</dc:date></item></rdf:RDF>`,
			[]string{"listed /1 2024-02-03T03:05:00Z"},
		},
		"Atom": {
			`<feed xml:base="/blog/"><link href="/"/><entry><source><link href="/other"/></source><link rel="edit" href="/edit"/><link href="1"/>
			<updated>2024-02-03T04:05:06Z</updated><published>2020-01-01T00:00:00Z</published></entry></feed>`,
			[]string{"listed /blog/1 2024-02-03T04:05:06Z"},
		},
		"error page": {"<!doctype html><html><a href=/>home</a>\nhttps://a.example/1\n" + one, nil},
		"empty":      {"", nil},
	} {
		t.Run(name, func(t *testing.T) { wantLinks(t, listing(c.body), c.want...) })
	}
}

func TestBytesDecideTheFormat(t *testing.T) {
	const sitemap, list = `<?xml version="1.0"?><!-- a --><s:urlset>`, "# pages\r\nhttps://a.example/1\n\nhttp://a.example/2"
	for _, c := range []struct {
		mediaType, body string
		want            Format
	}{
		{"text/plain", sitemap, SitemapFormat},
		{"text/html", "<b>Warning</b>" + sitemap, SitemapFormat},
		{"application/gzip", gzipped("<sitemapindex>"), SitemapFormat},
		{"application/octet-stream", utf16(sitemap), SitemapFormat},
		{"text/html", "<rss version='2.0'>", FeedFormat},
		{"text/plain", list, URLListFormat},
		{"text/html", byteOrderMark + list, URLListFormat},
		{"application/x-gzip", gzipped(list), URLListFormat},
		{"text/xml", "<!DOCTYPE html><html><feed>", HTMLFormat},
		{"text/html", "https://a.example/\n<a href=/1>", HTMLFormat},
		{"text/plain", "Notes\nSee\nhttps://a.example/", OtherFormat},
		{"text/plain", "<html>", OtherFormat},
		{"image/svg+xml", "<svg><rdf:RDF>", OtherFormat},
		{"text/javascript", "a = '<feed>'", ScriptFormat},
	} {
		r := Response{Header: http.Header{"Content-Type": {c.mediaType}}, Body: []byte(c.body)}
		if got := r.Format(); got != c.want {
			t.Errorf("%q as %s has format %d, want %d", c.body, c.mediaType, got, c.want)
		}
	}
}

func TestListingThatRedirects(t *testing.T) {
	page := new(Extractor).ExtractListing(Response{
		URL: "https://a.example/map", Status: 301, Header: http.Header{"Location": {"/new"}}, Body: []byte("https://a.example/1"),
	})
	wantLinks(t, page, "redirect /new")
}

func TestListingLimits(t *testing.T) {
	var full strings.Builder
	for i := range maxLinks {
		fmt.Fprintf(&full, "https://a.example/%d\n", i)
	}
	packed := gzipped(full.String())
	for name, c := range map[string]struct {
		body    string
		links   int
		flagged bool
	}{
		"full":     {full.String(), maxLinks, false},
		"one more": {full.String() + "https://a.example/more", maxLinks, true},
		"too big":  {gzipped("https://a.example/1\nhttps://a.example/2" + strings.Repeat(" ", maxListingSize)), 1, true},
	} {
		if page := listing(c.body); len(page.Links) != c.links || page.TooManyLinks != c.flagged {
			t.Errorf("%s: %d links, flagged %v; want %d, %v", name, len(page.Links), page.TooManyLinks, c.links, c.flagged)
		}
	}
	links := listing(packed[:len(packed)*3/4]).Links
	if n := len(links); n == 0 || links[n-1].URL != URL(fmt.Sprintf("https://a.example/%d", n-1)) {
		t.Errorf("a torn file gave %d links, or half a URL", n)
	}
}

func TestSharedListings(t *testing.T) {
	dir := testkit.Shared(t, "sitemaps")
	for name, want := range map[string]struct {
		count int
		last  string
	}{
		"atom.xml":             {1, "listed http://example.org/2003/12/13/atom03 «Atom-Powered Robots Run Amok» 2003-12-13T18:30:02Z"},
		"feed.rss":             {4, "listed https://www.example.com/foo?q=a&l=fr «CDATA»"},
		"sitemap-images.xml":   {1, "listed http://www.example.com/images/some_image_landing_page.html"},
		"sitemap-links.xml":    {3, "listed http://www.example.com/schweiz-deutsch/"},
		"sitemap-with-bom.txt": {2, "listed http://www.domain.com/page2.html"},
		"sitemap.badns.xml":    {2, "listed http://www.example.com/2"},
		"sitemap.index.xml":    {15, "sitemap https://example.com/sitemap.jss?portalCode=10570&lang=en"},
		"sitemap.ns.xml":       {2, "listed http://www.example.com/2"},
		"sitemap.txt.gz":       {5, "listed http://www.example.com/catalog?item=83&desc=vacation_usa"},
		"xmlSitemap.gz":        {5, "listed http://www.example.com/catalog?item=83&desc=vacation_usa 2004-11-23T00:00:00Z"},
	} {
		body, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(listing(string(body)).Links); len(got) != want.count || got[len(got)-1] != want.last {
			t.Errorf("%s gave %q; want %d links, ending in %s", name, got, want.count, want.last)
		}
	}
}
