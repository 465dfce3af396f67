package parser

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// skimmer passes over what most of a page is made of: text, and tags that refer to nothing
// and are written in the usual way. It takes eight bytes at a step, and leaves whatever it
// does not know to the [scanner]. A fuzz test holds it to changing no result.
type skimmer struct {
	// tags is a hash table. Where two names collide, one is left out, and is only slower to read.
	tags [1 << 9]struct {
		name     uint64 // its bytes, little-endian
		breaks   uint8  // the line breaks that it adds to the text
		isAnchor bool
	}
	href span // of the anchor at which it last stopped
}

// span is a part of the input. The zero value is none.
type span struct{ start, end int }

// lookahead is how far a skimmer may read from where it stands.
const lookahead = 24

func newSkimmer() *skimmer {
	const rarestFirst = "polygon circle rect text g path svg kbd var sup sub small tt acronym time main aside figure article nav header footer " +
		"section option label hr thead tbody table ol ul dl pre th br i b em strong dt dd tr td p li code div span a"
	s := new(skimmer)
	for name := range strings.FieldsSeq(rarestFirst) {
		word := spelling(name)
		tag := &s.tags[slotOf(word)]
		tag.name = word
		tag.breaks = 1
		tag.isAnchor = name == "a"
		if isInline([]byte(name)) {
			tag.breaks = 0
		}
	}
	return s
}

func spelling(name string) uint64 {
	var padded [8]byte
	copy(padded[:], name)
	return binary.LittleEndian.Uint64(padded[:])
}

func slotOf(name uint64) uint64 { return name * 0x9e3779b97f4a7c15 >> (64 - 9) }

// skim appends the text from i on to text, for as long as that has room, and returns where it
// stopped. If that is at an anchor's start or end tag, written in the usual way, it also returns
// where the tag ends.
func (s *skimmer) skim(in []byte, i int, text []byte) (stop, anchorEnd int, _ []byte) {
	in = in[:len(in):len(in)]
	out := text[:cap(text)]
	n := len(text)
	for i+lookahead <= len(in) && n+8 <= len(out) {
		ahead := (*[lookahead]byte)(in[i : i+lookahead])
		word := binary.LittleEndian.Uint64(ahead[:])
		binary.LittleEndian.PutUint64(out[n:n+8], word)
		found := matches(word, '<') | matches(word, '&')
		if found == 0 {
			i, n = i+8, n+8
			continue
		}
		at := uint(bits.TrailingZeros64(found)) / 8 % 8
		i, n = i+int(at), n+int(at)
		if ahead[at] == '&' {
			break
		}

		from := uint(1)
		if ahead[at+1] == '/' {
			from++
		}
		name, length := leadingLetters(binary.LittleEndian.Uint64(ahead[at+from:]))
		tag, end := &s.tags[slotOf(name)], i+int(from+length)
		if name == 0 || tag.name != name {
			break
		}
		s.href = (span{})
		if ahead[at+from+length] != '>' {
			end = s.skipAttributes(in, end)
			if end < 0 || from > 1 {
				break
			}
		}
		if tag.isAnchor {
			return i, end + 1, out[:n]
		}
		out[n] = '\n'
		i, n = end+1, n+int(tag.breaks)
	}
	return i, 0, out[:n]
}

// skipAttributes returns where a tag ends, or -1 unless each of its attributes has a short name in
// lower case, a value in double quotes, and no meaning to a crawler but that of a first href.
func (s *skimmer) skipAttributes(in []byte, i int) int {
	const (
		class = ' ' | 'c'<<8 | 'l'<<16 | 'a'<<24 | 's'<<32 | 's'<<40 | '='<<48 | '"'<<56
		href  = 'h' | 'r'<<8 | 'e'<<16 | 'f'<<24
		// The rest of the attributes that matter have names too long to get this far.
		rel   = 'r' | 'e'<<8 | 'l'<<16
		style = 's' | 't'<<8 | 'y'<<16 | 'l'<<24 | 'e'<<32
		click = 'o' | 'n'<<8 | 'c'<<16 | 'l'<<24 | 'i'<<32 | 'c'<<40 | 'k'<<48
	)
	for i+lookahead <= len(in) {
		ahead := (*[lookahead]byte)(in[i : i+lookahead])
		name, length := uint64(0), uint(len("class"))
		if binary.LittleEndian.Uint64(ahead[:]) != class {
			if ahead[0] == '>' {
				return i
			}
			name, length = leadingLetters(binary.LittleEndian.Uint64(ahead[1:]))
			isUsual := ahead[0] == ' ' && length > 0 && ahead[1+length] == '=' && ahead[2+length] == '"' && name>>1&^name&(eachByte*0x20) == 0
			if !isUsual || name == rel || name == style || name == click || name == href && s.href != (span{}) {
				break
			}
		}
		start := i + int(length) + len(` ="`)
		for i = start; i+8 <= len(in); i += 8 {
			if found := matches(wordAt(in, i), '"'); found != 0 {
				i += bits.TrailingZeros64(found) / 8
				break
			}
		}
		if name == href {
			s.href = span{start, i}
		}
		i++
	}
	return -1
}

// leadingLetters cuts a word at its first byte that is not a letter, or after seven. It takes
// some other bytes for letters, but none that ends a name in HTML.
func leadingLetters(word uint64) (letters uint64, length uint) {
	others := ^word&(eachByte*0x40) | 0x40<<56
	return word & ((others ^ (others - 1)) >> 7), uint(bits.TrailingZeros64(others)) / 8 % 8
}

const eachByte = 0x0101010101010101 // of a word

func wordAt(in []byte, i int) uint64 { return binary.LittleEndian.Uint64(in[i : i+8]) }

// matches has its lowest set bit in the first byte of word that is c, and is zero if none is.
func matches(word uint64, c byte) uint64 {
	word ^= eachByte * uint64(c)
	return (word - eachByte) &^ word & (eachByte << 7)
}
