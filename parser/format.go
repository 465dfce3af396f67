package parser

import (
	"bytes"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// Format is the kind of document that a response holds.
type Format uint8

// The formats.
const (
	OtherFormat   Format = iota
	HTMLFormat           // also XHTML
	CSSFormat            // a style sheet
	ScriptFormat         // JavaScript
	SitemapFormat        // a sitemap or a sitemap index, in XML
	FeedFormat           // RSS, RDF or Atom
	URLListFormat        // text with a URL on each line
)

// sniffed is how far into a body its format must show.
const sniffed = 8 << 10

// Format returns what r's body is. A listing is told by its bytes, gzipped or not,
// because servers give it every media type. Anything else is what a browser takes it for.
func (r Response) Format() Format {
	mediaType := r.MediaType()
	switch mediaType {
	case "text/css":
		return CSSFormat
	case "text/javascript", "application/javascript", "application/x-javascript", "text/ecmascript", "application/ecmascript":
		return ScriptFormat
	}
	start, _ := unpack(r.Body, sniffed)
	start = withoutMark(start[:min(len(start), sniffed)])
	root := rootFormat(start)
	if root == SitemapFormat || root == FeedFormat {
		return root
	}
	if root == OtherFormat && isURLList(start) {
		return URLListFormat
	}
	switch mediaType {
	case "text/html", "application/xhtml+xml":
		return HTMLFormat
	case "text/xml", "application/xml":
		return root
	case "application/rss+xml", "application/atom+xml":
		return FeedFormat
	}
	return OtherFormat
}

// rootFormat tells a page from a listing by the first element that only one of them has.
// What a server printed ahead of the document, as text or in tags, is passed over.
func rootFormat(body []byte) Format {
	for s := htmlscan.New(body); s.Next(); {
		local := s.Name()[bytes.LastIndexByte(s.Name(), ':')+1:]
		switch string(local) {
		case "html", "head", "body":
			return HTMLFormat
		case "urlset", "sitemapindex":
			return SitemapFormat
		case "rss", "rdf", "feed":
			return FeedFormat
		case "svg", "script", "style": // whose content may look like any of these
			return OtherFormat
		}
	}
	return OtherFormat
}

// isURLList reports whether text has no markup, and a URL alone on most of its lines that
// are neither blank nor comments.
func isURLList(text []byte) bool {
	if bytes.IndexByte(text, '<') >= 0 {
		return false
	}
	var urls, others int
	for line := range textLines(text) {
		switch {
		case hasWebScheme(line) && !strings.ContainsAny(line, " \t"):
			urls++
		case line != "" && line[0] != '#':
			others++
		}
	}
	return urls > 0 && urls >= others
}
