package shingle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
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
)

// A token is the hash of a word, whose lowest bits are replaced by these flags.
const (
	afterStop = 1 << iota
	numeric
	tokenFlags = afterStop | numeric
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
}

func newSplitter() *splitter {
	s := new(splitter)
	for c := range rune(len(s.classes)) {
		if c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) {
			s.classes[c] = inWordClass
		}
	}
	for _, c := range "\n.,;!?|" {
		s.classes[c] = stopClass
	}
	for n := range s.firstOf {
		s.firstOf[n] = [2]uint64{(1<<(8*n) - 1) &^ (eachByte * caseBit), (1<<(8*max(n-8, 0)) - 1) &^ (eachByte * caseBit)}
	}
	return s
}

// appendTokens appends a token for each word of text, which must end in a window of spaces.
func (s *splitter) appendTokens(tokens []uint64, text []byte) []uint64 {
	var stopped uint64 // one, if there has been a stop since the last word
	for len(text) >= len(window{}) {
		w := (*window)(text)
		front, back := s.classify((*[32]byte)(w[:])), s.classify((*[32]byte)(w[32:]))
		inWord, stops := front&(stopClass-1)|back<<32, front>>32|back&^(stopClass-1)|stopped
		size := bits.Len64(^inWord) // a word that reaches the window's end is left for the next
		if size == 0 {
			for size = windowSize; s.classes[text[size]] == inWordClass; size++ {
			}
			tokens, stopped, text = append(tokens, s.longToken(text[:size])|stopped), 0, text[size:]
			continue
		}
		inWord &= 1<<size - 1

		count := len(tokens)
		tokens = slices.Grow(tokens, windowSize/2)
		added := s.readWindow((*[windowSize / 2]uint64)(tokens[count:cap(tokens)]), w, inWord^inWord<<1, stops)
		tokens, stopped, text = tokens[:count+int(added)], bit(stops>>bits.Len64(inWord) != 0), text[size:]
	}
	return tokens
}

// classify returns a bit for each byte that is in a word and, above those, for each stop.
func (s *splitter) classify(b *[32]byte) uint64 {
	c := &s.classes
	four := func(i int) uint64 { return c[b[i]] + 2*c[b[i+1]] + 4*(c[b[i+2]]+2*c[b[i+3]]) }
	return four(0) | four(4)<<4 | four(8)<<8 | four(12)<<12 | four(16)<<16 | four(20)<<20 | four(24)<<24 | four(28)<<28
}

// readWindow makes the tokens of the words whose starts and ends are the bits of edges.
func (s *splitter) readWindow(tokens *[windowSize / 2]uint64, w *window, edges, stops uint64) (count uint) {
	for ; edges != 0; count++ {
		start, passed := uint(bits.TrailingZeros64(edges))%windowSize, stops&(edges^(edges-1))
		edges &= edges - 1
		length := uint(bits.TrailingZeros64(edges|1<<63)) - start
		edges, stops = edges&(edges-1), stops^passed

		token := &tokens[count%uint(len(tokens))]
		if *token = bit(passed != 0); length >= shortWord {
			*token |= s.longToken(w[start : start+length])
			continue
		}
		low, high := s.load(w[start:start+shortWord], length)
		*token |= hashOf(low, high)&^tokenFlags | numeric*bit((low|high)&(eachByte*0xc0) == 0) // only digits are below 0x40
	}
	return count
}

// longToken reads up to fifteen bytes past the end of word.
func (s *splitter) longToken(word []byte) (token uint64) {
	for i := 0; i < len(word); i += shortWord {
		token = mix(token + hashOf(s.load(word[i:i+shortWord], uint(min(len(word)-i, shortWord)))))
	}
	return token&^tokenFlags | numeric*bit(bytes.ContainsAny(word, "0123456789"))
}

// load returns the first bytes of sixteen, without their case.
func (s *splitter) load(b []byte, length uint) (low, high uint64) {
	return binary.LittleEndian.Uint64(b) & s.firstOf[length][0], binary.LittleEndian.Uint64(b[8:16]) & s.firstOf[length][1]
}

func hashOf(low, high uint64) uint64 {
	upper, lower := bits.Mul64(low^prime, high^otherPrime)
	return upper ^ lower
}
