package parser

import (
	"bytes"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// document is the state of the HTML page being read.
type document struct {
	htmlscan.Scanner
	base        string
	hasBase     bool
	isXML       bool
	title       Span
	anchor      int // index in refs of the open <a>, or -1
	anchorStart int // where its text begins
	anchorAlt   []byte
	boxes       []htmlscan.Box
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
	*d = document{Scanner: d.Scanner, boxes: d.boxes, anchor: -1, isXML: r.MediaType() != "text/html"}
	d.Reset(body)
	for more := true; more; {
		e.page.Text = d.Skim(e.skimmer, e.page.Text)
		more = d.Next()
		if text := d.Text(); len(text) > 0 {
			e.page.Text = htmlscan.AppendText(e.page.Text, text)
		}
		if name := d.Name(); more && len(name) > 0 {
			e.readTag(name)
		}
	}
	e.closeAnchor()
	e.findContent()
	d.Reset(nil) // or it would keep the body from being freed

	base := newResolver(r.URL, queryCharset)
	if d.hasBase {
		if u, ok := base.resolve(d.base); ok {
			return newResolver(u, queryCharset)
		}
	}
	return base
}

// newSkimmer names the commonest elements that neither [Extractor.readElement] nor
// [Extractor.readRawText] knows.
func newSkimmer() *htmlscan.Skimmer {
	const (
		inline = "kbd var sup sub small tt acronym abbr cite font samp i b em strong code span"
		blocks = "polygon circle rect line stop defs symbol text g path svg time main aside figure picture article nav header footer " +
			"section select option label hr h1 h2 h3 h4 h5 h6 center thead tbody table ol ul dl pre th br dt dd tr td p li div"
	)
	return htmlscan.NewSkimmer(strings.Fields(inline), strings.Fields(blocks), notableAttributes())
}

// readTag takes what the tag under the scanner means for the text and the links.
func (e *Extractor) readTag(name []byte) {
	isAnchor := string(name) == "a"
	isBlock := isAnchor || !isInline(name)
	if isAnchor {
		e.closeAnchor()
	}
	if isBlock {
		e.document.Mark(len(e.page.Text))
		e.page.Text = append(e.page.Text, '\n')
	}
	switch {
	case e.document.IsEnd():
	case isAnchor:
		e.openAnchor(e.referAnchor())
		e.readGlobalAttributes()
	default:
		e.readElement()
		e.readGlobalAttributes()
		e.readRawText()
	}
}

// readElement takes what the start tag under the scanner refers to.
func (e *Extractor) readElement() {
	d := &e.document
	switch string(d.Name()) {
	case "area":
		if i := e.referAnchor(); i >= 0 && e.refs[i].text == "" {
			alt, _ := d.Attr("alt")
			e.refs[i].text = e.summary(alt)
		}
	case "img":
		e.referBy(Embed, "src")
		e.referBy(Mention, "longdesc")
		e.readSrcset(e.attr("srcset"))
		e.readLazy()
		if d.anchor >= 0 && d.anchorAlt == nil {
			d.anchorAlt, _ = d.Attr("alt")
		}
	case "frame", "iframe":
		e.referBy(Frame, "src")
		e.readLazy()
		if source, _ := d.Attr("srcdoc"); len(source) > 0 {
			d.frames = append(d.frames, source)
		}
	case "use", "image", "feimage":
		e.readSVGReference()
	case "source":
		e.referBy(Embed, "src")
		e.readSrcset(e.attr("srcset"))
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
		if href, ok := d.Attr("href"); ok {
			rel := e.attrString("rel")
			mediaType := e.attrString("type")
			e.referRelated(href, rel, mediaType)
		}
		e.readSrcset(e.attr("imagesrcset"))
	case "meta":
		e.readMeta(e.attrString("content"), e.attrString("name"), e.attrString("property"), e.attrString("http-equiv"))
	case "base":
		if href, ok := d.Attr("href"); ok && !d.hasBase {
			d.base, d.hasBase = string(href), true
		}
	}
}

var globalAttributes = htmlscan.NewNames(append(notableAttributes(), "style")...)

// notableAttributes are the global attributes but for style, which refers only by a parenthesis.
func notableAttributes() []string { return []string{"background", "data-href", "data-uri", "onclick"} }

// readGlobalAttributes takes the references that any element can carry.
func (e *Extractor) readGlobalAttributes() {
	d := &e.document
	if !d.MayHave(globalAttributes) {
		return
	}
	e.referBy(Embed, "background")
	e.referBy(Mention, "data-href", "data-uri")
	if script, ok := d.Attr("onclick"); ok {
		if ref := scriptTarget(string(script)); ref != "" {
			e.refer([]byte(ref), Mention, false)
		}
	}
	if written, _ := d.RawAttr("style"); bytes.IndexByte(written, '(') >= 0 {
		style, _ := d.Attr("style")
		e.readCSS(style, Variant)
	}
}

// readRawText consumes the content of an element that holds no markup. The
// fallback content of noscript, noframes and iframe is read as markup, since a
// crawler is the client that it is written for.
func (e *Extractor) readRawText() {
	d := &e.document
	switch string(d.Name()) {
	case "script":
		if !d.IsSelfClosed() {
			mediaType, _ := d.Attr("type")
			script := d.RawText()
			if htmlscan.EqualLower(bytes.TrimSpace(mediaType), "module") {
				e.readModule(script)
			}
		}
	case "textarea", "xmp":
		if !d.IsSelfClosed() {
			d.RawText()
		}
	case "style":
		if !d.IsSelfClosed() {
			css := d.RawText()
			if d.isXML { // which has entities even here
				css = htmlscan.AppendText(nil, css)
			}
			e.readCSS(css, Embed)
		}
	case "title":
		if !d.IsSelfClosed() {
			start := len(e.page.Text)
			e.page.Text = htmlscan.AppendText(e.page.Text, d.RawText())
			if e.page.Title == "" {
				e.page.Title = summarize(e.page.Text[start:])
				d.title = Span{start, len(e.page.Text)}
			}
		}
	}
}

func (e *Extractor) attr(name string) []byte {
	value, _ := e.document.Attr(name)
	return value
}

func (e *Extractor) attrString(name string) string { return e.strings.ofBytes(e.attr(name)) }

func (e *Extractor) referBy(kind Kind, attrs ...string) {
	for _, name := range attrs {
		if value, _ := e.document.Attr(name); len(value) > 0 {
			e.refer(value, kind, false)
		}
	}
}

func (e *Extractor) referAnchor() int {
	href, ok := e.document.Attr("href")
	if !ok {
		href, ok = e.document.Attr("xlink:href")
	}
	if !ok {
		return -1
	}
	rel, _ := e.document.Attr("rel")
	return e.refer(href, Anchor, len(rel) > 0 && hasNofollow(e.strings.ofBytes(rel)))
}

func (e *Extractor) openAnchor(ref int) {
	e.document.anchor = ref
	e.document.anchorStart = len(e.page.Text)
	e.document.anchorAlt = nil
}

// closeAnchor gives the open anchor its text or, if it has none, its image's.
func (e *Extractor) closeAnchor() {
	d := &e.document
	if d.anchor >= 0 && len(e.page.Anchors) < maxLinks {
		e.page.Anchors = append(e.page.Anchors, Span{d.anchorStart, len(e.page.Text)})
	}
	if d.anchor >= 0 && e.refs[d.anchor].text == "" {
		text := e.summary(e.page.Text[d.anchorStart:])
		if text == "" {
			text = e.summary(d.anchorAlt)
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
