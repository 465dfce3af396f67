// Package focus steers a crawl towards a topic. A [Topic] scores pages and notes the
// cues on their links; a [Model] learns, from the pages that those links led to, what
// each cue is worth; a [Glossary] turns example pages into keywords.
package focus

import (
	"bytes"
	"math"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sidecrawl/sidecrawl/internal/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

// OnTopic is the least relevance, out of 100, of a page on the topic.
const OnTopic = 50

// nearby is how many bytes of text on each side of a link count as its context.
const nearby = 100

// Topic is a set of terms. It does not change, so goroutines can share it.
type Topic struct {
	terms []term
}

type term struct {
	text   []byte
	weight float64
}

// NewTopic returns the topic of the operator's keywords and those drawn from examples,
// which are less sure and count for half.
func NewTopic(keywords, drawn []string) *Topic {
	t := new(Topic)
	for weight, list := range [][]string{drawn, keywords} {
		for _, keyword := range list {
			text := bytes.TrimSpace(fold([]byte(keyword)))
			if len(text) > 4 {
				text = bytes.TrimSuffix(text, []byte("s"))
			}
			if len(text) > 0 {
				t.terms = append(t.terms, term{text, float64(weight+1) / 2})
			}
		}
	}
	return t
}

// Relevance scores a page from 0 to 100. Links' text is left out: a page that only
// points to the topic is not about it.
func (t *Topic) Relevance(page *parser.Page) uint8 {
	text := fold(page.Text)
	hits := t.count(text) + t.count(fold([]byte(page.Title)))
	for i := range page.Links {
		hits -= t.count(fold([]byte(page.Links[i].Text)))
	}
	const shortPage = 2000 // bytes; a longer one needs more hits, though not in proportion
	hits /= math.Sqrt(max(1, float64(len(text))/shortPage))
	return uint8(100 * (1 - math.Exp(-max(hits, 0)/2.5)))
}

// Cues returns, for each of a page's links, where the topic's terms stand around it.
func (t *Topic) Cues(page *parser.Page) []byte {
	cues := make([]byte, len(page.Links))
	for i, link := range page.Links {
		address, err := url.QueryUnescape(string(link.URL))
		if err != nil {
			address = string(link.URL)
		}
		for cue, text := range map[Cue][]byte{inAnchor: []byte(link.Text), inURL: []byte(address), inContext: context(page, i)} {
			if t.count(fold(text)) > 0 {
				cues[i] |= byte(cue)
			}
		}
	}
	return cues
}

// context is the text around a link, short of its neighbours' own.
func context(page *parser.Page, i int) []byte {
	link := page.Links[i]
	from, to := link.Offset-nearby, link.Offset+len(link.Text)+nearby
	if i > 0 {
		from = max(from, page.Links[i-1].Offset+len(page.Links[i-1].Text))
	}
	if i+1 < len(page.Links) {
		to = min(to, page.Links[i+1].Offset)
	}
	to = min(to, len(page.Text))
	return page.Text[min(max(from, 0), to):to]
}

// count weighs the terms in folded text. A term matches at the start of a word, which
// takes in its inflections; one of under four letters must be the whole word.
func (t *Topic) count(text []byte) (hits float64) {
	for _, term := range t.terms {
		first, _ := utf8.DecodeRune(term.text)
		for at := 0; ; at += len(term.text) {
			n := bytes.Index(text[at:], term.text)
			if n < 0 {
				break
			}
			at += n
			end := at + len(term.text)
			starts, ends := at == 0 || text[at-1] == ' ', end == len(text) || text[end] == ' '
			if shingle.IsUnspaced(first) || starts && (ends || len(term.text) >= 4) {
				hits += term.weight
			}
		}
	}
	return hits
}

// fold puts text in lower case, with one space for each run of anything but letters and digits.
func fold(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range string(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			out = utf8.AppendRune(out, unicode.ToLower(r))
		} else if len(out) > 0 && out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	return out
}

// words returns text's words; in an unspaced script, its pairs of characters.
func words(text []byte) (all []string) {
	for word := range strings.FieldsSeq(string(fold(text))) {
		if !strings.ContainsFunc(word, shingle.IsUnspaced) {
			all = append(all, word)
			continue
		}
		for runes := []rune(word); len(runes) > 1; runes = runes[1:] {
			all = append(all, string(runes[:2]))
		}
	}
	return all
}
