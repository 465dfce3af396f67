//go:build linux

package crawl

import (
	"math/rand/v2"
	"unicode"
	"unicode/utf8"
)

// cipher swaps letters for others. Text that has been through one shares no phrase with
// text that has been through another, and still compresses like prose.
type cipher struct {
	latin []int
	other []int // for the last four bits of a letter of any other script
}

func newCipher(host, number int) *cipher {
	random := rand.New(rand.NewPCG(uint64(host), uint64(number)))
	return &cipher{latin: random.Perm(26), other: random.Perm(16)}
}

// apply appends text to out, enciphered but for its entities and percent-escapes.
func (c *cipher) apply(out, text []byte) []byte {
	inEscape := false
	for _, r := range string(text) {
		switch letter := uint32(r|0x20) - 'a'; {
		case letter < 26 && !inEscape:
			r += rune(c.latin[letter]) - rune(letter)
		case r > unicode.MaxLatin1 && unicode.IsLetter(r):
			r = r&^15 | rune(c.other[r&15])
		case letter >= 26:
			inEscape = r == '&' || r == '%' || inEscape && r == '#'
		}
		out = utf8.AppendRune(out, r)
	}
	return out
}
