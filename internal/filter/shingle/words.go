package shingle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	windowSize = 64 // bytes, so that a mask has a bit for each
	// shortWord is how many bytes of a word are hashed in one step. A word of that length
	// or more with a digit in it is taken for a random token.
	shortWord = 16
	eachByte  = 0x0101010101010101 // of eight

	inWordClass = 1
	stopClass   = 1 << 32

	dateBits  = 11
	dateWords = "january february march april may june july august september october november december " +
		"monday tuesday wednesday thursday friday saturday sunday jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun"
)

// window is a stretch of text, and enough after it to load any of its words whole.
type window [windowSize + shortWord]byte

// splitter cuts folded text into words.
//
// Every byte of every page passes through here, and no processor can foresee where a word
// will end. So the ends are found by arithmetic on masks, and not by branches.
type splitter struct {
	classes [256]uint64
	firstOf [shortWord + 1][2]uint64 // keeps that many of sixteen bytes, but for their case
	dates   [1 << dateBits]uint64    // hashes, no two of which fall in one slot
	found   [windowSize / 2]uint64   // the words of one window
	blank   window                   // of spaces
	numbers []uint64                 // of the text being split
}

func newSplitter() *splitter {
	s := new(splitter)
	for c := range rune(len(s.classes)) {
		if c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) {
			s.classes[c] = inWordClass
		}
	}
	for i := range s.blank {
		s.blank[i] = ' '
	}
	for _, c := range "\n.,;!?|" {
		s.classes[c] = stopClass
	}
	for n := range s.firstOf {
		s.firstOf[n] = [2]uint64{(1<<(8*n) - 1) &^ (eachByte * caseBit), (1<<(8*max(n-8, 0)) - 1) &^ (eachByte * caseBit)}
	}
	for word := range strings.FieldsSeq(dateWords) {
		var padded [shortWord]byte
		hash := hashOf(s.load(padded[:], uint(copy(padded[:], word))))
		s.dates[hash>>(64-dateBits)] = hash
	}
	return s
}

// split appends the words of text, which must end in a window of spaces. Each is a hash,
// with its flag set if it follows a stop. A number's own hash is appended to numbers.
func (s *splitter) split(words, numbers []uint64, text []byte) (_, _ []uint64) {
	s.numbers = numbers
	var stopped uint64 // one, if there has been a stop since the last word
	for len(text) >= len(window{}) {
		w := (*window)(text)
		front := s.classify((*[32]byte)(w[:]))
		back := s.classify((*[32]byte)(w[32:]))
		inWord := front&(stopClass-1) | back<<32
		stops := front>>32 | back&^(stopClass-1)
		size := bits.Len64(^inWord) // a word that reaches the window's end is left for the next
		if size == 0 {
			for size = windowSize; s.classes[text[size]] == inWordClass; {
				size++
			}
			words = append(words, s.readLong(text[:size])|stopped)
			stopped = 0
			text = text[size:]
			continue
		}
		inWord &= 1<<size - 1
		// A stop carries through the gap that it is in, to the next word's first bit.
		afterStop, carry := bits.Add64(^inWord, stops, stopped)
		words = append(words, s.found[:s.readWindow(w, inWord^inWord<<1, afterStop)]...)
		stopped = carry
		text = text[size:]
	}
	return words, s.numbers
}

// classify returns a bit for each byte that is in a word and, above those, for each stop.
func (s *splitter) classify(b *[32]byte) uint64 {
	c := &s.classes
	four := func(i int) uint64 { return c[b[i]] + 2*c[b[i+1]] + 4*(c[b[i+2]]+2*c[b[i+3]]) }
	return four(0) | four(4)<<4 | four(8)<<8 | four(12)<<12 | four(16)<<16 | four(20)<<20 | four(24)<<24 | four(28)<<28
}

// readWindow finds the words whose starts and ends are the bits of edges.
func (s *splitter) readWindow(w *window, edges, afterStop uint64) (count uint) {
	for ; edges != 0; count++ {
		start := uint(bits.TrailingZeros64(edges))
		edges &= edges - 1
		length := uint(bits.TrailingZeros64(edges|1<<63)) - start
		edges &= edges - 1

		var word uint64
		if length >= shortWord {
			word = s.readLong(w[start : start+length])
		} else {
			low, high := s.load(w[start%windowSize:], length)
			word = hashOf(low, high)
			if (low|high)&(eachByte*0xc0) == 0 || s.dates[word>>(64-dateBits)] == word { // only digits are below 0x40
				s.numbers, word = append(s.numbers, word), number
			}
		}
		s.found[count%uint(len(s.found))] = word | bit(afterStop&(1<<(start%windowSize)) != 0)
	}
	return count
}

// readLong reads up to fifteen bytes past the end of its word.
func (s *splitter) readLong(letters []byte) (word uint64) {
	for i := 0; i < len(letters); i += shortWord {
		word = mix(word + hashOf(s.load(letters[i:i+shortWord], uint(min(len(letters)-i, shortWord)))))
	}
	if bytes.ContainsAny(letters, "0123456789") {
		s.numbers, word = append(s.numbers, word), number
	}
	return word &^ flag
}

// load returns the first bytes of sixteen, without their case.
func (s *splitter) load(b []byte, length uint) (low, high uint64) {
	return binary.LittleEndian.Uint64(b) & s.firstOf[length][0], binary.LittleEndian.Uint64(b[8:16]) & s.firstOf[length][1]
}

func hashOf(low, high uint64) uint64 {
	upper, lower := bits.Mul64(low^prime, high^otherPrime)
	return (upper ^ lower) &^ flag
}
