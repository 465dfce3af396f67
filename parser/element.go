package parser

import (
	"strings"
	"unicode/utf8"
)

// Element is one attribute of an HTML element that another program has picked out,
// as a WAT file lists them. Entities have been decoded.
type Element struct {
	Tag, Attribute string // in lower case; a URL in a style element has no attribute
	Value          string
	Text           string // of an anchor or a title
	Rel, Type      string
	// Name, Property and HTTPEquiv say what the content of a meta element is.
	Name, Property, HTTPEquiv string
}

// ExtractElements is [Extractor.Extract] for a page of which only the header and a
// list of elements are left. The page has no Text.
func (e *Extractor) ExtractElements(r Response, elements []Element) Page {
	e.begin(r)
	if r.Status/100 != 2 {
		return e.finish()
	}
	base := newResolver(r.URL, nil)
	for i := range elements {
		switch el := &elements[i]; el.Tag {
		case "title":
			e.page.Title = summaryOf(el.Text)
		case "base":
			if u, ok := r.URL.Resolve(el.Value); ok {
				base = newResolver(u, nil)
			}
		default:
			e.readListed(el)
		}
	}
	e.resolveAll(r.URL, base)
	return e.finish()
}

// list is [refer] without the search for a repeat, which costs more here than it saves.
func (e *Extractor) list(ref string, kind Kind, nofollow bool, text string) {
	if len(e.refs)+len(e.page.Links) >= maxLinks {
		e.page.TooManyLinks = true
		return
	}
	ref, _, _ = strings.Cut(ref, "#")
	e.refs = append(e.refs, reference{ref: escapeText(ref), kind: kind, nofollow: nofollow, text: text})
}

// escapeText escapes what is not ASCII, as the full URL parser would at ten
// times the cost. That parser decodes a host again.
func escapeText(ref string) string {
	for i := range len(ref) {
		if ref[i] >= utf8.RuneSelf {
			return escapeNonASCII(strings.ToValidUTF8(ref, "\uFFFD"))
		}
	}
	return ref
}

// summaryOf is [summarize] without a copy of text that is already in that form.
func summaryOf(text string) string {
	isSummary := len(text) <= maxSummary
	for i := 0; isSummary && i < len(text); i++ {
		c := text[i]
		isSummary = ' ' < c && c < 0x7f || c == ' ' && i > 0 && i < len(text)-1 && text[i+1] != ' '
	}
	if isSummary {
		return text
	}
	return summarize([]byte(text))
}

// readListed gives an element the kind that [Extractor.readElement] would.
func (e *Extractor) readListed(el *Element) {
	switch isHref := el.Attribute == "href"; {
	case isHref && (el.Tag == "a" || el.Tag == "area"):
		e.list(el.Value, Anchor, el.Rel != "" && hasNofollow(el.Rel), summaryOf(el.Text))
	case isHref && el.Tag == "link":
		e.list(el.Value, relationKind(el.Rel, el.Type), hasNofollow(el.Rel), "")
	case el.Value == "":
	case el.Attribute == "content":
		e.readMeta(el.Value, el.Name, el.Property, el.HTTPEquiv)
	default:
		e.list(el.Value, attributeKind(el.Tag, el.Attribute), false, "")
	}
}

func attributeKind(tag, attribute string) Kind {
	switch attribute {
	case "action", "formaction":
		return Form
	case "src", "poster", "data", "icon", "background", "":
		if attribute == "src" && (tag == "frame" || tag == "iframe") {
			return Frame
		}
		return Embed
	case "srcset", "style":
		return Variant
	}
	return Mention
}
