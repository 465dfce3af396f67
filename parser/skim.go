package parser

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// skimmer passes over what most of a page is made of: text, and tags that refer to nothing
// and are written in the usual way. It takes eight bytes at a step, and leaves whatever it
// does not know to the [scanner]. A fuzz test holds it to changing no result.
//
// It is a hash table of tag names, with and without their slash. Where two collide, one
// is left out, and is only slower to read.
type skimmer [1 << 9]struct {
	name   uint64 // its bytes, little-endian
	breaks uint8  // the line breaks that it adds to the text
}

func newSkimmer() *skimmer {
	const rarestFirst = "kbd var sup sub small tt acronym nav header footer section option label hr tbody table ol ul dl pre " +
		"h1 h2 h3 h4 h5 h6 th br i b em strong dt dd tr td p li code div span"
	s := new(skimmer)
	for name := range strings.FieldsSeq(rarestFirst) {
		for _, written := range []string{name, "/" + name} {
			var padded [8]byte
			copy(padded[:], written)
			word := binary.LittleEndian.Uint64(padded[:])
			tag := &s[slotOf(word)]
			if tag.name, tag.breaks = word, 1; isInline([]byte(name)) {
				tag.breaks = 0
			}
		}
	}
	return s
}

func slotOf(name uint64) uint64 { return name * 0x9e3779b97f4a7c15 >> (64 - 9) }

// skim appends the text from i on to text, and returns where it had to stop.
func (s *skimmer) skim(in []byte, i int, text []byte) (int, []byte) {
	for i+16 < len(in) {
		word := wordAt(in, i)
		text = binary.LittleEndian.AppendUint64(text, word)
		found := matches(word, '<') | matches(word, '&')
		if found == 0 {
			i += 8
			continue
		}
		n := bits.TrailingZeros64(found) / 8
		if i, text = i+n, text[:len(text)-8+n]; in[i] == '&' {
			text, n = appendEntity(text, in[i:])
			i += n
			continue
		}

		word = wordAt(in, i+1)
		n = bits.TrailingZeros64(matches(word, '>')|matches(word, ' ')) / 8
		name, end := word&(1<<(8*n%64)-1), i+1+n
		tag := &s[slotOf(name)]
		if name == 0 || tag.name != name || in[end-1] == 0 {
			break
		}
		if in[end] != '>' {
			if end = skipIdleAttributes(in, end); end >= len(in) || in[end] != '>' {
				break
			}
		}
		i, text = end+1, append(text, '\n')[:len(text)+int(tag.breaks)]
	}
	return i, text
}

// skipIdleAttributes passes over the commonest attributes that hold no reference.
func skipIdleAttributes(in []byte, i int) int {
	const class, id = ` class="`, ` id="`
	for i+len(class) <= len(in) {
		switch {
		case string(in[i:i+len(class)]) == class:
			i = find(in, i+len(class), '"') + 1
		case string(in[i:i+len(id)]) == id:
			i = find(in, i+len(id), '"') + 1
		default:
			return i
		}
	}
	return i
}

func wordAt(in []byte, i int) uint64 { return binary.LittleEndian.Uint64(in[i : i+8]) }

// matches has its lowest set bit in the first byte of word that is c, and is zero if none is.
func matches(word uint64, c byte) uint64 {
	const ones = 0x0101010101010101
	word ^= ones * uint64(c)
	return (word - ones) &^ word & (ones << 7)
}
