package parser

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// maxSummary is the most characters kept of a title or an anchor's text.
const maxSummary = 128

// appendText appends a run of HTML text to out, decoding its entities.
func appendText(out, run []byte) []byte {
	for {
		i := find(run, 0, '&')
		if i == len(run) {
			return append(out, run...)
		}
		var length int
		out, length = appendEntity(append(out, run[:i]...), run[i:])
		run = run[i+length:]
	}
}

// appendEntity decodes what follows the ampersand that in starts with: a name or number,
// and perhaps a semicolon.
func appendEntity(out, in []byte) (_ []byte, length int) {
	length = 1
	for length < len(in) && (isAlphanumeric(in[length]) || in[length] == '#') {
		length++
	}
	if length < len(in) && in[length] == ';' {
		length++
	}
	switch entity := in[:length]; string(entity) {
	case "&lt;":
		out = append(out, '<')
	case "&gt;":
		out = append(out, '>')
	case "&amp;", "&":
		out = append(out, '&')
	case "&quot;":
		out = append(out, '"')
	case "&#39;":
		out = append(out, '\'')
	case "&nbsp;":
		out = append(out, ' ')
	default:
		out = append(out, html.UnescapeString(string(entity))...)
	}
	return out, length
}

// summarize returns the start of text as one line of valid UTF-8.
func summarize(text []byte) string {
	var buffer [maxSummary * utf8.UTFMax]byte
	out := buffer[:0]
	count := 0
	gap := false
	for len(text) > 0 && count < maxSummary {
		if c := text[0]; ' ' < c && c < 0x7f && !gap {
			out = append(out, c)
			count++
			text = text[1:]
			continue
		}
		c, size := utf8.DecodeRune(text)
		switch {
		case c <= ' ' || c >= 0x7f && (unicode.IsSpace(c) || unicode.IsControl(c)):
			gap = count > 0
		case gap:
			out = append(out, ' ')
			count++
			gap = false
			size = 0
		default:
			out, count = utf8.AppendRune(out, c), count+1
		}
		text = text[size:]
	}
	return string(bytes.TrimRight(out, " "))
}

// isInline reports whether an element's tags can stand inside a word. None of these has
// a reference of its own.
func isInline(name []byte) bool {
	switch string(name) {
	case "span", "code", "b", "i", "em", "strong", "u", "s", "tt", "font", "small", "big", "sub", "sup",
		"abbr", "acronym", "cite", "kbd", "mark", "samp", "var", "wbr":
		return true
	}
	return false
}
