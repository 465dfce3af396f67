package shingle

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// Text is the words of one page. It keeps its memory from one page to the next.
//
// Every byte of every page passes through here, and no processor can foresee where a word
// or a phrase will end. So those ends are found by arithmetic, and not by branches.
type Text struct {
	// Hash depends on the words and their order, and not on case, spacing or punctuation.
	Hash uint64

	words   []uint64 // hashes; every number, date word and random token is the word "number"
	numbers []uint64 // what those were
	phrases []phrase
	open    uint64 // the hash of the phrase being read
	dates   *[1 << dateBits]uint64
	address *Text // of the page's URL

	folded []byte
	inWord [256]uint8
	steps  [256]place
	edges  [2 * pieceSize]place
}

type phrase struct {
	hash       uint64
	end        int  // in words
	endsClause bool // at punctuation or the end of a block
	isTemplate bool
}

// place is an offset in its low half and, in its high half, how many stops come before it.
type place uint64

func (p place) offset() int   { return int(uint32(p)) }
func (p place) stops() uint32 { return uint32(p >> 32) }

const (
	number = 1
	prime  = 0x9e3779b97f4a7c15
	// longestWord is the length from which a word with a digit in it is taken for a random token.
	longestWord = 16
	maxText     = 2 << 20 // bytes
	dateBits    = 10
	pieceSize   = 512                // bytes of text whose words are found at a time
	eachByte    = 0x0101010101010101 // of eight
)

// NewText returns an empty text.
func NewText() *Text {
	dates := new([1 << dateBits]uint64)
	t := newText(dates)
	t.address = newText(dates)
	t.Read([]byte("january february march april may june july august september october november december " +
		"monday tuesday wednesday thursday friday saturday sunday jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun"))
	for _, word := range t.words {
		*t.dateSlot(word) = word
	}
	return t
}

func newText(dates *[1 << dateBits]uint64) *Text {
	t := &Text{dates: dates}
	for c := range rune(len(t.steps)) {
		if t.steps[c] = 1; c >= utf8.RuneSelf || unicode.IsLetter(c) || unicode.IsDigit(c) {
			t.inWord[c] = 1
		}
	}
	for _, c := range "\n.,;!?|" {
		t.steps[c] += 1 << 32
	}
	return t
}

// Head returns as much of a page's text as is ever cut into words, each of which takes
// many times its own size in memory.
func Head(text []byte) []byte { return text[:min(len(text), maxText)] }

// Read replaces the text. What lies past its [Head] counts only towards Hash.
func (t *Text) Read(text []byte) {
	t.Hash, t.words, t.numbers, t.phrases, t.open = 0, t.words[:0], t.numbers[:0], t.phrases[:0], 0
	const ending = ".       " // closes the last clause, and lets any word be read eight bytes at a time
	t.folded = append(appendFolded(t.folded[:0], Head(text)), ending...)
	for rest := t.folded; len(rest) > 0; {
		size := min(len(rest), pieceSize)
		for t.inWord[rest[size-1]] != 0 {
			size++
		}
		t.readWords(rest, t.findEdges(rest[:size]))
		rest = rest[size:]
	}
	if len(text) > maxText {
		t.Hash ^= xxh3.Hash(text[maxText:])
	}
}

// appendFolded rewrites what is not ASCII, so that all such bytes are in words: letters go
// to lower case, and the rest become a space or a stop.
func appendFolded(out, text []byte) []byte {
	for {
		i := 0
		for i+8 <= len(text) && binary.LittleEndian.Uint64(text[i:])&(eachByte*utf8.RuneSelf) == 0 {
			i += 8
		}
		for i < len(text) && text[i] < utf8.RuneSelf {
			i++
		}
		if out = append(out, text[:i]...); i == len(text) {
			return out
		}
		r, size := utf8.DecodeRune(text[i:])
		switch inWord := unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r); {
		case inWord && IsUnspaced(r):
			out = append(utf8.AppendRune(append(out, ' '), r), ' ')
		case inWord:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		case unicode.Is(unicode.Terminal_Punctuation, r) || r == '·' || r == '•':
			out = append(out, '.')
		default:
			out = append(out, ' ')
		}
		text = text[i+size:]
	}
}

// findEdges returns the start and end of each word of a piece, and then the piece's end.
// The piece must end between words.
//
//go:noinline
func (t *Text) findEdges(piece []byte) []place {
	var at place
	var count, wasInWord uint
	for _, c := range piece {
		inWord := uint(t.inWord[c])
		t.edges[count%uint(len(t.edges))] = at // the next overwrites it, unless it is an edge
		at, count, wasInWord = at+t.steps[c], count+(inWord^wasInWord), inWord
	}
	return append(t.edges[:count], at)
}

func (t *Text) readWords(text []byte, edges []place) {
	if edges[0].stops() > 0 {
		t.endClause()
	}
	phrases, count := slices.Grow(t.phrases, len(edges)), len(t.phrases)
	for phrases = phrases[:cap(phrases)]; len(edges) > 2; edges = edges[2:] {
		word := t.readWord(text, edges[0].offset(), edges[1].offset())
		t.words, t.open = append(t.words, word), (t.open+word)*prime
		endsClause := edges[2].stops() != edges[1].stops()
		phrases[count] = phrase{hash: t.open, end: len(t.words), endsClause: endsClause}
		cut := bit(endsClause) | bit(word&7 == 0) // by content, so that an edit moves no other cut
		count, t.open = count+int(cut), t.open&(cut-1)
	}
	t.phrases = phrases[:count]
}

// readWord returns the hash under which a word takes part in phrases.
func (t *Text) readWord(text []byte, start, end int) uint64 {
	var hash, union uint64
	for i := start; i < end; i += 8 {
		eight := binary.LittleEndian.Uint64(text[i : i+8])
		eight |= ^eight >> 2 & (eachByte * 0x20) // ASCII letters to lower case
		eight <<= 8 * uint(max(i+8-end, 0)) % 64
		hash, union = mix(hash+eight), union|eight
	}
	t.Hash = (t.Hash+hash)*prime + 1
	isNumber := union&(eachByte*0xc0) == 0 // only digits are below 0x40
	if isNumber || end-start >= longestWord && bytes.ContainsAny(text[start:end], "0123456789") || *t.dateSlot(hash) == hash {
		t.numbers = append(t.numbers, hash)
		return number
	}
	return hash
}

// dateSlot returns the slot that holds a date word, or the empty one where it belongs.
func (t *Text) dateSlot(word uint64) *uint64 {
	for i := word >> (64 - dateBits); ; i++ {
		if slot := &t.dates[i%(1<<dateBits)]; *slot == 0 || *slot == word {
			return slot
		}
	}
}

func (t *Text) endClause() {
	if t.open != 0 {
		t.phrases, t.open = append(t.phrases, phrase{hash: t.open, end: len(t.words)}), 0
	}
	if len(t.phrases) > 0 {
		t.phrases[len(t.phrases)-1].endsClause = true
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// IsUnspaced reports whether r is of a script that puts no spaces between words. Each
// such character is taken for a word.
func IsUnspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

func mix(h uint64) uint64 {
	h = (h ^ h>>32) * prime
	return h ^ h>>29
}
