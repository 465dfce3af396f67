package shingle

import (
	"sort"

	"github.com/sidecrawl/sidecrawl/parser"
)

// run is some of a text's words, from one up to another.
type run struct{ from, to int }

// split cuts text into words, and notes those of some parts of it as the content. The parts
// are in order, and each begins and ends at a line break. If there are none, all is content.
func (t *Text) split(text []byte, parts []parser.Span) {
	t.words, t.numbers, t.content = t.words[:0], t.numbers[:0], t.content[:0]
	done := 0
	for _, part := range parts {
		from, to := min(part.From, len(text)), min(part.To, len(text))
		t.appendWords(text[done:from])
		first := len(t.words)
		t.appendWords(text[from:to])
		t.content = append(t.content, run{first, len(t.words)})
		done = to
	}
	t.appendWords(text[done:])
	if len(parts) == 0 {
		t.content = append(t.content, run{0, len(t.words)})
	}
}

func (t *Text) appendWords(text []byte) {
	t.folded = append(appendFolded(t.folded[:0], text), t.splitter.blank[:]...)
	t.words, t.numbers = t.splitter.split(t.words, t.numbers, t.folded)
}

// flagContent says of each phrase whether it is content.
func (t *Text) flagContent() {
	phrases := t.phrases
	for _, r := range t.content {
		i := sort.Search(len(phrases), func(i int) bool { return int(phrases[i].end) > r.from })
		for ; i < len(phrases) && int(phrases[i].end) <= r.to; i++ {
			phrases[i].isContent = true
		}
	}
}

// gatherLinks copies the text of a page's links, each on a line as it is in the page.
func (t *Text) gatherLinks(text []byte, anchors []parser.Span) {
	t.linked = t.linked[:0]
	for _, a := range anchors {
		if a.To <= len(text) {
			t.linked = append(append(t.linked, text[a.From:a.To]...), '\n')
		}
	}
}

// linkPhrases are the phrases of a page's links that have not yet been met in its text.
type linkPhrases []phrase

// linkPhrases uses the memory of the page's address.
func (t *Text) linkPhrases() linkPhrases {
	t.address.Read(t.linked)
	return t.address.phrases
}

// take reports whether the text's next phrase is in a link. One that also stands
// just before its link is taken early.
func (l *linkPhrases) take(p *phrase) bool {
	isLink := len(*l) > 0 && (*l)[0].hash == p.hash
	*l = (*l)[bit(isLink):]
	return isLink
}
