package parser

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// readSrcset notes the candidates of a list such as "a.png 1x, b.png 2x".
func (e *Extractor) readSrcset(srcset []byte) {
	for rest := srcset; ; {
		rest = bytes.TrimLeft(rest, ", \t\r\n\f")
		if len(rest) == 0 {
			return
		}
		ref := rest[:whiteSpace.Index(rest)]
		e.refer(bytes.TrimRight(ref, ","), Variant, false)
		rest = rest[len(ref):]
		if !bytes.HasSuffix(ref, []byte(",")) {
			_, rest, _ = bytes.Cut(rest, []byte(",")) // past the width or density
		}
	}
}

func lazyAttributes() []string {
	return []string{"data-src", "data-lazy-src", "data-original", "data-poster", "data-srcset", "data-lazy-srcset"}
}

var anyLazyAttribute = htmlscan.NewNames(lazyAttributes()...)

// readLazy notes what a script would load into the element once it scrolls into view.
func (e *Extractor) readLazy() {
	if !e.document.MayHave(anyLazyAttribute) {
		return
	}
	for _, name := range lazyAttributes() {
		value, _ := e.document.Attr(name)
		switch {
		case len(value) == 0:
		case bytes.IndexByte(value, '{') >= 0: // a template
		case strings.HasSuffix(name, "srcset"):
			e.readSrcset(value)
		default:
			e.refer(value, Variant, false)
		}
	}
}

// readSVGReference notes the file that an SVG element draws from, unless that is the page itself.
func (e *Extractor) readSVGReference() {
	ref, ok := e.document.Attr("href")
	if !ok {
		ref, _ = e.document.Attr("xlink:href")
	}
	if len(ref) > 0 && ref[0] != '#' {
		e.refer(ref, Variant, false)
	}
}

// maxFrameDepth bounds srcdoc within srcdoc, each level of which reads the same bytes again.
const maxFrameDepth = 3

// readInlineFrames adds the links of the page's srcdoc documents. Their text, titles and
// directives are not the page's, and a refresh in one does not send the page anywhere.
func (e *Extractor) readInlineFrames(self, base URL) {
	if len(e.document.frames) == 0 || e.frameDepth == maxFrameDepth {
		return
	}
	inner := Extractor{Agent: e.Agent, skimmer: e.skimmer, frameDepth: e.frameDepth + 1}
	frame := Response{URL: base, Header: http.Header{"Content-Type": {"text/html; charset=utf-8"}}}
	for _, source := range e.document.frames {
		frame.Body = source
		inner.begin(frame)
		inner.resolved = e.resolved
		inner.readPage(self, frame)
		e.resolved = inner.resolved
		page := inner.finish()
		if room := maxLinks - len(e.page.Links); len(page.Links) > room {
			page.Links = page.Links[:room]
			page.TooManyLinks = true
		}
		for _, link := range page.Links {
			link.Offset = len(e.page.Text)
			link.IsInstant = false
			e.addLink(link)
		}
		if page.TooManyLinks {
			e.page.TooManyLinks = true
			return
		}
	}
}
