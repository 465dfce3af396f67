package parser

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"

	"github.com/zeebo/xxh3"
)

// The most taken from one document. A short reference under a long base makes a long
// URL, so the number of links alone would not bound their memory.
const (
	maxLinks     = 50_000
	maxLinkBytes = 32 << 20

	// The memory that more than manyLinks needed is not kept for the next page.
	manyLinks = 4096
)

// Response is an HTTP response whose body has been de-chunked and decompressed.
type Response struct {
	URL    URL
	Status int
	Header http.Header
	Body   []byte
}

// MediaType returns the lower-case media type that r declares or, if it declares
// none, the one that a browser would take it for.
func (r Response) MediaType() string {
	declared := r.Header.Get("Content-Type")
	if !strings.Contains(declared, "/") && len(r.Body) > 0 {
		declared = http.DetectContentType(r.Body)
	}
	if end := strings.IndexAny(declared, ";, "); end >= 0 {
		declared = declared[:end]
	}
	return strings.ToLower(declared)
}

// Page is what was found in one response.
type Page struct {
	Links        []Link // distinct by URL, kind and nofollow, in document order
	Title        string
	Text         []byte // the visible text of an HTML page, with a line break around each block and link
	Content      []Span // the parts of Text that the markup does not give as menus, headers, footers or sidebars
	Anchors      []Span // the parts of Text that are in links
	Canonical    URL    // the first other URL that it names as the real page, if any
	Noindex      bool
	Nofollow     bool
	OptOuts      OptOuts // in its header and its meta elements
	TooManyLinks bool    // links past the limit of 50,000, or of 32 MiB, were left out
}

// Extractor finds the links and text of responses. It keeps its buffers from one
// call to the next, so it must not be shared between goroutines. The zero value
// is ready to use.
type Extractor struct {
	// Agent is the crawler's robots token. Robots meta elements and X-Robots-Tag
	// headers that address it are obeyed like those that address every crawler.
	Agent string

	page     Page
	refs     []reference
	byRef    places // in refs, by [identity]
	byURL    places // and in the page's links
	strings  arena
	resolved int // bytes of URL made for this page
	document document
	skimmer  *htmlscan.Skimmer

	frameDepth int // how many srcdoc attributes enclose the document
}

// reference is a link as it was written, before it is resolved. Pages repeat
// their references many times over, so they are made distinct first.
type reference struct {
	ref         string
	kind        Kind
	nofollow    bool
	isInstant   bool
	isCanonical bool
	text        string
	offset      int
}

// identity tells links apart by a hash of their target, as the frontier does.
func identity(target uint64, kind Kind, nofollow bool) uint64 {
	if nofollow {
		target = ^target
	}
	return target + uint64(kind)
}

// Extract returns the links in r's headers and, for a successful response, those of an
// HTML page or a style sheet, or a script's static imports. The page's Text, Content and
// Anchors are valid until the next call.
func (e *Extractor) Extract(r Response) Page {
	e.begin(r)
	if r.Status/100 != 2 {
		return e.finish()
	}
	switch r.Format() {
	case HTMLFormat:
		e.readPage(r.URL, r)
	case CSSFormat:
		e.readCSS(r.Body, Variant)
		e.resolveAll(r.URL, newResolver(r.URL, nil))
	case ScriptFormat:
		e.readModule(r.Body)
		e.resolveAll(r.URL, newResolver(r.URL, nil))
	}
	return e.finish()
}

// begin starts a page with what r's header says.
func (e *Extractor) begin(r Response) {
	if cap(e.refs) > manyLinks {
		e.refs = nil
	}
	e.page, e.resolved = Page{Text: e.page.Text[:0], Content: e.page.Content[:0], Anchors: e.page.Anchors[:0]}, 0
	e.byURL.reset()
	e.readHeader(r)
	e.resolveAll(r.URL, newResolver(r.URL, nil))
}

// finish applies a nofollow for the whole page, which may have come after its links.
func (e *Extractor) finish() Page {
	if e.page.Nofollow {
		for i := range e.page.Links {
			if link := &e.page.Links[i]; link.Kind != Redirect {
				link.Nofollow = true
			}
		}
	}
	return e.page
}

// refer notes a reference and returns its index in e.refs, or -1 if it is dropped.
func (e *Extractor) refer(ref []byte, kind Kind, nofollow bool) int {
	if i := bytes.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i]
	}
	if len(ref) > maxURLLength {
		return -1
	}
	key := identity(xxh3.Hash(ref), kind, nofollow)
	if i, ok := e.byRef.find(key); ok {
		return i
	}
	if len(e.refs)+len(e.page.Links) >= maxLinks {
		e.page.TooManyLinks = true
		return -1
	}
	e.byRef.add(key, len(e.refs))
	e.refs = append(e.refs, reference{ref: e.strings.ofBytes(ref), kind: kind, nofollow: nofollow, offset: len(e.page.Text)})
	return len(e.refs) - 1
}

// referRelated notes the reference of a <link> element or a Link header.
func (e *Extractor) referRelated(ref []byte, rel, mediaType string) {
	i := e.refer(ref, relationKind(rel, mediaType), hasNofollow(rel))
	if i >= 0 && hasRelation(rel, "canonical") {
		e.refs[i].isCanonical = true
	}
}

// resolveAll moves the noted references into the page's links. A page's links to
// itself say nothing and are left out, unless the server redirects it to itself.
func (e *Extractor) resolveAll(self URL, base resolver) {
	e.page.Links = slices.Grow(e.page.Links, len(e.refs))
	base.strings = &e.strings
	for i := range e.refs {
		r := &e.refs[i]
		if !e.afford(len(base.base) + len(r.ref)) {
			break
		}
		u, ok := base.base, true
		if r.ref != "" {
			u, ok = base.resolve(r.ref)
		}
		if ok && (u != self || r.kind == Redirect) {
			if r.isCanonical && e.page.Canonical == "" {
				e.page.Canonical = u
			}
			e.addLink(Link{URL: u, Kind: r.kind, Nofollow: r.nofollow, IsInstant: r.isInstant, Text: r.text, Offset: r.offset})
		}
	}
	e.refs = e.refs[:0]
	e.byRef.reset()
}

// afford counts n more bytes of URL, and reports whether the page is still within its limit.
func (e *Extractor) afford(n int) bool {
	e.resolved += n
	if e.resolved > maxLinkBytes {
		e.page.TooManyLinks = true
	}
	return e.resolved <= maxLinkBytes
}

// addLink adds a link to the page or, if it is there, the text that it lacked.
func (e *Extractor) addLink(link Link) {
	key := identity(xxh3.HashString(string(link.URL)), link.Kind, link.Nofollow)
	if i, seen := e.byURL.find(key); !seen {
		e.byURL.add(key, len(e.page.Links))
		e.page.Links = append(e.page.Links, link)
	} else if e.page.Links[i].Text == "" {
		e.page.Links[i].Text = link.Text
	}
}

// obey applies the directives of a robots meta element or X-Robots-Tag header.
func (e *Extractor) obey(directives string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(directives), isListSeparator) {
		e.page.OptOuts |= directiveOptOut(word)
		e.page.Noindex = e.page.Noindex || word == "noindex" || word == "none"
		e.page.Nofollow = e.page.Nofollow || word == "nofollow" || word == "none"
	}
}
