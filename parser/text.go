package parser

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// maxSummary is the most characters kept of a title or an anchor's text.
const maxSummary = 128

// summary is [summarize] without the work for text that needs only trimming, as most anchors' does.
func (e *Extractor) summary(text []byte) string {
	text = text[whiteSpace.Span(text):]
	end := printable.Span(text)
	line := bytes.TrimRight(text[:end], " ")
	isWhole := end+whiteSpace.Span(text[end:]) == len(text)
	if isWhole && len(line) <= maxSummary && !bytes.Contains(line, []byte("  ")) {
		return e.strings.ofBytes(line)
	}
	return summarize(text)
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
