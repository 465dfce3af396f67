package parser

import (
	"bytes"
	"net/http"
	"strings"
)

// readSrcset notes the candidates of a list such as "a.png 1x, b.png 2x".
func (e *Extractor) readSrcset(srcset string) {
	for rest := srcset; ; {
		rest = strings.TrimLeft(rest, ", \t\r\n\f")
		if rest == "" {
			return
		}
		ref := rest
		if end := strings.IndexAny(rest, " \t\r\n\f"); end >= 0 {
			ref = rest[:end]
		}
		e.refer([]byte(strings.TrimRight(ref, ",")), Variant, false)
		rest = rest[len(ref):]
		if !strings.HasSuffix(ref, ",") {
			_, rest, _ = strings.Cut(rest, ",") // past the width or density
		}
	}
}

// readLazy notes what a script would load into the element once it scrolls into view.
func (e *Extractor) readLazy() {
	if !bytes.Contains(e.document.source, []byte("data-")) {
		return
	}
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "data-poster", "data-srcset", "data-lazy-srcset"} {
		value := e.attrString(name)
		isTemplate := strings.Contains(value, "{")
		switch {
		case value == "" || isTemplate:
		case strings.HasSuffix(name, "srcset"):
			e.readSrcset(value)
		default:
			e.refer([]byte(value), Variant, false)
		}
	}
}

// readSVGReference notes the file that an SVG element draws from, unless that is the page itself.
func (e *Extractor) readSVGReference() {
	ref, ok := e.document.attr("href")
	if !ok {
		ref, _ = e.document.attr("xlink:href")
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
