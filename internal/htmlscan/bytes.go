package htmlscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// delimiters is a set of bytes below 64, which all of HTML's are.
type delimiters uint64

const (
	spaces   delimiters = 1<<' ' | 1<<'\n' | 1<<'\t' | 1<<'\r' | 1<<'\f'
	nameEnds            = spaces | 1<<'>' | 1<<'/'
)

func (d delimiters) has(c byte) bool { return c < 64 && d>>c&1 != 0 }

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// find returns the index of the first c at or after i, or len(in).
func find(in []byte, i int, c byte) int {
	if n := bytes.IndexByte(in[i:], c); n >= 0 {
		return i + n
	}
	return len(in)
}

// until returns the index of the first delimiter at or after i, or len(in).
func until(in []byte, i int, d delimiters) int {
	for i < len(in) && !d.has(in[i]) {
		i++
	}
	return i
}

func skipSpace(in []byte, i int) int {
	for i < len(in) && spaces.has(in[i]) {
		i++
	}
	return i
}

// skipLetters passes over up to eight letters at one step. It takes some other bytes for
// letters, but no delimiter.
func skipLetters(in []byte, i int) int {
	if i+8 > len(in) {
		return i
	}
	others := ^binary.LittleEndian.Uint64(in[i:]) & 0x4040404040404040
	return i + bits.TrailingZeros64(others)/8
}

func appendLower(out, in []byte) []byte {
	for _, c := range in {
		if isLetter(c) {
			c |= 0x20
		}
		out = append(out, c)
	}
	return out
}

// EqualLower reports whether b, with ASCII letters in lower case, equals lower.
func EqualLower(b []byte, lower string) bool {
	if len(b) != len(lower) {
		return false
	}
	for i, c := range b {
		if c != lower[i] && (!isLetter(c) || c|0x20 != lower[i]) {
			return false
		}
	}
	return true
}
