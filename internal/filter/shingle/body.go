package shingle

const (
	leastProse      = 9  // words in one clause
	mostBeforeProse = 25 // words of a page's own
)

// span is a run of a text's phrases, from one up to another.
type span struct{ from, to int }

func (s span) has(phrase int) bool { return s.from <= phrase && phrase < s.to }

// body returns what lies between a page's header and its footer. Phrases must have been told
// from the template.
func (t *Text) body() span {
	from, last := t.edge(0, +1), t.edge(len(t.phrases)-1, -1)
	return span{min(from, last+1), last + 1}
}

// edge walks in from one end of the text, clause by clause, to where its body begins. That is at
// the first prose of its own: before it come the template and a few short lines, such as the way
// to the page and the titles of its neighbours. If there is no prose so near, the page
// is a list, and begins with its first own line.
func (t *Text) edge(start, step int) int {
	clause, firstOwn := start, -1
	var words, own, passed int32
	for i := start; 0 <= i && i < len(t.phrases) && passed <= mostBeforeProse; i += step {
		length := t.phrases[i].end - t.startOf(i)
		words += length
		own += length * int32(bit(!t.phrases[i].isTemplate))
		before := i + min(step, 0)
		endsClause := before < 0 || t.phrases[before].endsClause
		if !endsClause && words < leastProse {
			continue
		}
		if own > 0 && words >= leastProse {
			return clause
		}
		if own > 0 && firstOwn < 0 {
			firstOwn = clause
		}
		passed += own
		clause, words, own = i+step, 0, 0
	}
	if firstOwn < 0 {
		return clause
	}
	return firstOwn
}

// startOf returns the index of a phrase's first word.
func (t *Text) startOf(phrase int) int32 {
	if phrase == 0 {
		return 0
	}
	return t.phrases[phrase-1].end
}

// wordsOf returns the words of a span, and the text's numbers from its start on.
func (t *Text) wordsOf(s span) (words, numbers []uint64) {
	from := t.startOf(s.from)
	var before uint64
	for _, word := range t.words[:from] {
		before += bit(word&^flag == number)
	}
	return t.words[from:t.startOf(s.to)], t.numbers[before:]
}
