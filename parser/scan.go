package parser

import (
	"bytes"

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
		if at >= len(in) || in[at] != '<' {
			n := bytes.IndexByte(in[min(at, len(in)):], '<')
			if n < 0 {
				break
			}
			at += n
		}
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

// readTag reads the tag that opens at start and whose name begins at i.
func (s *scanner) readTag(start, i int) bool {
	in, from := s.in, i
	for i < len(in) && in[i] != '>' && in[i] != '/' && !isSpace(in[i]) {
		i++
	}
	s.name, s.attrs = s.lower(in[from:i]), s.attrs[:0]
	for i < len(in) {
		switch c := in[i]; {
		case c == '>':
			s.pos, s.source = i+1, in[start:i+1]
			return true
		case c == '/' || isSpace(c):
			i++
		default:
			i = s.readAttribute(i)
		}
	}
	s.pos = len(in)
	return false
}

// readAttribute reads the attribute that begins at i and returns where it ends.
func (s *scanner) readAttribute(i int) int {
	in, from := s.in, i
	for i++; i < len(in) && in[i] != '=' && in[i] != '>' && in[i] != '/' && !isSpace(in[i]); {
		i++
	}
	attr := attribute{name: in[from:i]}
	if i = skipSpace(in, i); i < len(in) && in[i] == '=' {
		if i = skipSpace(in, i+1); i < len(in) && (in[i] == '"' || in[i] == '\'') {
			n := bytes.IndexByte(in[i+1:], in[i])
			if n < 0 {
				return len(in)
			}
			attr.value, i = in[i+1:i+1+n], i+n+2
		} else {
			for from = i; i < len(in) && in[i] != '>' && !isSpace(in[i]); {
				i++
			}
			attr.value = in[from:i]
		}
	}
	s.attrs = append(s.attrs, attr)
	return i
}

func (s *scanner) lower(name []byte) []byte {
	for _, c := range name {
		if 'A' <= c && c <= 'Z' {
			s.lowered = s.lowered[:0]
			for _, c := range name {
				if isLetter(c) {
					c |= 0x20
				}
				s.lowered = append(s.lowered, c)
			}
			return s.lowered
		}
	}
	return name
}

// attr returns the decoded value of the tag's first attribute of that name,
// which must be in lower case.
func (s *scanner) attr(name string) (value []byte, found bool) {
	for _, a := range s.attrs {
		if !equalLower(a.name, name) {
			continue
		}
		if bytes.IndexByte(a.value, '&') < 0 && bytes.IndexByte(a.value, '\r') < 0 && bytes.IndexByte(a.value, 0) < 0 {
			return a.value, true
		}
		z := html.NewTokenizer(bytes.NewReader(s.source))
		z.Next()
		for _, more := z.TagName(); more; {
			var key []byte
			if key, value, more = z.TagAttr(); string(key) == name {
				return value, true
			}
		}
	}
	return nil, false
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
		z := html.NewTokenizerFragment(bytes.NewReader(rest), "script")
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
