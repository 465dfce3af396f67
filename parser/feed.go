package parser

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"net/mail"
	"strings"
	"time"

	"golang.org/x/net/html/charset"
)

const (
	maxXMLErrors = 10_000 // faults in a sitemap or feed, before the rest is given up
	maxDates     = 4      // of one entry, among which the latest counts
	maxLanguages = 1000   // alternates of one entry
)

// xmlEntries yields the entries of a sitemap, an index or a feed. Namespaces are not
// checked, since they are often wrong: a field need only share its entry's prefix.
func xmlEntries(body []byte, isUTF8 bool) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		var reader entryReader
		for token := range xmlTokens(body, isUTF8) {
			if e := reader.read(token); e.ref != "" && !yield(e) || reader.isPage {
				return
			}
		}
		if e := reader.close(); e.ref != "" {
			yield(e)
		}
	}
}

// entryReader gathers tokens into entries. An entry that is left open ends where the next begins.
type entryReader struct {
	name   xml.Name // of the entries, under the root's prefix; zero before the root
	base   string
	isPage bool // the document is HTML
	open   *openEntry
}

// read returns the entry that a token ends, if any.
func (r *entryReader) read(token xml.Token) (ended entry) {
	switch t := token.(type) {
	case xml.StartElement:
		switch {
		case r.name.Local == "":
			r.isPage = strings.EqualFold(t.Name.Local, "html")
			r.name = xml.Name{Space: t.Name.Space, Local: entryNameUnder(t.Name.Local)}
			r.base = xmlAttr(t, "base")
		case t.Name.Local == r.name.Local && (r.open == nil || r.open.meets(t.Name)):
			ended = r.close()
			r.open = &openEntry{name: t.Name, entry: entry{base: cmp.Or(xmlAttr(t, "base"), r.base)}}
			return ended
		case r.startsBareEntry(t.Name):
			ended = r.close()
			r.open = &openEntry{name: xml.Name{Space: t.Name.Space, Local: r.name.Local}, entry: entry{base: r.base}}
		}
	case xml.EndElement:
		if r.open != nil && t.Name == r.open.name {
			r.open.takeFallback()
			return r.close()
		}
	}
	if r.open != nil {
		r.open.read(token)
	}
	return ended
}

// startsBareEntry reports whether an element is a sitemap's location that has no entry of its own.
func (r *entryReader) startsBareEntry(name xml.Name) bool {
	switch {
	case name.Local != "loc", r.name.Local != "url" && r.name.Local != "sitemap":
		return false
	case r.open == nil:
		return name.Space == r.name.Space
	}
	return r.open.meets(name) && (r.open.ref != "" || r.open.field.Local != "")
}

func (r *entryReader) close() (ended entry) {
	if r.open != nil {
		ended = r.open.close()
	}
	r.open = nil
	return ended
}

// entryNameUnder returns the name of the entries of a root element, or "" if it is no listing's.
func entryNameUnder(root string) string {
	switch root {
	case "urlset":
		return "url"
	case "sitemapindex":
		return "sitemap"
	case "rss", "RDF":
		return "item"
	case "feed":
		return "entry"
	}
	return ""
}

// openEntry is an entry whose end tag has not come yet.
type openEntry struct {
	entry
	name    xml.Name
	field   xml.Name // the open child; what is nested in it is passed over
	text    []byte   // since that child began or ended
	damaged bool     // some of text was lost to a fault
	guid    string
	dates   []string
}

// meets reports whether an element is the listing's own, and not part of an extension.
func (o *openEntry) meets(name xml.Name) bool {
	if name.Space != o.name.Space {
		return false
	}
	switch o.field.Local {
	case "", "loc", "lastmod", "changefreq", "priority": // which hold no elements, so were left open
		return true
	}
	return o.field.Space != o.name.Space && name == o.name
}

func (o *openEntry) read(token xml.Token) {
	switch t := token.(type) {
	case nil:
		o.damaged = true
	case xml.CharData:
		o.text = append(o.text, t[:min(len(t), 2*maxURLLength-len(o.text))]...)
	case xml.StartElement:
		if o.field.Local != "" {
			return
		}
		if t.Name.Local == "link" && o.name.Local == "url" && xmlAttr(t, "rel") == "alternate" {
			o.addTranslation(xmlAttr(t, "href"))
			return // it is empty, and often not closed
		}
		o.field = t.Name
		o.text = o.text[:0]
		o.damaged = false
		if rel := xmlAttr(t, "rel"); t.Name == (xml.Name{Space: o.name.Space, Local: "link"}) && (rel == "" || rel == "alternate") {
			o.ref = cmp.Or(o.ref, xmlAttr(t, "href"))
		}
	case xml.EndElement:
		if t.Name == o.field {
			o.closeField(o.value())
			o.field, o.text = xml.Name{}, o.text[:0]
		}
	}
}

