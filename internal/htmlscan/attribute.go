package htmlscan

import (
	"bytes"

	"golang.org/x/net/html"
)

type attribute struct{ name, value span }

// The bytes that end an attribute's name, and those that a value may not stand for.
var (
	attributeEnds = NewSet(" \t\n\f\r=>/")
	coded         = NewSet("&\r\x00")
)

// nameBit is a hash of a name, by which most searches of a tag end at once. The factors
// are chosen so that the commonest names do not collide with those that a crawler seeks.
func nameBit(length int, last byte) Names { return 1 << ((uint(length)*55 + uint(last%32)) % 64) }

// Names is a set of attributes' names, by their hashes.
type Names uint64

// NewNames returns the set of those names.
func NewNames(names ...string) (set Names) {
	for _, name := range names {
		set |= nameBit(len(name), name[len(name)-1])
	}
	return set
}

// MayHave reports false only if the tag has none of the attributes.
func (s *Scanner) MayHave(names Names) bool { return s.attrNames&names != 0 }

// readAttribute reads the attribute that begins at i and returns where it ends.
func (s *Scanner) readAttribute(i int) int {
	in := s.in
	var a attribute
	a.name.start = i
	i = skipLetters(in, i+1)
	if i < len(in) && in[i] != '=' {
		i += attributeEnds.Index(in[i:])
	}
	a.name.end = i
	s.attrNames |= nameBit(i-a.name.start, in[i-1])
	i = skipSpace(in, i)
	if i < len(in) && in[i] == '=' {
		i = skipSpace(in, i+1)
		if i < len(in) && (in[i] == '"' || in[i] == '\'') {
			a.value = span{i + 1, find(in, i+1, in[i])}
			i = a.value.end + 1
		} else {
			a.value = span{i, until(in, i, spaces|1<<'>')}
			i = a.value.end
		}
	}
	s.attrs = append(s.attrs, a)
	return i
}

// RawAttr returns the value of the tag's first attribute of that name, as it is written.
// The name must be in lower case.
func (s *Scanner) RawAttr(name string) (value []byte, found bool) {
	if !s.MayHave(nameBit(len(name), name[len(name)-1])) {
		return nil, false
	}
	for _, a := range s.attrs {
		if a.name.end-a.name.start != len(name) {
			continue
		}
		if written := s.at(a.name); string(written) == name || EqualLower(written, name) {
			return s.at(a.value), true
		}
	}
	return nil, false
}

// Attr is [Scanner.RawAttr] with the value decoded.
func (s *Scanner) Attr(name string) (value []byte, found bool) {
	value, found = s.RawAttr(name)
	if len(value) == 0 {
		return nil, found
	}
	if value, ok := decodeSimple(value); ok {
		return value, true
	}
	z := html.NewTokenizer(bytes.NewReader(s.Tag()))
	z.Next()
	for _, more := z.TagName(); more; {
		var key []byte
		key, value, more = z.TagAttr()
		if string(key) == name {
			return value, true
		}
	}
	return nil, false
}

// decodeSimple decodes a value whose ampersands are those of a query or stand alone. "&name="
// is never an entity there, and one that ends in a semicolon is the same as in text, if it is known.
func decodeSimple(value []byte) (decoded []byte, ok bool) {
	copied := 0
	for i := coded.Index(value); i < len(value); i += 1 + coded.Index(value[i+1:]) {
		end := i + entityLength(value[i:])
		entity := value[i:end]
		c, isCommon := commonEntity(entity)
		isParameter := end < len(value) && value[end] == '=' && !bytes.ContainsAny(entity, "#;")
		switch {
		case value[i] != '&':
			return nil, false
		case isCommon:
			if decoded == nil {
				decoded = make([]byte, 0, len(value))
			}
			decoded = append(append(decoded, value[copied:i]...), c...)
			copied = end
		case !isParameter:
			return nil, false
		}
	}
	if copied == 0 {
		return value, true
	}
	return append(decoded, value[copied:]...), true
}
