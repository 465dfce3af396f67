package shingle

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"
)

// Text is the words of one page. It keeps its memory from one page to the next.
type Text struct {
	// Hash depends on the words and their order, and not on case, spacing or punctuation.
	Hash uint64

	words   []uint64 // every number, date word and random token is the word "number"
	numbers []uint64 // what those were
	phrases []phrase
	address *Text // of the page's URL

	folded   []byte
	splitter *splitter
	dates    *dateSet
}

type phrase struct {
	hash       uint64
	end        int32 // in words
	endsClause bool  // at punctuation or the end of a block
	isTemplate bool
}

const (
	number     = cutBits | numeric // a word that is no other's hash, and cuts no phrase
	cutBits    = 7 << 2
	endsPhrase = 1 // the lowest bit of a word, which is not part of its hash
	prime      = 0x9e3779b97f4a7c15
	otherPrime = 0xc2b2ae3d27d4eb4f
	maxText    = 2 << 20 // bytes
	dateBits   = 11
	dateWords  = "january february march april may june july august september october november december " +
		"monday tuesday wednesday thursday friday saturday sunday jan feb mar apr jun jul aug sep oct nov dec mon tue wed thu fri sat sun"
)

// dateSet holds the hashes of the date words, no two of which fall in one slot.
type dateSet [1 << dateBits]uint64

func (d *dateSet) slot(word uint64) *uint64 { return &d[word>>(64-dateBits)] }

// NewText returns an empty text.
func NewText() *Text {
	t := &Text{splitter: newSplitter(), dates: new(dateSet)}
	t.address = &Text{splitter: t.splitter, dates: t.dates}
	t.Read([]byte(dateWords))
	for _, word := range t.words {
		*t.dates.slot(word) = word
	}
	return t
}

// Head returns as much of a page's text as is ever cut into words, each of which takes
// many times its own size in memory.
func Head(text []byte) []byte { return text[:min(len(text), maxText)] }

// Read replaces the text. What lies past its [Head] counts only towards Hash.
func (t *Text) Read(text []byte) {
	t.folded = append(appendFolded(t.folded[:0], Head(text)), bytes.Repeat([]byte{' '}, len(window{}))...)
	t.words = t.splitter.appendTokens(t.words[:0], t.folded)
	t.setNumbersAside()
	t.cutPhrases()
	if len(text) > maxText {
		t.Hash ^= xxh3.Hash(text[maxText:])
	}
}

// setNumbersAside takes the hash of the whole text, and then makes all its numbers one word.
func (t *Text) setNumbersAside() {
	t.numbers = t.numbers[:0]
	var hash uint64
	words, dates := t.words, t.dates
	for i, token := range words {
		word := token &^ tokenFlags
		if hash = (hash + word + 1) * prime; token&numeric != 0 || *dates.slot(word) == word {
			t.numbers, words[i] = append(t.numbers, word), number|token&afterStop
		}
	}
	t.Hash = hash
}

// cutPhrases ends a phrase at each stop and after one word in eight. The cuts go by content,
// so that an edit moves no other.
func (t *Text) cutPhrases() {
	words := append(t.words, afterStop) // which closes the last clause
	phrases := slices.Grow(t.phrases[:0], len(words))[:len(words)]
	var hash, count uint64
	for end := 1; end < len(words); end++ {
		word, stop := words[end-1]&^afterStop, words[end]&afterStop
		cut, p := stop|bit(word&cutBits == 0), &phrases[count]
		hash = (hash + word) * prime
		words[end-1], p.hash, p.end, p.endsClause = word|cut, hash, int32(end), stop != 0
		count, hash = count+cut, hash&(cut-1)
	}
	t.words, t.phrases = words[:len(words)-1], phrases[:count]
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func mix(h uint64) uint64 {
	h = (h ^ h>>32) * prime
	return h ^ h>>29
}
