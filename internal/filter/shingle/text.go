package shingle

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Text is the words of one page. It keeps its memory from one page to the next.
type Text struct {
	// Hash depends on the words and their order, and not on case, spacing or punctuation.
	Hash uint64

	// words are hashes, each with its flag set if it ends a phrase. Every number, date word
	// and random token is the word "number".
	words   []uint64
	numbers []uint64 // what those were
	wording uint64   // Hash, without the numbers
	phrases []phrase
	content []run  // what the page's markup does not call menus
	linked  []byte // the text of its links
	address *Text  // of its URL
	title   uint64 // its hash

	folded    []byte
	splitter  *splitter
	shinglers [2]shingler // of the content and of the menus
	sampler   *sampler
}

type phrase struct {
	hash       uint64
	end        int32 // in words
	endsClause bool  // at punctuation or the end of a block
	isContent  bool
}

const (
	flag       = 1      // the bit of a word that is no part of its hash
	cutBits    = 7 << 1 // a word that has none of these ends a phrase
	number     = cutBits
	prime      = 0x9e3779b97f4a7c15
	otherPrime = 0xc2b2ae3d27d4eb4f
	maxText    = 2 << 20 // bytes
)

// NewText returns an empty text.
func NewText() *Text {
	s := newSplitter()
	return &Text{splitter: s, sampler: new(sampler), address: &Text{splitter: s}}
}

// Head returns as much of a page's text as is ever cut into words, each of which takes
// many times its own size in memory.
func Head(text []byte) []byte { return text[:min(len(text), maxText)] }

// ReadPage replaces the text with a page's. What lies past its [Head] counts only towards Hash.
func (t *Text) ReadPage(page *parser.Page) {
	text := page.Text
	t.title = xxh3.HashString(page.Title) * bit(page.Title != "")
	t.split(Head(text), page.Content)
	t.gatherLinks(Head(text), page.Anchors)
	t.cutPhrases()
	t.flagContent()
	t.Hash = t.wording
	for _, n := range t.numbers {
		t.Hash = (t.Hash + n) * prime
	}
	if len(text) > maxText {
		t.Hash ^= xxh3.Hash(text[maxText:])
	}
}

// Read replaces the text with one that has no title or markup.
func (t *Text) Read(text []byte) { t.ReadPage(&parser.Page{Text: text}) }

// cutPhrases ends a phrase at each stop and after one word in eight. The cuts go by content,
// so that an edit moves no other. On the way it sets wording by the words, whose flags
// come from the splitter saying that they follow a stop.
func (t *Text) cutPhrases() {
	t.words = append(t.words, flag) // which closes the last clause
	words := t.words
	phrases := slices.Grow(t.phrases[:0], len(words))[:len(words)]
	var whole, hash, count uint64
	for end := 1; end < len(words); end++ {
		word, stop := words[end-1]&^flag, words[end]&flag
		cut, p := stop|bit(word&cutBits == 0), &phrases[count]
		whole, hash = (whole+word)*prime, (hash+word)*prime
		words[end-1] = word | cut
		p.hash = hash
		p.end = int32(end)
		p.endsClause = stop != 0
		p.isContent = false
		count, hash = count+cut, hash&(cut-1)
	}
	t.wording = whole
	t.words = words[:len(words)-1]
	t.phrases = phrases[:count]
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
