package deflate

import (
	"encoding/binary"
	"math/bits"
)

const (
	shortestMatch = 4
	longestMatch  = 258
	window        = 32 << 10

	// A place is found again by a hash of its first hashedBytes.
	hashedBytes = 6
	hashBits    = 13
	hashFactor  = 0x1bbcdcbfa53e0b << (64 - 8*hashedBytes) & (1<<63 - 1)

	// The search skips one more byte for each 1<<hurryBits in which it has found nothing.
	hurryBits = 5

	tokenSlack = 32 // that may be overwritten past the last
)

// token is a literal, or one half of a match. Its lowest ten bits say which, and those
// above them are a distance's extra bits.
type token uint32

const (
	firstLength   = 256                // is the token of a length of 3
	firstDistance = firstLength + 256  // and this of the first distance symbol
	tokenKinds    = 1 << tokenKindBits // not all of them in use
	tokenKindBits = 10
)

// matcher finds the stretches of a text that repeat.
type matcher struct {
	text   []byte
	tokens []token               // to its capacity
	last   [1 << hashBits]uint16 // the low bits of the last place with each hash
}

func (m *matcher) word(i int) uint64 { return binary.LittleEndian.Uint64(m.text[i:]) }

func (m *matcher) lastOf(i int) *uint16 { return &m.last[m.word(i)*hashFactor>>(64-hashBits)] }

// portableMatch cuts text[from:to] into tokens, and returns how many. It takes the first match
// that it meets. Whatever last holds names a place in the window, whose bytes then decide.
func portableMatch(m *matcher, from, to int) int {
	tokens := m.tokens[:0]
	done := from
	for i := from + 1; i+shortestMatch <= to; {
		last := m.lastOf(i)
		distance := (i-1-int(*last))&(window-1) + 1
		*last = uint16(i)
		source := i - distance
		if uint32(m.word(source)) != uint32(m.word(i)) || source < frontPadding {
			i += 1 + (i-done)>>hurryBits
			continue
		}

		end := i
		for same := 8; same == 8 && end < i+longestMatch; end += same {
			same = bits.TrailingZeros64(m.word(end)^m.word(end-distance)) / 8
		}
		before := bits.LeadingZeros64(m.word(i-8)^m.word(source-8)) / 8
		i -= min(before, i-done, source-frontPadding)
		end = min(end, to, i+longestMatch)

		for _, c := range m.text[done:i] {
			tokens = append(tokens, token(c))
		}
		tokens = append(tokens, token(firstLength+end-i-3), distanceToken(distance))
		*m.lastOf(end - 2) = uint16(end - 2)
		i, done = end, end
	}
	for _, c := range m.text[done:to] {
		tokens = append(tokens, token(c))
	}
	return len(tokens)
}

// distanceToken follows the table of RFC 1951 §3.2.5.
func distanceToken(distance int) token {
	d := uint(distance - 1)
	extraBits := uint(bits.Len(d|2) - 2)
	return token(firstDistance + 2*extraBits + d>>extraBits | d&(1<<extraBits-1)<<tokenKindBits)
}
