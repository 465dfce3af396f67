package ingest

import (
	"encoding/json"
	"strings"
)

// maxDepth bounds the nesting of JSON, and so the stack.
const maxDepth = 64

// cursor walks JSON once, building nothing: its strings are parts of the input. A WAT
// file is mostly short strings, and parsers that copy each would halve an import's speed.
// Every method consumes one value, and skips it if it is not of the type asked for.
type cursor struct {
	in         string
	pos, depth int
	plain      int  // there is no backslash from pos up to here
	broken     bool // the JSON is malformed; the cursor is then at its end
}

func (c *cursor) fail() { c.pos, c.broken = len(c.in), true }

// peek returns the next byte that is not white space, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.in); c.pos++ {
		if b := c.in[c.pos]; b > ' ' {
			return b
		}
	}
	return 0
}

func (c *cursor) take(b byte) bool {
	found := c.peek() == b
	if found {
		c.pos++
	}
	return found
}

// object calls member with each key. It must consume the value.
func (c *cursor) object(member func(key string)) {
	for more := c.enter('{', '}'); more; more = c.next('}') {
		isQuoted := c.peek() == '"'
		if key := c.text(); isQuoted && c.take(':') {
			member(key)
		} else {
			c.fail()
		}
	}
}

// member calls value if an object has the key.
func (c *cursor) member(key string, value func()) {
	c.object(func(found string) {
		if found == key {
			value()
		} else {
			c.skip()
		}
	})
}

// array calls element, which must consume it, for each element.
func (c *cursor) array(element func()) {
	for more := c.enter('[', ']'); more; more = c.next(']') {
		element()
	}
}

// enter reports whether an object or array begins that is not empty.
func (c *cursor) enter(open, end byte) bool {
	if !c.take(open) {
		c.skip()
		return false
	}
	if c.take(end) {
		return false
	}
	c.depth++
	if c.depth > maxDepth {
		c.fail()
	}
	return !c.broken
}

// next reports whether another member or element follows.
func (c *cursor) next(end byte) bool {
	if c.take(',') {
		return true
	}
	c.depth--
	if !c.take(end) {
		c.fail()
	}
	return false
}

func (c *cursor) skip() { c.text() }

// text returns a string, or a number or literal as it was written.
func (c *cursor) text() string {
	switch c.peek() {
	case '"':
		return c.quoted()
	case '{':
		c.object(func(string) { c.skip() })
		return ""
	case '[':
		c.array(c.skip)
		return ""
	}
	rest := c.in[c.pos:]
	word := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789+-.Eaeflnrstu"))]
	c.pos += len(word)
	switch word {
	case "":
		c.fail()
	case "null":
		return ""
	}
	return word
}

func (c *cursor) quoted() string {
	rest := c.in[c.pos+1:]
	if c.plain <= c.pos {
		before, _, _ := strings.Cut(rest, `\`)
		c.plain = c.pos + 1 + len(before)
	}
	if end := strings.IndexByte(rest, '"'); end >= 0 && c.pos+1+end < c.plain {
		c.pos += end + len(`""`)
		return rest[:end]
	}
	end, onlySlashes := 0, true
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
			onlySlashes = onlySlashes && end < len(rest) && rest[end] == '/'
		}
	}
	var text string
	switch {
	case end >= len(rest):
		c.fail()
		return ""
	case onlySlashes: // older files escape every one
		text = strings.ReplaceAll(rest[:end], `\`, "")
	case json.Unmarshal([]byte(c.in[c.pos:][:end+len(`""`)]), &text) != nil:
		c.fail()
		return ""
	}
	c.pos += end + len(`""`)
	return text
}
