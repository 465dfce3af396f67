package shingle

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// caseBit is all that tells an ASCII letter's two cases apart. Words are hashed without it.
const caseBit = 0x20

// appendFolded rewrites what is not ASCII, so that all such bytes are in words: letters go
// to lower case, and the rest become a space or a stop.
func appendFolded(out, text []byte) []byte {
	for {
		i := 0
		for i+32 <= len(text) && isASCII((*[32]byte)(text[i:])) {
			i += 32
		}
		for i < len(text) && text[i] < utf8.RuneSelf {
			i++
		}
		out = append(out, text[:i]...)
		if i == len(text) {
			return out
		}
		r, size := utf8.DecodeRune(text[i:])
		switch inWord := unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r); {
		case inWord && IsUnspaced(r):
			out = append(appendLetter(append(out, ' '), r), ' ')
		case inWord:
			out = appendLetter(out, unicode.ToLower(r))
		case unicode.Is(unicode.Terminal_Punctuation, r) || r == '·' || r == '•':
			out = append(out, '.')
		default:
			out = append(out, ' ')
		}
		text = text[i+size:]
	}
}

// appendLetter writes a letter that is not ASCII, six bits to a byte, and none of them the case bit.
func appendLetter(out []byte, r rune) []byte {
	if r < utf8.RuneSelf { // as the lower case of İ is
		return append(out, byte(r))
	}
	for ; r > 0; r >>= 6 {
		out = append(out, byte(utf8.RuneSelf|r&caseBit<<1|r&(caseBit-1)))
	}
	return out
}

func isASCII(b *[32]byte) bool {
	le := binary.LittleEndian
	return (le.Uint64(b[:])|le.Uint64(b[8:])|le.Uint64(b[16:])|le.Uint64(b[24:]))&(eachByte*utf8.RuneSelf) == 0
}

// IsUnspaced reports whether r is of a script that puts no spaces between words. Each
// such character is taken for a word.
func IsUnspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}
