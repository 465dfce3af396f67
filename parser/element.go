package parser

import "strings"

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
	r.Body = nil
	if e.Extract(r); r.Status/100 != 2 {
		return e.page
	}
	base := newResolver(r.URL, nil)
	for i := range elements {
		switch el := &elements[i]; el.Tag {
		case "title":
			e.page.Title = summarize([]byte(el.Text))
		case "base":
			if u, ok := r.URL.Resolve(el.Value); ok {
				base = newResolver(u, nil)
			}
		default:
			e.readListed(el)
		}
	}
	e.page.Links = append(make([]Link, 0, len(e.page.Links)+len(e.refs)), e.page.Links...)
	e.resolveAll(r.URL, base)
	for i := range e.page.Links {
		e.page.Links[i].Nofollow = e.page.Links[i].Nofollow || e.page.Nofollow
	}
	return e.page
}

// readListed gives an element the kind that [Extractor.readElement] would.
func (e *Extractor) readListed(el *Element) {
	switch isHref := el.Attribute == "href"; {
	case isHref && (el.Tag == "a" || el.Tag == "area"):
		if i := refer(e, el.Value, Anchor, hasNofollow(el.Rel)); i >= 0 && e.refs[i].text == "" {
			e.refs[i].text = summarize([]byte(el.Text))
		}
	case isHref && el.Tag == "link":
		refer(e, el.Value, relationKind(el.Rel, el.Type), hasNofollow(el.Rel))
	case el.Value == "":
	case el.Attribute == "content":
		switch content, name := strings.TrimSpace(el.Value), strings.TrimSpace(el.Name); {
		case strings.EqualFold(name, "robots"), name != "" && strings.EqualFold(name, e.Agent):
			e.obey(content)
		case strings.EqualFold(el.HTTPEquiv, "refresh"):
			e.readRefresh(content)
		case strings.EqualFold(el.HTTPEquiv, "x-robots-tag"):
			e.readRobotsTag(content)
		case isAbsolute(content), isURLProperty(name), isURLProperty(el.Property):
			refer(e, content, Meta, false)
		}
	default:
		refer(e, el.Value, attributeKind(el.Tag, el.Attribute), false)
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
