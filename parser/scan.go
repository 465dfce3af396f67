package parser

import (
	"bytes"
	"math/bits"

	"golang.org/x/net/html"
)

// scanner splits HTML into text and tags exactly as [html.Tokenizer] does, but
// without allocating. It knows only the simple states of the tokenizer, and hands
// it the hard cases: attribute values that need decoding, and scripts that hold a
// comment. A fuzz test holds the two to the same tokens.
type scanner struct {
	in  []byte
	pos int

	// The last token: the text before a tag, and the tag.
	text    []byte
	name    []byte // in lower case
	closing bool
	attrs   []attribute
	source  []byte // of the tag

	lowered []byte
}

type attribute struct {
	name, value []byte // as written
}

// next advances to the next tag or comment. At the end of the input it reports
// false, and text holds what remained. A comment has no name.
func (s *scanner) next() bool {
	in, start := s.in, s.pos
	for at := start; ; at++ {
		at = find(in, at, '<')
		if at+1 >= len(in) {
			break
		}
		s.text, s.name = in[start:at], nil
		switch c := in[at+1]; {
		case isLetter(c):
			s.closing = false
			return s.readTag(at, at+1)
		case c == '/' && at+2 < len(in) && isLetter(in[at+2]):
			s.closing = true
			return s.readTag(at, at+2)
		case c == '!' || c == '?' || c == '/' && at+2 < len(in):
			s.pos = at + commentLength(in[at:])
			return true
		}
	}
	s.text, s.pos = in[start:], len(in)
	return false
}

// find returns the index of the first c at or after i, or len(in). Most runs of text
// and most attribute values end within a word or two, sooner than a call pays off.
func find(in []byte, i int, c byte) int {
	for end := min(i+24, len(in)-7); i < end; i += 8 {
		if found := matches(wordAt(in, i), c); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	if n := bytes.IndexByte(in[i:], c); n >= 0 {
		return i + n
	}
	return len(in)
}

// until returns the index of the first byte of set at or after i, or len(in).
func until(in []byte, i int, set byteSet) int {
	for i < len(in) && !set.has(in[i]) {
		i++
	}
	return i
}

// readTag reads the tag that opens at start and whose name begins at i.
func (s *scanner) readTag(start, i int) bool {
	in, from := s.in, i
	for i < len(in) && isLower(in[i]) {
		i++
	}
	s.name, s.attrs = in[from:i], s.attrs[:0]
	if end := until(in, i, spaces|1<<'>'|1<<'/'); end > i {
		s.name, i = s.lower(in[from:end]), end
	}
	for i < len(in) {
		switch c := in[i]; {
		case c == '>':
			s.pos, s.source = i+1, in[start:i+1]
			return true
		case (spaces | 1<<'/').has(c):
			i++
		default:
			i = s.readAttribute(i)
		}
	}
	s.pos = len(in)
	return false
}

// readAttribute reads the attribute that begins at from and returns where it ends.
func (s *scanner) readAttribute(from int) int {
	in := s.in
	i := from + 1
	if i+8 <= len(in) {
		_, length := leadingLetters(wordAt(in, i))
		i += int(length)
	}
	i = until(in, i, spaces|1<<'='|1<<'>'|1<<'/')
	name, value := in[from:i], []byte(nil)
	i = skipSpace(in, i)
	if i < len(in) && in[i] == '=' {
		from = skipSpace(in, i+1)
		if from < len(in) && (in[from] == '"' || in[from] == '\'') {
			i = find(in, from+1, in[from])
			value, i = in[from+1:i], i+1
		} else {
			i = until(in, from, spaces|1<<'>')
			value = in[from:i]
		}
	}
	s.attrs = append(s.attrs, attribute{name, value})
	return i
}

func (s *scanner) lower(name []byte) []byte {
	s.lowered = s.lowered[:0]
	for _, c := range name {
		if isLetter(c) {
			c |= 0x20
		}
		s.lowered = append(s.lowered, c)
	}
	return s.lowered
}

// attr returns the decoded value of the tag's first attribute of that name,
// which must be in lower case.
func (s *scanner) attr(name string) (value []byte, found bool) {
	for _, a := range s.attrs {
		if !equalLower(a.name, name) {
			continue
		}
		if value, ok := decodeSimple(a.value); ok {
			return value, true
		}
		z := html.NewTokenizer(bytes.NewReader(s.source))
		z.Next()
		for _, more := z.TagName(); more; {
			var key []byte
			key, value, more = z.TagAttr()
			if string(key) == name {
				return value, true
			}
		}
	}
	return nil, false
}

// decodeSimple decodes an attribute value whose ampersands are those of a query:
// "&amp;", or "&name=", which is never an entity there.
func decodeSimple(value []byte) (decoded []byte, ok bool) {
	const special byteSet = 1<<'&' | 1<<'\r' | 1<<0
	clean := 0
	isSpecial := func(word uint64) bool { return matches(word, '&')|matches(word, '\r')|matches(word, 0) != 0 }
	for clean+8 <= len(value) && !isSpecial(wordAt(value, clean)) {
		clean += 8
	}
	if len(value) >= 8 && clean+8 > len(value) && !isSpecial(wordAt(value, len(value)-8)) {
		return value, true
	}
	escaped := false
	for i := until(value, clean, special); i < len(value); i = until(value, i+1, special) {
		end := i + 1
		for end < len(value) && isAlphanumeric(value[end]) {
			end++
		}
		switch name := value[i+1 : end]; {
		case value[i] != '&' || end == len(value):
			return nil, false
		case value[end] == ';' && string(name) == "amp":
			escaped = true
		case value[end] != '=':
			return nil, false
		}
	}
	if escaped {
		value = bytes.ReplaceAll(value, []byte("&amp;"), []byte("&"))
	}
	return value, true
}

// rawText consumes and returns the content of the script, style or other element
// that was just opened and in which markup is not markup.
func (s *scanner) rawText() []byte {
	rest, end := s.in[s.pos:], 0
	for name := string(s.name); ; end += len("</") {
		n := bytes.Index(rest[end:], []byte("</"))
		if n < 0 {
			end = len(rest)
			break
		}
		end += n
		after := end + len("</") + len(name)
		if after < len(rest) && equalLower(rest[end+len("</"):after], name) && (rest[after] == '>' || rest[after] == '/' || isSpace(rest[after])) {
			break
		}
	}
	if string(s.name) == "script" && bytes.Contains(rest[:end], []byte("<!--")) {
		z := html.NewTokenizer(bytes.NewReader(s.in[s.pos-len(s.source):]))
		z.Next() // the start tag, without which no end tag would count
		z.Next()
		end = len(z.Raw())
	}
	s.pos += end
	return rest[:end]
}

// commentLength measures the comment, doctype or processing instruction that in
// starts with.
func commentLength(in []byte) int {
	isComment := bytes.HasPrefix(in, []byte("<!--"))
	for end := 2; ; end++ {
		n := bytes.IndexByte(in[end:], '>')
		if n < 0 {
			return len(in)
		}
		end += n
		if !isComment || bytes.HasSuffix(in[:end], []byte("--")) || bytes.HasSuffix(in[len("<!--"):end], []byte("--!")) {
			return end + 1
		}
	}
}

func skipSpace(in []byte, i int) int {
	for i < len(in) && isSpace(in[i]) {
		i++
	}
	return i
}

// equalLower reports whether b, with ASCII letters in lower case, equals lower.
func equalLower(b []byte, lower string) bool {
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
