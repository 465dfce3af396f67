package ingest

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// fromWAT reads the JSON with which a WAT file describes one record of a WARC file.
func (c *converter) fromWAT(block []byte) (*journal.Visit, error) {
	root, err := c.json.ParseBytes(block)
	if err != nil {
		return nil, fmt.Errorf("%.100s", err) // it quotes the input at length
	}
	fields := root.Get("Envelope", "WARC-Header-Metadata")
	kind := text(fields.Get("WARC-Type"))
	if kind != "response" && kind != "revisit" {
		return nil, nil
	}
	v, err := newVisit(func(name string) string { return text(fields.Get(name)) })
	if v == nil {
		return nil, err
	}
	if kind == "revisit" {
		v.Status = http.StatusNotModified
		return v, nil
	}
	v.Bytes, _ = strconv.ParseInt(text(fields.Get("Content-Length")), 10, 64)
	response := root.Get("Envelope", "Payload-Metadata", "HTTP-Response-Metadata")
	r := parser.Response{URL: v.URL, Header: headerOf(response.GetObject("Headers"))}
	if r.Status, err = strconv.Atoi(text(response.Get("Response-Message", "Status"))); err != nil || r.Status < 100 || r.Status > 999 {
		return nil, errors.New("the response has no HTTP status")
	}
	if c.elements = c.elements[:0]; v.Purpose == journal.Page {
		c.readHTML(response.Get("HTML-Metadata"))
	}
	describe(v, r, c.extractor.ExtractElements(r, c.elements))
	return v, nil
}

// text returns a string or a number as it was written, and "" for anything else.
func text(v *fastjson.Value) string {
	if v != nil && v.Type() == fastjson.TypeNumber {
		return v.String()
	}
	return string(v.GetStringBytes())
}

// headerOf reads fields whose values are strings or, since late 2024, arrays of them.
func headerOf(fields *fastjson.Object) http.Header {
	header := http.Header{}
	fields.Visit(func(name []byte, value *fastjson.Value) {
		values := value.GetArray()
		if values == nil {
			values = []*fastjson.Value{value}
		}
		for _, value := range values {
			header.Add(string(name), text(value))
		}
	})
	return header
}

func (c *converter) readHTML(html *fastjson.Value) {
	head := html.Get("Head")
	c.elements = append(c.elements, parser.Element{Tag: "title", Text: text(head.Get("Title"))})
	if base := head.Get("Base"); base != nil {
		c.elements = append(c.elements, parser.Element{Tag: "base", Value: text(base)})
	}
	c.readElements(head.GetArray("Metas"), "meta", "content")
	c.readElements(head.GetArray("Link"), "link", "href")
	c.readElements(head.GetArray("Scripts"), "script", "src")
	c.readElements(html.GetArray("Links"), "", "")
}

// readElements takes entries that are of tag and attribute unless their path says otherwise.
func (c *converter) readElements(entries []*fastjson.Value, tag, attribute string) {
	for _, entry := range entries {
		el, alt, hasValue := parser.Element{Tag: tag, Attribute: attribute}, []byte(nil), false
		entry.GetObject().Visit(func(key []byte, value *fastjson.Value) {
			switch b := value.GetStringBytes(); string(key) {
			case "path":
				el.Tag, el.Attribute = splitPath(b)
			case "url", "href", "content":
				el.Value, hasValue = string(b), true
			case "text":
				el.Text = string(b)
			case "alt":
				alt = b
			case "rel":
				el.Rel = string(b)
			case "type":
				el.Type = string(b)
			case "name":
				el.Name = string(b)
			case "property":
				el.Property = string(b)
			case "http-equiv":
				el.HTTPEquiv = string(b)
			}
		})
		if el.Tag == "area" {
			el.Text = string(alt)
		}
		if hasValue {
			c.elements = append(c.elements, el)
		}
	}
}

// splitPath reads "IFRAME@/src" or "STYLE/#text".
func splitPath(path []byte) (tag, attribute string) {
	switch string(path) { // nearly all are these two, which need no allocation
	case "A@/href":
		return "a", "href"
	case "IMG@/src":
		return "img", "src"
	}
	tag, attribute, _ = strings.Cut(strings.ToLower(string(path)), "@/")
	return strings.TrimSuffix(tag, "/#text"), attribute
}
