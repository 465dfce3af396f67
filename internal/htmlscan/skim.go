package htmlscan

import (
	"encoding/binary"
	"slices"
)

const (
	longestName = 7 // of an element that is skimmed: with its length, it fills a word
	slotBits    = 9
	slotFactor  = 0x1a4d57488fb5262d // any odd number will do; under this one the common names do not collide

	// A skimmer starts no step within margin of the end of the input, or of its room for
	// text, so it can move whole vectors.
	margin = 40

	shortestContainer = len("<ul>")
)

// Skimmer knows the tags that a reader of text and links has no use for. It is safe for
// concurrent use. The zero value knows none.
//
// It does not split a tag into attributes. It takes the first ">" for the end, and leaves the
// tag to the scanner at any sign that this is wrong or that an attribute matters.
type Skimmer struct {
	// elements is a hash table. Where two names collide, one is left out, and is only slower to read.
	elements [1 << slotBits]element
	// Each notable attribute has a bit, which is set under the low nibbles of its last two
	// letters. Those are the same in upper case.
	last, lastButOne [16]uint8
}

type element struct {
	key    uint64
	breaks uint32 // the line breaks that its tags add to the text
	kind   Container
}

// NewSkimmer returns a skimmer of the tags of those elements, of which blocks break the line.
// It passes over no tag that has a parenthesis, as CSS needs to refer to anything, or one of
// the notable attributes with a value.
func NewSkimmer(inline, blocks, notable []string) *Skimmer {
	k := new(Skimmer)
	for breaks, names := range [][]string{inline, blocks} {
		for _, name := range names {
			if len(name) <= longestName {
				key := keyOf(append([]byte(name), make([]byte, 8)...), len(name))
				k.elements[slotOf(key)] = element{key, uint32(breaks), containerOf(name)}
			}
		}
	}
	for i, name := range notable {
		k.last[name[len(name)-1]%16] |= 1 << (i % 8)
		k.lastButOne[name[len(name)-2]%16] |= 1 << (i % 8)
	}
	return k
}

// keyOf packs the name that in starts with, and its length.
func keyOf(in []byte, length int) uint64 {
	return binary.LittleEndian.Uint64(in)<<(uint(-8*length)%64) | uint64(length)
}

func slotOf(key uint64) uint64 { return key * slotFactor >> (64 - slotBits) }

// Skim appends decoded text to text, until the next tag that k does not know or soon before.
func (s *Scanner) Skim(k *Skimmer, text []byte) []byte {
	for {
		text = slices.Grow(text, 1024)
		room := text[len(text):cap(text)]
		s.marks = slices.Grow(s.marks, 1024)
		marks := s.marks[len(s.marks):cap(s.marks)]
		to := min(len(s.in), s.pos+min(len(room), shortestContainer*len(marks))) - margin
		stop, written, marked := k.skim(s.in, s.pos, to, room, marks)
		for i := range marks[:marked] {
			marks[i].text += uint32(len(text))
		}
		s.pos = stop
		s.marks = s.marks[:min(len(s.marks)+marked, maxMarks)]
		text = text[:len(text)+written]
		if stop == len(s.in) || s.in[stop] != '&' {
			return text
		}
		var length int
		text, length = appendEntity(text, s.in[stop:])
		s.pos += length
	}
}

// portableSkim copies text to out until it meets an ampersand or a tag that it does not know,
// or passes to. The vector code may pass that by a little more. It marks the containers' tags.
func portableSkim(k *Skimmer, in []byte, i, to int, out []byte, marks []mark) (stop, written, marked int) {
	for i < to && in[i] != '&' {
		if in[i] != '<' {
			out[written] = in[i]
			written++
			i++
			continue
		}
		name := i + 1
		if in[name] == '/' {
			name++
		}
		length := until(in[:name+longestName+1], name, nameEnds) - name
		key := keyOf(in[name:], length)
		e := &k.elements[slotOf(key)]
		if length > longestName || e.key != key {
			break
		}
		end, ok := k.tagEnd(in[:to], name)
		if !ok {
			break
		}
		if e.kind != 0 {
			marks[marked] = mark{tag: uint32(i), text: uint32(written), kind: e.kind}
			marked++
		}
		out[written] = '\n'
		written += int(e.breaks)
		i = end + 1
	}
	return i, written, marked
}

// tagEnd finds the first ">". That can be inside a value only if the last quote before
// it opened one, and a quote that opens a value follows "=" or a space.
func (k *Skimmer) tagEnd(in []byte, i int) (end int, ok bool) {
	mayBeQuoted := false
	for ; i < len(in); i++ {
		switch in[i] {
		case '>':
			return i, !mayBeQuoted
		case '"':
			mayBeQuoted = in[i-1] == '=' || in[i-1] <= ' '
		case '\'', '(':
			return i, false
		case '=':
			if in[i-1] <= ' ' || k.mayBeNotable(in[i-2], in[i-1]) {
				return i, false
			}
		}
	}
	return i, false
}

func (k *Skimmer) mayBeNotable(lastButOne, last byte) bool {
	return lastButOne|last < 0x80 && k.lastButOne[lastButOne%16]&k.last[last%16] != 0
}
