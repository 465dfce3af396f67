package parser

import (
	"bytes"
	"strings"
)

// document is the state of the HTML page being read.
type document struct {
	scanner
	base        string
	hasBase     bool
	isXML       bool
	anchor      int // index in refs of the open <a>, or -1
	anchorStart int // where its text begins
	anchorAlt   []byte
	frames      [][]byte // the documents in srcdoc attributes
}

// readPage adds the links and text of an HTML document, less its links to self.
func (e *Extractor) readPage(self URL, r Response) {
	base := e.readHTML(r)
	e.resolveAll(self, base)
	e.readInlineFrames(self, base.base)
}

// readHTML notes the links and text of a page, and returns what its links are
// relative to.
func (e *Extractor) readHTML(r Response) resolver {
	body, queryCharset := decodeHTML(r)
	if e.skimmer == nil {
		e.skimmer = newSkimmer()
	}
	d := &e.document
	*d = document{scanner: scanner{in: body, attrs: d.attrs, lowered: d.lowered}, anchor: -1, isXML: r.MediaType() != "text/html"}
	for more := true; more; {
		e.skim()
		more = d.next()
		if len(d.text) > 0 {
			e.page.Text = appendText(e.page.Text, d.text)
		}
		if !more || d.name == nil {
			continue
		}
		inline := isInline(d.name)
		if string(d.name) == "a" {
			e.closeAnchor()
		}
		if !inline {
			e.page.Text = append(e.page.Text, '\n')
		}
		if d.closing {
			continue
		}
		if !inline {
			e.readElement()
		}
		e.readGlobalAttributes()
		if !inline {
			e.readRawText()
		}
	}
	e.closeAnchor()

	base := newResolver(r.URL, queryCharset)
	if d.hasBase {
		if u, ok := base.resolve(d.base); ok {
			return newResolver(u, queryCharset)
		}
	}
	return base
}

// skim reads on for as long as the scanner is not needed.
func (e *Extractor) skim() {
	for d := &e.document; d.pos < len(d.in); {
		var anchorEnd int
		d.pos, anchorEnd, e.page.Text = e.skimmer.skim(d.in, d.pos, e.page.Text)
		if anchorEnd == 0 {
			if d.pos == len(d.in) || d.in[d.pos] != '&' {
				return
			}
			var length int
			e.page.Text, length = appendEntity(e.page.Text, d.in[d.pos:])
			d.pos += length
			continue
		}
		at := e.skimmer.href
		href := d.in[at.start:at.end]
		if len(href) > 0 && href[0] == '#' { // as half of all are, in a long document
			href = nil
		}
		href, ok := decodeSimple(href)
		if !ok {
			return
		}
		e.closeAnchor()
		d.pos = anchorEnd
		e.page.Text = append(e.page.Text, '\n')
		if at != (span{}) {
			e.openAnchor(e.refer(href, Anchor, false))
		}
	}
}

// readElement takes what the start tag under the scanner refers to.
func (e *Extractor) readElement() {
	d := &e.document
	switch string(d.name) {
	case "a":
		e.openAnchor(e.referAnchor())
	case "area":
		if i := e.referAnchor(); i >= 0 && e.refs[i].text == "" {
			alt, _ := d.attr("alt")
			e.refs[i].text = summarize(alt)
		}
	case "img":
		e.referBy(Embed, "src")
		e.referBy(Mention, "longdesc")
		e.readSrcset(e.attrString("srcset"))
		e.readLazy()
		if d.anchor >= 0 && d.anchorAlt == nil {
			d.anchorAlt, _ = d.attr("alt")
		}
	case "frame", "iframe":
		e.referBy(Frame, "src")
		e.readLazy()
		if source, _ := d.attr("srcdoc"); len(source) > 0 {
			d.frames = append(d.frames, source)
		}
	case "use", "image", "feimage":
		e.readSVGReference()
	case "source":
		e.referBy(Embed, "src")
		e.readSrcset(e.attrString("srcset"))
		e.readLazy()
	case "script", "embed", "audio", "track", "video":
		e.referBy(Embed, "src", "poster")
		e.readLazy()
	case "object", "applet":
		e.referBy(Embed, "data")
		e.referBy(Mention, "codebase", "cdata")
	case "menuitem":
		e.referBy(Embed, "icon")
	case "form":
		e.referBy(Form, "action")
	case "input", "button":
		e.referBy(Embed, "src")
		e.referBy(Form, "formaction")
	case "q", "blockquote", "del", "ins":
		e.referBy(Mention, "cite")
	case "link":
		if href, ok := d.attr("href"); ok {
			rel := e.attrString("rel")
			mediaType := e.attrString("type")
			e.refer(href, relationKind(rel, mediaType), hasNofollow(rel))
		}
		e.readSrcset(e.attrString("imagesrcset"))
	case "meta":
		e.readMeta(e.attrString("content"), e.attrString("name"), e.attrString("property"), e.attrString("http-equiv"))
	case "base":
		if href, ok := d.attr("href"); ok && !d.hasBase {
			d.base, d.hasBase = string(href), true
		}
	}
}