func (o *openEntry) addTranslation(ref string) {
	if isLocation(ref) && len(o.translations) < maxLanguages {
		o.translations = append(o.translations, ref)
	}
}

// isLocation refuses "example.com/a", which is no relative path.
func isLocation(ref string) bool { return hasWebScheme(ref) || strings.HasPrefix(ref, "/") }

func (o *openEntry) value() string {
	if o.damaged {
		return ""
	}
	return string(bytes.TrimSpace(o.text))
}

func (o *openEntry) closeField(value string) {
	switch o.field.Local {
	case "lastmod", "updated", "modified", "published", "pubDate", "date": // under any prefix, as in dc:date
		if len(o.dates) < maxDates {
			o.dates = append(o.dates, value)
		}
	}
	if o.field.Space != o.name.Space {
		return
	}
	switch o.field.Local {
	case "loc":
		if isLocation(value) {
			o.ref = cmp.Or(o.ref, value)
		}
	case "link":
		o.ref = cmp.Or(o.ref, value)
	case "guid":
		o.guid = value
	case "title":
		o.title = summarize([]byte(value))
	}
}

// takeFallback gives a whole entry that has no location its guid or its bare text.
func (o *openEntry) takeFallback() {
	if fallback := cmp.Or(o.guid, o.value()); o.ref == "" && hasWebScheme(fallback) {
		o.ref = fallback
	}
}

func (o *openEntry) close() entry {
	if o.ref == "" {
		return entry{}
	}
	for _, value := range o.dates {
		if date := parseDate(value); date.After(o.modified) {
			o.modified = date
		}
	}
	o.kind = Listed
	if o.name.Local == "sitemap" {
		o.kind = Sitemap
	}
	return o.entry
}

func xmlAttr(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// xmlTokens yields the tokens of a document, and nil for each fault. It reads on after
// one, so that a control character in one title does not cost the entries that follow.
func xmlTokens(body []byte, isUTF8 bool) iter.Seq[xml.Token] {
	return func(yield func(xml.Token) bool) {
		for range maxXMLErrors {
			var label string
			d := xml.NewDecoder(bytes.NewReader(body))
			d.Strict, d.Entity = false, xml.HTMLEntity
			d.CharsetReader = func(declared string, _ io.Reader) (io.Reader, error) {
				label = declared
				return nil, errors.ErrUnsupported // start again below, where offsets count the new bytes
			}
			for {
				token, err := d.RawToken()
				if errors.Is(err, io.EOF) || !yield(token) {
					return
				}
				if err != nil {
					break
				}
			}
			body = body[d.InputOffset():]
			// A declaration that could be read as ASCII is not in the UTF-16 that it may claim.
			if enc, name := charset.Lookup(label); enc != nil && !isUTF8 && !strings.HasPrefix(name, "utf-") {
				body, _ = enc.NewDecoder().Bytes(body) // decoders replace what they cannot read, and never fail
				isUTF8 = true
			}
		}
	}
}

// parseDate reads a W3C or RFC 822 date, in UTC. It returns the zero time for anything else.
func parseDate(value string) time.Time {
	for _, layout := range []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
		"2006-01-02T15:04:05", time.DateTime, "2006-01", "2006"} {
		if date, err := time.Parse(layout, value); err == nil {
			return date.UTC()
		}
	}
	// The time package knows a zone's name only where the machine is in that zone.
	date, _ := mail.ParseDate(zoneOffset(value)) // zero if malformed
	return date.UTC()
}

// zoneOffset replaces the American zone that ends an RFC 822 date with its offset.
func zoneOffset(date string) string {
	at := strings.LastIndexByte(date, ' ') + 1
	switch date[at:] {
	case "EDT":
		return date[:at] + "-0400"
	case "EST", "CDT":
		return date[:at] + "-0500"
	case "CST", "MDT":
		return date[:at] + "-0600"
	case "MST", "PDT":
		return date[:at] + "-0700"
	case "PST":
		return date[:at] + "-0800"
	}
	return date
}
