package parser

import (
	"bytes"
	"slices"
	"sort"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// menuText is how many bytes other than links any menu or footer may have.
const menuText = 200

// Span is a part of a page's text, from one byte up to another.
type Span struct{ From, To int }

// findContent notes the parts of the text that are in the page's main container, if it
// has one, and in no menu, header, footer or sidebar.
func (e *Extractor) findContent() {
	d := &e.document
	d.boxes = d.Outline(d.boxes[:0])
	boxes, rest := d.boxes, Span{0, len(e.page.Text)}
	if !hasInk(e.page.Text[:d.title.From], 0) { // or it is a picture's
		rest.From = d.title.To
	}
	sectionsEnd := 0 // a header in a section holds its heading, and is not the page's banner
	if i := slices.IndexFunc(boxes, d.isMain); i >= 0 {
		rest = Span{boxes[i].From, boxes[i].To}
		sectionsEnd = rest.To
		boxes = boxes[i+1:][:boxes[i].Inner]
	}
	for i := 0; i < len(boxes); i++ {
		b := boxes[i]
		if b.Kind == htmlscan.Article || b.Kind == htmlscan.Section {
			sectionsEnd = max(sectionsEnd, b.To)
		}
		isHeading := b.Kind == htmlscan.Header && b.From < sectionsEnd
		if b.From >= rest.From && !isHeading && e.isMenu(b) {
			e.page.Content = append(e.page.Content, Span{rest.From, b.From})
			rest.From = b.To
			i += b.Inner
		}
	}
	e.page.Content = append(e.page.Content, rest)
}

func (d *document) isMain(b htmlscan.Box) bool {
	if b.IsEmpty() || b.Kind == htmlscan.Main {
		return !b.IsEmpty()
	}
	if !bytes.Contains(d.TagOf(b), []byte("main")) { // which is quicker than reading its attributes
		return false
	}
	d.Return(b)
	role, _ := d.RawAttr("role")
	return string(role) == "main"
}

// isMenu takes a page at its word if it speaks by an element or a role. A class may
// only say what an element is beside, as "has-sidebar" does, so there the text must agree.
func (e *Extractor) isMenu(b htmlscan.Box) bool {
	if b.IsEmpty() {
		return false
	}
	switch b.Kind {
	case htmlscan.Address, htmlscan.Aside, htmlscan.Footer, htmlscan.Header, htmlscan.Nav:
		return true
	}
	d := &e.document
	d.Return(b)
	switch role, _ := d.RawAttr("role"); string(role) {
	case "banner", "complementary", "contentinfo", "menu", "menubar", "navigation", "search":
		return true
	}
	id, _ := d.RawAttr("id")
	class, _ := d.RawAttr("class")
	return (namesMenu(id) || namesMenu(class)) && !e.hasProse(b)
}

// namesMenu reports whether a word of an id or a class begins or ends as the names of menus do.
func namesMenu(value []byte) bool {
	const caseBit = 0x20
	start := 0
	for end := range len(value) + 1 {
		if end < len(value) && value[end]|caseBit-'a' <= 'z'-'a' {
			continue
		}
		if isMenuWord(value[start:end]) {
			return true
		}
		start = end + 1
	}
	return false
}

func isMenuWord(word []byte) bool {
	for _, name := range [...]string{"nav", "menu", "footer", "header", "banner", "sidebar", "toolbar", "masthead", "breadcrumb", "pagination"} {
		if len(word) < len(name) {
			break
		}
		if htmlscan.EqualLower(word[:len(name)], name) || htmlscan.EqualLower(word[len(word)-len(name):], name) {
			return true
		}
	}
	return false
}

// hasProse reports whether a box has more text outside links than in them, and more than a few lines.
func (e *Extractor) hasProse(b htmlscan.Box) bool {
	anchors := e.page.Anchors
	linked := 0
	for _, a := range anchors[sort.Search(len(anchors), func(i int) bool { return anchors[i].From >= b.From }):] {
		if a.To > b.To {
			break
		}
		linked += a.To - a.From
	}
	return hasInk(e.page.Text[b.From:b.To], linked+max(linked, menuText))
}
