package ingest

import (
	"bytes"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// wat is what the JSON of a WAT record says about one record of a WARC file.
type wat struct {
	cursor
	fields   map[string]string // of the WARC record
	status   string
	header   http.Header
	elements []parser.Element
}

func (c *converter) fromWAT(block []byte) (*journal.Visit, error) {
	if describesOther(block) {
		return nil, nil
	}
	w := &c.wat
	w.read(block)
	if w.broken {
		return nil, errors.New("the JSON is malformed")
	}
	kind := w.fields["WARC-Type"]
	if kind != "response" && kind != "revisit" {
		return nil, nil
	}
	v, err := newVisit(func(name string) string { return w.fields[name] })
	if v == nil {
		return nil, err
	}
	if kind == "revisit" {
		v.Status = http.StatusNotModified
		return v, nil
	}
	v.Bytes, _ = strconv.ParseInt(w.fields["Content-Length"], 10, 64)
	r := parser.Response{URL: v.URL, Header: w.header}
	r.Status, err = strconv.Atoi(w.status)
	if err != nil || r.Status < 100 || r.Status > 999 {
		return nil, errors.New("the response has no HTTP status")
	}
	if v.Purpose == journal.Robots {
		w.elements = w.elements[:0]
	}
	describe(v, r, c.extractor.ExtractElements(r, w.elements))
	return v, nil
}

// describesOther spots, without parsing them, the two records in three that are about
// a request or a crawler's notes.
func describesOther(block []byte) bool {
	return !bytes.Contains(block, []byte(`HTTP-Response-Metadata`)) &&
		(bytes.Contains(block, []byte(`WARC-Type":"request"`)) || bytes.Contains(block, []byte(`WARC-Type":"metadata"`)))
}

func (w *wat) read(block []byte) {
	*w = wat{cursor: cursor{in: string(block)}, fields: make(map[string]string, 16), header: http.Header{}, elements: w.elements[:0]}
	w.member("Envelope", func() {
		w.object(func(key string) {
			switch key {
			case "WARC-Header-Metadata":
				w.object(func(name string) { w.fields[name] = w.text() })
			case "Payload-Metadata":
				w.member("HTTP-Response-Metadata", func() { w.object(w.readResponse) })
			default:
				w.skip()
			}
		})
	})
}

func (w *wat) readResponse(key string) {
	switch key {
	case "Response-Message":
		w.member("Status", func() { w.status = w.text() })
	case "Headers":
		w.object(w.readHeader)
	case "HTML-Metadata":
		w.object(w.readHTML)
	default:
		w.skip()
	}
}

// readHeader reads a value that is a string or, since late 2024, may be an array of them.
func (w *wat) readHeader(name string) {
	if add := func() { w.header.Add(name, w.text()) }; w.peek() == '[' {
		w.array(add)
	} else {
		add()
	}
}

func (w *wat) readHTML(key string) {
	switch key {
	case "Head":
		w.object(w.readHTML)
	case "Title":
		w.elements = append(w.elements, parser.Element{Tag: "title", Text: w.text()})
	case "Base":
		w.elements = append(w.elements, parser.Element{Tag: "base", Value: w.text()})
	case "Metas":
		w.array(func() { w.readElement("meta", "content") })
	case "Link":
		w.array(func() { w.readElement("link", "href") })
	case "Scripts", "Links":
		w.array(func() { w.readElement("", "") })
	default:
		w.skip()
	}
}

// readElement reads an entry that is of tag and attribute unless its path says otherwise.
func (w *wat) readElement(tag, attribute string) {
	el := parser.Element{Tag: tag, Attribute: attribute}
	alt := ""
	hasValue := false
	w.object(func(key string) {
		switch value := w.text(); key {
		case "path":
			el.Tag, el.Attribute = splitPath(value)
		case "url", "href", "content":
			el.Value, hasValue = value, true
		case "text":
			el.Text = value
		case "alt":
			alt = value
		case "rel":
			el.Rel = value
		case "type":
			el.Type = value
		case "name":
			el.Name = value
		case "property":
			el.Property = value
		case "http-equiv":
			el.HTTPEquiv = value
		}
	})
	if el.Tag == "area" {
		el.Text = alt
	}
	if hasValue && len(w.elements) < maxElements {
		w.elements = append(w.elements, el)
	}
}

// maxElements bounds a worker's memory, at twice the links that are kept of a page.
const maxElements = 100_000

// splitPath reads "IFRAME@/src" or "STYLE/#text".
func splitPath(path string) (tag, attribute string) {
	switch path { // nearly all are these two, which need no allocation
	case "A@/href":
		return "a", "href"
	case "IMG@/src":
		return "img", "src"
	}
	tag, attribute, _ = strings.Cut(strings.ToLower(path), "@/")
	return strings.TrimSuffix(tag, "/#text"), attribute
}
