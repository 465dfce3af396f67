package htmlscan

import (
	"bytes"
)

// Scanner reads a document one tag at a time. It hands the tokenizer the one hard case, an
// attribute value with an uncommon entity. What it returns is part of the document or a copy,
// except that a tag's name is valid only until the next.
type Scanner struct {
	in  []byte
	pos int

	// The last token: the text before a tag, and the tag.
	text, tag span
	name      span
	isEnd     bool
	isUpper   bool // the name has to be lowered
	attrs     []attribute
	attrNames Names

	lowered []byte
	marks   []mark
}

// span is a part of the input.
type span struct{ start, end int }

// New returns a scanner of in.
func New(in []byte) *Scanner { return &Scanner{in: in} }

// Reset starts on another document.
func (s *Scanner) Reset(in []byte) {
	*s = Scanner{in: in, attrs: s.attrs[:0], lowered: s.lowered, marks: s.marks[:0]}
}

func (s *Scanner) at(part span) []byte { return s.in[part.start:part.end] }

// Text returns the text before the tag, as it is written.
func (s *Scanner) Text() []byte { return s.at(s.text) }

// Tag returns the whole of the tag, as it is written.
func (s *Scanner) Tag() []byte { return s.at(s.tag) }

// Name returns the tag's name in lower case. That of a comment is empty.
func (s *Scanner) Name() []byte {
	if s.isUpper {
		return s.lowered
	}
	return s.at(s.name)
}

// IsEnd reports whether the tag is an end tag.
func (s *Scanner) IsEnd() bool { return s.isEnd }

// IsSelfClosed reports whether the tag ends in "/>", which empties it in XHTML and SVG.
func (s *Scanner) IsSelfClosed() bool {
	const beforeSlash delimiters = 1<<'"' | 1<<'\'' | 1<<' '
	tag := s.Tag()
	return tag[len(tag)-2] == '/' && (len(s.attrs) == 0 || beforeSlash.has(tag[len(tag)-3]))
}

// Next advances to the next tag or comment. At the end of the input it reports
// false, and Text returns what remained.
func (s *Scanner) Next() bool {
	in := s.in
	s.text.start = s.pos
	s.name = span{}
	s.isUpper = false
	for at := s.pos; ; at++ {
		if at < len(in) && in[at] != '<' {
			at = find(in, at, '<')
		}
		if at+1 >= len(in) {
			break
		}
		s.text.end = at
		switch c := in[at+1]; {
		case isLetter(c):
			s.isEnd = false
			return s.readTag(at, at+1)
		case c == '/' && at+2 < len(in) && isLetter(in[at+2]):
			s.isEnd = true
			return s.readTag(at, at+2)
		case c == '!' || c == '?' || c == '/' && at+2 < len(in):
			s.pos = at + commentLength(in[at:])
			return true
		}
	}
	s.text.end = len(in)
	s.pos = len(in)
	return false
}

// readTag reads the tag that opens at start and whose name begins at i.
func (s *Scanner) readTag(start, i int) bool {
	in := s.in
	s.name.start = i
	for i < len(in) && isLower(in[i]) {
		i++
	}
	s.name.end = until(in, i, nameEnds)
	if s.name.end > i {
		s.lowered = appendLower(s.lowered[:0], s.at(s.name))
		s.isUpper = true
	}
	s.attrs = s.attrs[:0]
	s.attrNames = 0
	for i = s.name.end; i < len(in); {
		switch c := in[i]; {
		case c == '>':
			s.pos = i + 1
			s.tag = span{start, s.pos}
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

// RawText consumes and returns the content of the script, style or other element
// that was just opened and in which markup is not markup.
func (s *Scanner) RawText() []byte {
	start := s.pos
	s.pos += s.rawLength()
	return s.in[start:s.pos]
}

// rawLength finds the end tag. In a script, one does not count if it closes a start tag
// inside a comment, as in <!-- document.write("<script></script>") -->.
func (s *Scanner) rawLength() int {
	name := view(s.Name())
	rest := s.in[s.pos:]
	inComment, inScript := false, false
	last := 0
	for i := find(rest, 0, '<'); i+1 < len(rest); i = find(rest, i+1, '<') {
		if inComment && bytes.Contains(rest[last:i], []byte("-->")) {
			inComment, inScript = false, false
		}
		last = i
		switch after := rest[i+1:]; {
		case after[0] == '/' && startsWithName(after[1:], name):
			if !inScript {
				return i
			}
			inScript = false
		case inComment && !inScript && after[0] != '/' && !isLetter(after[0]): // as the tokenizer has it
			inComment = false
		case after[0] == '!' && name == "script" && bytes.HasPrefix(after, []byte("!--")):
			inComment = true
		case inComment && startsWithName(after, name):
			inScript = true
		}
	}
	return len(rest)
}

func startsWithName(in []byte, name string) bool {
	return len(in) > len(name) && nameEnds.has(in[len(name)]) && EqualLower(in[:len(name)], name)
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
