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
// The alternates of a sitemap's entries follow the entries. Past 50,000 entries, 100,000 URLs
// or 50 MiB the rest is left out, and TooManyLinks is set.
func (e *Extractor) ExtractListing(r Response) Page {
	e.begin(r)
	if r.Status/100 != 2 {
		return e.finish()
	}
	body, whole := unpack(r.Body, maxListingSize+1)
	if len(body) > maxListingSize {
		body = body[:maxListingSize]
		whole = false
		e.page.TooManyLinks = true
	}
	size := len(body)
	body = withoutMark(body)
	entries := textEntries(body, whole)
	if bytes.HasPrefix(body[skipSpace(body, 0):], []byte("<")) || rootFormat(body) != OtherFormat {
		entries = xmlEntries(body, len(body) != size)
	}

	base, count := newResolver(r.URL, nil), 0
	var translations translations
	for entry := range entries {
		count++
		if count > maxLinks || !e.listEntry(&base, entry) {
			e.page.TooManyLinks = true
			break
		}
		translations.add(entry.translations)
	}
	for _, ref := range translations.refs {
		if len(e.page.Links) >= maxTranslations || !e.listEntry(&base, entry{kind: Listed, ref: ref}) {
			e.page.TooManyLinks = true
			break
		}
	}
	return e.finish()
}

// listEntry adds an entry's link, and reports whether there was room.
func (e *Extractor) listEntry(base *resolver, entry entry) bool {
	if !e.afford(len(base.base) + len(entry.base) + len(entry.ref)) {
		return false
	}
	if u, ok := entry.resolve(base); ok && u != base.base {
		e.addLink(Link{URL: u, Kind: entry.kind, Text: entry.title, Modified: entry.modified})
	}
	return true
}

// maxTranslations bounds a sitemap's links once its entries' alternates are added.
const maxTranslations = 2 * maxLinks

// translations are the distinct alternates of a sitemap. Every language's entry repeats them
// all, so they are listed last, where they crowd out no entry and take no entry's date.
type translations struct {
	refs []string
	seen map[string]bool
}

func (t *translations) add(refs []string) {
	for _, ref := range refs {
		if t.seen[ref] || len(t.refs) > maxTranslations {
			continue
		}
		if t.seen == nil {
			t.seen = map[string]bool{}
		}
		t.seen[ref] = true
		t.refs = append(t.refs, ref)
	}
}

// unpack undoes gzip, as far as limit. What precedes damage is kept.
func unpack(body []byte, limit int64) (unpacked []byte, whole bool) {
	if !bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		return body, true
	}
	packed, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return body, true
	}
	unpacked, err = io.ReadAll(io.LimitReader(packed, limit))
	return unpacked, err == nil
}

// withoutMark returns text that starts with a byte-order mark as UTF-8, and any other as it is.
func withoutMark(text []byte) []byte {
	if len(text) > 0 && text[0] >= byteOrderMark[0] { // which spares most pages a copy
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // replaces what it cannot read
	}
	return text
}

// entry is one item of a sitemap or feed.
type entry struct {
	kind     Kind
	base     string // of xml:base, if any
	ref      string
	title    string
	modified time.Time

	translations []string // the same page in other languages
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
		for line := range textLines(body) {
			if hasWebScheme(line) && !yield(entry{kind: Listed, ref: line}) {
				return
			}
		}
	}
}

// textLines yields each line, without the space around it.
func textLines(text []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == '\r' || c == '\n' }) {
			if !yield(string(bytes.TrimSpace(line))) {
				return
			}
		}
	}
}

func hasWebScheme(ref string) bool {
	_, ok := cutWebScheme(strings.ToLower(ref[:min(len(ref), len("https://"))]))
	return ok
}
