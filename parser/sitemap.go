package parser

import (
	"bytes"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxListingSize is how much of a sitemap or feed is read, after unpacking. It and
// maxLinks are the limits of the Sitemaps protocol.
const maxListingSize = 50 << 20

// ExtractListing returns the links in r's headers and, for a successful response,
// the URLs that its body lists. The body may be a sitemap in XML or text, a sitemap
// index, or an RSS, RDF or Atom feed, and may be gzipped. Its bytes say which, since
// names and media types often lie. Pages are of kind [Listed], and the entries of an
// index of kind [Sitemap]. Anything else, such as an HTML error page, lists nothing.
//
// Past 50,000 URLs or 50 MiB the rest is left out, and TooManyLinks is set.
func (e *Extractor) ExtractListing(r Response) Page {
	e.begin(r)
	if r.Status/100 != 2 {
		return e.finish()
	}
	body, whole := unpack(r.Body)
	if len(body) > maxListingSize {
		body = body[:maxListingSize]
		whole = false
		e.page.TooManyLinks = true
	}
	size := len(body)
	body, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), body) // replaces what it cannot read
	entries := textEntries(body, whole)
	if bytes.HasPrefix(body[skipSpace(body, 0):], []byte("<")) {
		entries = xmlEntries(body, len(body) != size)
	}

	base, count := newResolver(r.URL, nil), 0
	for entry := range entries {
		count++
		if count > maxLinks || !e.afford(len(r.URL)+len(entry.base)+len(entry.ref)) {
			e.page.TooManyLinks = true
			break
		}
		if u, ok := entry.resolve(&base); ok && u != r.URL {
			e.addLink(Link{URL: u, Kind: entry.kind, Text: entry.title, Modified: entry.modified})
		}
	}
	return e.finish()
}

// unpack undoes gzip, as far as one byte past the limit. What precedes damage is kept.
func unpack(body []byte) (unpacked []byte, whole bool) {
	packed, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return body, true
	}
	unpacked, err = io.ReadAll(io.LimitReader(packed, maxListingSize+1))
	return unpacked, err == nil
}

// entry is one item of a sitemap or feed.
type entry struct {
	kind     Kind
	base     string // of xml:base, if any
	ref      string
	title    string
	modified time.Time
}

func (e entry) resolve(base *resolver) (URL, bool) {
	if e.base != "" {
		if u, ok := base.resolve(e.base); ok {
			return u.Resolve(e.ref)
		}
	}
	return base.resolve(e.ref)
}

// textEntries yields the lines that are URLs. The last line of a body that is not
// whole may be half of one.
func textEntries(body []byte, whole bool) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		if !whole {
			body = body[:bytes.LastIndexAny(body, "\r\n")+1]
		}
		for line := range bytes.FieldsFuncSeq(body, func(c rune) bool { return c == '\r' || c == '\n' }) {
			if ref := string(bytes.TrimSpace(line)); hasWebScheme(ref) && !yield(entry{kind: Listed, ref: ref}) {
				return
			}
		}
	}
}

func hasWebScheme(ref string) bool {
	_, ok := cutWebScheme(strings.ToLower(ref[:min(len(ref), len("https://"))]))
	return ok
}
