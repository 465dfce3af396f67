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
)

// xmlEntries yields the entries of a sitemap, an index or a feed. Namespaces are not
// checked, since they are often wrong: a field need only share its entry's prefix.
func xmlEntries(body []byte, isUTF8 bool) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		var (
			entryName, base string
			open            *openEntry
		)
		for token := range xmlTokens(body, isUTF8) {
			start, isStart := token.(xml.StartElement)
			end, isEnd := token.(xml.EndElement)
			switch {
			case isStart && entryName == "":
				if strings.EqualFold(start.Name.Local, "html") {
					return
				}
				entryName = entryNameUnder(start.Name.Local)
				base = xmlAttr(start, "base")
			case open == nil:
				if isStart && start.Name.Local == entryName {
					open = &openEntry{name: start.Name, entry: entry{base: cmp.Or(xmlAttr(start, "base"), base)}}
				}
			case isEnd && end.Name == open.name:
				if e := open.close(); e.ref != "" && !yield(e) {
					return
				}
				open = nil
			default:
				open.read(token)
			}
		}
	}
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
		if hasWebScheme(value) || strings.HasPrefix(value, "/") { // "example.com/a" is no relative path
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

// close returns the entry. One without a location may have it as its guid or its bare text.
func (o *openEntry) close() entry {
	if fallback := cmp.Or(o.guid, o.value()); o.ref == "" && hasWebScheme(fallback) {
		o.ref = fallback
	}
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
