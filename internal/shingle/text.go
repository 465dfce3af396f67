// Package shingle fingerprints a page's visible text, to tell whether it changed,
// whether it says anything that its site has not said, and which page it nearly repeats.
//
// Text is cut into words, and words into phrases of about eight. A [Memory] counts the
// pages of each site that held each phrase. Phrases it has never seen are the page's
// yield; those it has seen often are the site's template; and the three-word shingles
// of everything but the template make the page's [Sketch].
package shingle

import (
	"unicode"
	"unicode/utf8"
)

// Text is the words of one page. It keeps its memory from one page to the next.
type Text struct {
	// Hash depends on the words and their order, and not on case, spacing or punctuation.
	Hash uint64

	words   []uint64 // hashes; every number, date word and random token is the word "number"
	numbers []uint64 // what those were
	phrases []phrase
	open    uint64 // the hash of the phrase being read
	class   [256]byte
	dates   [64]uint64
	address *Text // of the page's URL
}

type phrase struct {
	hash       uint64
	end        int  // in words
	endsClause bool // at punctuation or the end of a block
	isTemplate bool
}

const (
	number = 1

	// The classes of bytes. A letter's or digit's class is itself in lower case.
	space    = 0
	stop     = 1
	nonASCII = 2

	prime = 0x9e3779b97f4a7c15
	// longestWord is the length from which a word with a digit in it is taken for a random token.
	longestWord = 16
)

// NewText returns an empty text.
func NewText() *Text {
	t := newText()
	t.address = newText()
	t.Read([]byte("january february march april may june july august september october november december " +
		"monday tuesday wednesday thursday friday saturday sunday jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun"))
	for _, word := range t.words {
		i := word >> 58
		for t.dates[i] != 0 {
			i = (i + 1) % 64
		}
		t.dates[i] = word
	}
	return t
}

func newText() *Text {
	t := new(Text)
	for c := range t.class {
		switch {
		case c >= utf8.RuneSelf:
			t.class[c] = nonASCII
		case unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)):
			t.class[c] = byte(unicode.ToLower(rune(c)))
		}
	}
	for _, c := range "\n.,;!?|" {
		t.class[c] = stop
	}
	return t
}

// Read replaces the text.
func (t *Text) Read(text []byte) {
	t.Hash, t.words, t.numbers, t.phrases, t.open = 0, t.words[:0], t.numbers[:0], t.phrases[:0], 0
	for i := 0; i < len(text); {
		switch t.class[text[i]] {
		case space:
			i++
		case stop:
			t.endClause()
			i++
		default:
			i = t.readWord(text, i)
		}
	}
	t.endClause()
}

// readWord reads the word, or the one non-ASCII separator, at start and returns its end.
func (t *Text) readWord(text []byte, start int) (i int) {
	var hash uint64
	anyLetter, allLetters := byte(0), byte(0xff) // in bit 0x40, which letters have and digits lack
	for i = start; i < len(text); {
		c := t.class[text[i]]
		if c > nonASCII {
			hash, anyLetter, allLetters = (hash+uint64(c))*prime, anyLetter|c, allLetters&c
			i++
			continue
		}
		if c != nonASCII {
			break
		}
		r, size := utf8.DecodeRune(text[i:])
		inWord := unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsDigit(r)
		standsAlone := !inWord || IsUnspaced(r)
		if standsAlone && i > start {
			break
		}
		if i += size; !inWord {
			if unicode.Is(unicode.Terminal_Punctuation, r) || r == '·' || r == '•' {
				t.endClause()
			}
			return i
		}
		if hash, anyLetter = (hash+uint64(unicode.ToLower(r)))*prime, 0xff; standsAlone {
			break
		}
	}
	hash = mix(hash)
	t.Hash = (t.Hash+hash)*prime + 1
	if anyLetter&0x40 == 0 || allLetters&0x40 == 0 && i-start >= longestWord || t.isDate(hash) {
		t.numbers, hash = append(t.numbers, hash), number
	}
	t.words, t.open = append(t.words, hash), (t.open+hash)*prime
	if hash&7 == 0 { // cut by content, so that an edit moves no other cut
		t.endPhrase()
	}
	return i
}

func (t *Text) isDate(word uint64) bool {
	for i := word >> 58; t.dates[i] != 0; i = (i + 1) % 64 {
		if t.dates[i] == word {
			return true
		}
	}
	return false
}

func (t *Text) endPhrase() {
	if t.open != 0 {
		t.phrases, t.open = append(t.phrases, phrase{hash: t.open, end: len(t.words)}), 0
	}
}

func (t *Text) endClause() {
	if t.endPhrase(); len(t.phrases) > 0 {
		t.phrases[len(t.phrases)-1].endsClause = true
	}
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
