package shingle

import (
	"sort"

	"github.com/sidecrawl/sidecrawl/parser"
)

// content is the words of a page that its markup does not call menus.
type content struct {
	words, numbers []uint64
	runs           []run
	linked         []byte // the text of its links
	hasMain        bool
}

// run is some of a text's words, from one up to another.
type run struct{ from, to int }

// split cuts text into words, and gathers those of some parts of it as the content. The parts
// are in order, and each begins and ends at a line break. If there are none, all is content.
func (t *Text) split(text []byte, parts []parser.Span) {
	t.words, t.numbers = t.words[:0], t.numbers[:0]
	c := &t.content
	c.words, c.numbers, c.runs = c.words[:0], c.numbers[:0], c.runs[:0]
	done := 0
	for _, part := range parts {
		from, to := min(part.From, len(text)), min(part.To, len(text))
		t.appendWords(text[done:from])
		words, numbers := len(t.words), len(t.numbers)
		t.appendWords(text[from:to])
		c.add(t, words, numbers)
		done = to
	}
	t.appendWords(text[done:])
	if len(parts) == 0 {
		c.add(t, 0, 0)
	}
}

func (t *Text) appendWords(text []byte) {
	t.folded = append(appendFolded(t.folded[:0], text), t.splitter.blank[:]...)
	t.words, t.numbers = t.splitter.split(t.words, t.numbers, t.folded)
}

// add takes a text's words and numbers from those places on.
func (c *content) add(t *Text, word, number int) {
	c.words = append(c.words, t.words[word:]...)
	c.numbers = append(c.numbers, t.numbers[number:]...)
	c.runs = append(c.runs, run{word, len(t.words)})
}

// flag says of each phrase whether it is content.
func (c *content) flag(phrases []phrase) {
	for _, r := range c.runs {
		i := sort.Search(len(phrases), func(i int) bool { return int(phrases[i].end) > r.from })
		for ; i < len(phrases) && int(phrases[i].end) <= r.to; i++ {
			phrases[i].isContent = true
		}
	}
}

// gatherLinks copies the anchors that lie in some parts of a text.
func (c *content) gatherLinks(text []byte, parts, anchors []parser.Span) {
	c.linked = c.linked[:0]
	for _, a := range anchors {
		for len(parts) > 0 && parts[0].To < a.To {
			parts = parts[1:]
		}
		if len(parts) > 0 && parts[0].From <= a.From && a.To <= len(text) {
			c.linked = append(append(c.linked, text[a.From:a.To]...), ' ')
		}
	}
}

// linkWords are the words of the content's links that have not yet been met in its phrases. The
// last is no word, so that one is always left.
type linkWords []uint64

// linkWords uses the memory of the page's address.
func (t *Text) linkWords() linkWords {
	scratch := t.address
	scratch.words, scratch.numbers = scratch.words[:0], scratch.numbers[:0]
	scratch.appendWords(t.content.linked)
	scratch.words = append(scratch.words, 0)
	return scratch.words
}

// take counts the words of the content's next phrase that are links. A word that
// also stands just before its link is taken early, which changes no sum.
func (l *linkWords) take(phrase []uint64) int32 {
	left, taken := *l, 0
	for _, word := range phrase {
		taken += int(bit(word^left[taken] <= flag) & bit(taken+1 < len(left)))
	}
	*l = left[taken:]
	return int32(taken)
}
