package parser

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"
)

// normalizeEscapes gives equal spellings of a path one form (RFC 3986 §6.2.2):
// unreserved characters are decoded, other escapes are upper-cased, and
// bytes that are not plain are encoded.
func normalizeEscapes(s string, plain *htmlscan.Set) string {
	clean := plain.SpanString(s)
	if clean == len(s) {
		return s
	}
	out := append(make([]byte, 0, len(s)+8), s[:clean]...)
	for i := clean; i < len(s); i += clean {
		c, escaped := s[i], s[i] != '%'
		if c == '%' && i+2 < len(s) {
			var decoded [1]byte
			if _, err := hex.Decode(decoded[:], []byte(s[i+1:i+3])); err == nil {
				c, escaped = decoded[0], !isUnreserved(decoded[0])
				i += 2
			}
		}
		if escaped {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
		i++
		clean = plain.SpanString(s[i:])
		out = append(out, s[i:i+clean]...)
	}
	return string(out)
}

// allBut returns the printable bytes other than space, "%" and those.
func allBut(those string) *htmlscan.Set {
	isOne := func(c byte) bool { return strings.IndexByte(those, c) >= 0 }
	return htmlscan.NewSet(alphanumeric + string(slices.DeleteFunc([]byte(punctuation), isOne)))
}

func appendEscape(out []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(out, '%', digits[c>>4], digits[c&15])
}

func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool       { return isLower(c | 0x20) }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func isUnreserved(c byte) bool {
	return isAlphanumeric(c) || c == '-' || c == '.' || c == '_' || c == '~'
}

const (
	lowerCase    = "abcdefghijklmnopqrstuvwxyz"
	alphanumeric = lowerCase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	punctuation  = "!\"#$&'()*+,-./:;<=>?@[\\]^_`{|}~" // but for "%"
)

var (
	whiteSpace = htmlscan.NewSet(" \t\n\f\r")
	printable  = htmlscan.NewSet(alphanumeric + punctuation + " %")
	plainInKey = allBut("")
)

func skipSpace(in []byte, i int) int { return i + whiteSpace.Span(in[i:]) }
