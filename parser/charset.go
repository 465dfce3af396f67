package parser

import (
	"bytes"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

const byteOrderMark = "\uFEFF"

// UTF8 returns the body of a page or a text in UTF-8, read in the charset that a browser would choose.
func (r Response) UTF8() []byte {
	body, _ := decodeHTML(r)
	return body
}

// decodeHTML returns the body in UTF-8, and the charset in which the page's
// queries are sent if that is another. As in a browser, a page that declares none and
// starts with a kilobyte of ASCII is windows-1252.
func decodeHTML(r Response) ([]byte, encoding.Encoding) {
	enc, name, isCertain := charset.DetermineEncoding(r.Body, r.Header.Get("Content-Type"))
	if !isCertain {
		if tag := charsetTag(r.Body); tag != nil {
			enc, name, _ = charset.DetermineEncoding(tag, "")
		}
	}
	if name == "utf-8" {
		return bytes.TrimPrefix(r.Body, []byte(byteOrderMark)), nil
	}
	body, _ := enc.NewDecoder().Bytes(r.Body) // decoders replace what they cannot read, and never fail
	if strings.HasPrefix(name, "utf-16") {
		return bytes.TrimPrefix(body, []byte(byteOrderMark)), nil
	}
	return body, enc
}

// charsetTag returns the first meta tag ahead of the body that names a known charset.
// The library looks no further than a kilobyte, where browsers read the whole head.
func charsetTag(page []byte) []byte {
	for s := htmlscan.New(page); s.Next(); {
		if s.IsEnd() {
			continue
		}
		switch string(s.Name()) {
		case "body":
			return nil
		case "script", "style", "title":
			s.RawText()
		case "meta":
			if enc, _ := charset.Lookup(charsetLabel(s)); enc != nil {
				return s.Tag()
			}
		}
	}
	return nil
}

// charsetLabel returns what the meta tag under the scanner calls the page's charset.
func charsetLabel(s *htmlscan.Scanner) string {
	if label, ok := s.Attr("charset"); ok {
		return string(label)
	}
	equivalent, _ := s.Attr("http-equiv")
	if !htmlscan.EqualLower(equivalent, "content-type") {
		return ""
	}
	content, _ := s.Attr("content")
	_, label, _ := strings.Cut(strings.ToLower(string(content)), "charset")
	label, _, _ = strings.Cut(label, ";")
	return strings.Trim(label, `="' `)
}