// readGlobalAttributes takes the references that any element can carry.
func (e *Extractor) readGlobalAttributes() {
	d := &e.document
	for i := range d.attrs {
		switch a := &d.attrs[i]; {
		case len(a.name) < len("style") || string(a.name) == "class":
			continue
		case equalLower(a.name, "background"):
			e.referBy(Embed, "background")
		case equalLower(a.name, "data-href"), equalLower(a.name, "data-uri"):
			e.referBy(Mention, "data-href", "data-uri")
		case equalLower(a.name, "onclick"):
			if ref := scriptTarget(e.attrString("onclick")); ref != "" {
				e.refer([]byte(ref), Mention, false)
			}
		case equalLower(a.name, "style") && bytes.IndexByte(a.value, '(') >= 0:
			style, _ := d.attr("style")
			e.readCSS(style, Variant)
		default:
			continue
		}
		if len(d.attrs) > maxAttributes {
			return
		}
	}
}

// maxAttributes is the size of tag past which only one global attribute is read:
// each costs a pass over the tag.
const maxAttributes = 64

// readRawText consumes the content of an element that holds no markup. The
// fallback content of noscript, noframes and iframe is read as markup, since a
// crawler is the client that it is written for.
func (e *Extractor) readRawText() {
	d := &e.document
	switch string(d.name) {
	case "script":
		if !e.selfClosed() {
			mediaType, _ := d.attr("type")
			script := d.rawText()
			if equalLower(bytes.TrimSpace(mediaType), "module") {
				e.readModule(script)
			}
		}
	case "textarea", "xmp":
		if !e.selfClosed() {
			d.rawText()
		}
	case "style":
		if !e.selfClosed() {
			css := d.rawText()
			if d.isXML { // which has entities even here
				css = appendText(nil, css)
			}
			e.readCSS(css, Embed)
		}
	case "title":
		if !e.selfClosed() {
			start := len(e.page.Text)
			e.page.Text = appendText(e.page.Text, d.rawText())
			if e.page.Title == "" {
				e.page.Title = summarize(e.page.Text[start:])
			}
		}
	}
}

// selfClosed reports whether the tag ends in "/>", which empties it in XHTML and SVG.
func (e *Extractor) selfClosed() bool {
	source := e.document.source
	return source[len(source)-2] == '/' && (len(e.document.attrs) == 0 || strings.IndexByte("\"' ", source[len(source)-3]) >= 0)
}

func (e *Extractor) attrString(name string) string {
	value, _ := e.document.attr(name)
	return string(value)
}

func (e *Extractor) referBy(kind Kind, attrs ...string) {
	for _, name := range attrs {
		if value, _ := e.document.attr(name); len(value) > 0 {
			e.refer(value, kind, false)
		}
	}
}

func (e *Extractor) referAnchor() int {
	href, ok := e.document.attr("href")
	if !ok {
		href, ok = e.document.attr("xlink:href")
	}
	if !ok {
		return -1
	}
	rel, _ := e.document.attr("rel")
	return e.refer(href, Anchor, len(rel) > 0 && hasNofollow(string(rel)))
}

func (e *Extractor) openAnchor(ref int) {
	e.document.anchor = ref
	e.document.anchorStart = len(e.page.Text)
	e.document.anchorAlt = nil
}

// closeAnchor gives the open anchor its text or, if it has none, its image's.
func (e *Extractor) closeAnchor() {
	d := &e.document
	if d.anchor >= 0 && e.refs[d.anchor].text == "" {
		text := summarize(e.page.Text[d.anchorStart:])
		if text == "" {
			text = summarize(d.anchorAlt)
		}
		e.refs[d.anchor].text = text
	}
	d.anchor = -1
}

// scriptTarget returns the literal that an event handler assigns to location or
// passes to window.open. It is a guess, fit to record but never to request.
func scriptTarget(script string) string {
	quote := strings.IndexAny(script, `'"`)
	if quote < 0 {
		return ""
	}
	code := strings.ReplaceAll(script[:quote], " ", "")
	for _, ending := range []string{"location=", "location.href=", "window.open(", "parent.open("} {
		if strings.HasSuffix(code, ending) {
			literal, _, _ := strings.Cut(script[quote+1:], script[quote:quote+1])
			return literal
		}
	}
	return ""
}
