package focus

import (
	"bytes"
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

// OnTopic is the least relevance, out of 100, of a page on the topic.
const OnTopic = 50

const (
	nearby    = 100  // bytes of text on each side of a link that count as its context
	shortPage = 2000 // bytes; a longer one needs more hits
)

// Topic is a set of terms. It does not change, so goroutines can share it.
type Topic struct {
	given, extracted terms
}

type terms []term

type term struct {
	text   []byte
	weight float64
}

// NewTopic returns the topic of the operator's keywords and those extracted from examples.
func NewTopic(keywords []string, extracted []Keyword) *Topic {
	t := new(Topic)
	for _, keyword := range keywords {
		t.given.add(keyword, 1)
	}
	for _, keyword := range extracted {
		t.extracted.add(keyword.Word, keyword.Weight)
	}
	return t
}

func (t *terms) add(keyword string, weight float64) {
	text := bytes.TrimSpace(fold([]byte(keyword)))
	if len(text) > 4 {
		text = bytes.TrimSuffix(text, []byte("s"))
	}
	if len(text) > 0 && !slices.ContainsFunc(*t, func(other term) bool { return bytes.Equal(other.text, text) }) {
		*t = append(*t, term{text, weight})
	}
}

// Relevance scores a page from 0 to 100. Links' text is left out: a page that only
// points to the topic is not about it.
func (t *Topic) Relevance(page *parser.Page) uint8 {
	text := fold(shingle.Head(page.Text))
	title := fold([]byte(page.Title))
	anchors := fold(anchorText(page.Links))
	count := func(t terms) float64 { return max(t.count(text)+t.count(title)-t.count(anchors), 0) }
	// The operator's words count in a long page too. Extracted ones are less sure, and count by their density.
	length := max(1, float64(len(text))/shortPage)
	return uint8(100 * (1 - math.Exp(-(count(t.given)/math.Sqrt(length)+count(t.extracted)/length)/2.5)))
}

func anchorText(links []parser.Link) (text []byte) {
	for i := range links {
		text = append(append(text, links[i].Text...), ' ')
	}
	return shingle.Head(text)
}

// LinkFeatures returns, for each of a page's links, where the topic's terms stand around it.
func (t *Topic) LinkFeatures(page *parser.Page) []byte {
	features := make([]byte, len(page.Links))
	for i, link := range page.Links {
		address, err := url.QueryUnescape(string(link.URL))
		if err != nil {
			address = string(link.URL)
		}
		features[i] = byte(t.feature(inAnchor, []byte(link.Text)) | t.feature(inURL, []byte(address)) | t.feature(inContext, context(page, i)))
	}
	return features
}

func (t *Topic) feature(features Features, text []byte) Features {
	text = fold(text)
	if t.given.count(text) > 0 || t.extracted.count(text) > 0 {
		return features
	}
	return 0
}

// context is the text around a link, short of its neighbours' own.
func context(page *parser.Page, i int) []byte {
	link := page.Links[i]
	from := link.Offset - nearby
	to := link.Offset + len(link.Text) + nearby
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
func (t terms) count(text []byte) (hits float64) {
	for _, term := range t {
		first, _ := utf8.DecodeRune(term.text)
		for at := 0; ; at += len(term.text) {
			n := bytes.Index(text[at:], term.text)
			if n < 0 {
				break
			}
			at += n
			end := at + len(term.text)
			starts := at == 0 || text[at-1] == ' '
			ends := end == len(text) || text[end] == ' '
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
