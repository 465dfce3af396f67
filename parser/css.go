package parser

import (
	"bytes"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// readCSS notes the targets of url(…), image-set(…) and @import "…" in a style sheet.
func (e *Extractor) readCSS(css []byte, kind Kind) {
	for i := nextOfNote(css, 0); i < len(css); i = nextOfNote(css, i+1) {
		var ref []byte
		switch {
		case css[i] == '/' && bytes.HasPrefix(css[i:], []byte("/*")):
			comment, _, _ := bytes.Cut(css[i+2:], []byte("*/"))
			i += len(comment) + len("/*/")
		case css[i] == '(' && hasSuffixFold(css[:i], "url"):
			ref = cssValue(css[i+1:], true)
		case css[i] == '(' && hasSuffixFold(css[:i], "image-set"):
			i = e.readImageSet(css, i+1, kind)
		case css[i] == '@' && hasPrefixFold(css[i:], "@import"):
			ref = cssValue(css[i+len("@import"):], false)
		}
		if len(ref) > 0 {
			e.refer(ref, kind, false)
			i += len(ref)
		}
	}
}

// readImageSet notes the images among the arguments that start at i, and returns where they end.
// A string within another function, such as type(…), is no image.
func (e *Extractor) readImageSet(css []byte, i int, kind Kind) int {
	for depth := 0; i < len(css) && depth >= 0; i++ {
		var ref []byte
		switch c := css[i]; {
		case c == '"' || c == '\'':
			text := cssValue(css[i:], false)
			i += len(text) + 1
			if depth == 0 {
				ref = text
			}
		case c == '(' && hasSuffixFold(css[:i], "url"):
			ref = cssValue(css[i+1:], true)
			_, after, _ := bytes.Cut(css[i+len(ref):], []byte(")"))
			i = len(css) - len(after) - 1
		case c == '(':
			depth++
		case c == ')', c == ';', c == '}':
			depth--
		}
		if len(ref) > 0 {
			e.refer(ref, kind, false)
		}
	}
	return i - 1
}

// cssMarks are the bytes that show a comment, a function or a rule.
var cssMarks = htmlscan.NewSet("/(@")

func nextOfNote(css []byte, i int) int {
	i = min(i, len(css))
	return i + cssMarks.Index(css[i:])
}

// cssValue returns the quoted string that css starts with or, inside
// parentheses, the bare one.
func cssValue(css []byte, parenthesised bool) []byte {
	css = bytes.TrimLeft(css, " \t\r\n\f")
	end := []byte(")")
	if len(css) > 0 && (css[0] == '"' || css[0] == '\'') {
		end, css = css[:1], css[1:]
	} else if !parenthesised {
		return nil
	}
	value, _, _ := bytes.Cut(css, end)
	return value
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && bytes.EqualFold(b[:len(prefix)], []byte(prefix))
}

func hasSuffixFold(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && htmlscan.EqualLower(b[len(b)-len(suffix):], suffix)
}
