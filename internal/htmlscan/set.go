package htmlscan

import "unsafe"

// Set is a set of ASCII bytes. Row c%16 has bit c/16 set for a member c, the form in which
// one shuffle instruction looks up a whole vector.
type Set struct{ rows [16]uint8 }

// NewSet returns the set of the bytes of members, which must be ASCII.
func NewSet(members string) *Set {
	s := new(Set)
	for _, c := range []byte(members) {
		s.rows[c%16] |= 1 << (c / 16)
	}
	return s
}

// Has reports whether c is a member.
func (s *Set) Has(c byte) bool { return s.rows[c%16]>>(c/16)&1 != 0 }

// Index returns the index of the first member in text, or its length.
func (s *Set) Index(text []byte) int { return s.search(view(text), true) }

// Span returns how many members text starts with.
func (s *Set) Span(text []byte) int { return s.search(view(text), false) }

// SpanString is [Set.Span] for a string.
func (s *Set) SpanString(text string) int { return s.search(text, false) }

// view is for reading text at once, and must not be kept.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// portableSearch returns the index of the first byte whose membership is as wanted, or the length.
func portableSearch(s *Set, text string, wantsMember bool) int {
	for i := range len(text) {
		if s.Has(text[i]) == wantsMember {
			return i
		}
	}
	return len(text)
}
