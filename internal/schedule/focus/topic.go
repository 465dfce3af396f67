package focus

import (
	"bytes"
	"math"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Relevances, out of 100.
const (
	// OnTopic is the least of a page on the topic.
	OnTopic = 50
	// convincing is the least of one that draws the crawl to its links. One keyword of four cannot give it.
	convincing = 60
	// wellOnTopic is as good as any.
	wellOnTopic = 92
)

const (
	nearby    = 100  // bytes of text on each side of a link that count as its context
	shortPage = 3000 // bytes; a longer one needs more hits in proportion
	fullMatch = 8    // hits, which the keywords share
	// plainHits is how many make a keyword count fully in a profile.
	plainHits = 1.6
	// So many of the extracted keywords are looked for in links, and expected of a trail.
	tellingWords, profiledWords = 10, 5
	// onTopicLikeness is low, as a few examples have only a small share of their topic's words.
	onTopicLikeness = 0.12
)

// Topic is the operator's keywords and the extracted ones. It does not change, so goroutines can share it.
type Topic struct {
	given    []keyword
	weights  map[string]float64 // of the extracted words
	usual    float64
	telling  map[string]bool // those that say something of a link by themselves
	profiled []string        // the given words and the best extracted ones, which a trail on the topic has
}

// A keyword is one of the operator's, folded.
type keyword []byte

// NewTopic returns the topic of the operator's keywords and those extracted from examples.
func NewTopic(given []string, extracted Keywords) *Topic {
	t := &Topic{weights: map[string]float64{}, usual: extracted.Usual, telling: map[string]bool{}}
	for _, word := range given {
		t.add(word)
	}
	for i, k := range extracted.Words {
		t.weights[k.Word] = k.Weight
		if i < profiledWords {
			t.profiled = append(t.profiled, k.Word)
		}
		if i < tellingWords && k.Weight >= extracted.Words[0].Weight/3 {
			t.telling[k.Word] = true
		}
	}
	return t
}

func (t *Topic) add(given string) {
	text := bytes.TrimSpace(fold([]byte(given)))
	if len(text) > 4 {
		text = bytes.TrimSuffix(text, []byte("s"))
	}
	isKnown := slices.ContainsFunc(t.given, func(other keyword) bool { return bytes.Equal(other, text) })
	if len(text) > 0 && !isKnown {
		t.given = append(t.given, text)
		t.profiled = append(t.profiled, string(text))
	}
}

// Score returns a page's relevance, from 0 to 100, and its profile. terms are the page's, or nil if they have not been counted.
func (t *Topic) Score(page *parser.Page, terms Terms) (relevance uint8, profile Profile) {
	text, anchors := fold(shingle.Head(page.Text)), fold(anchorText(page.Links))
	profile = newProfile(len(text) - len(anchors))
	var byGiven, byExtracted float64
	if len(t.given) > 0 {
		byGiven = t.match(fold([]byte(page.Title)), text, anchors, profile)
	}
	if len(t.weights) > 0 {
		if terms == nil {
			terms = TermsOf(page)
		}
		byExtracted = t.likeness(terms, profile)
	}
	return percent(max(byGiven, byExtracted)), profile
}

func percent(score float64) uint8 { return uint8(100 * score) }

// match scores a folded page by the operator's keywords, and notes them in its profile. Links' text is left out: a page
// that only points to the topic is not about it. A word may have other senses, so one of several cannot give a full score.
func (t *Topic) match(title, text, anchors []byte, profile Profile) float64 {
	length := max(1, float64(len(text))/shortPage)
	enough := max(2, fullMatch/float64(len(t.given)))
	var sum float64
	for _, k := range t.given {
		hits := float64(max(k.count(text)+k.count(title)-k.count(anchors), 0)) / length
		sum += min(hits, enough)
		profile.note(string(k), min(hits/plainHits, 1))
	}
	return 1 - math.Exp(-sum/2.5)
}

// likeness scores a page by the extracted keywords, and notes them in its profile.
func (t *Topic) likeness(terms Terms, profile Profile) float64 {
	sum := -t.usual
	for word := range terms {
		if weight, ok := t.weights[word]; ok {
			sum += weight
			profile.note(word, 1)
		}
	}
	sum = max(sum, 0)
	return sum / (sum + onTopicLikeness)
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
	folded := fold(text)
	isGiven := func(k keyword) bool { return k.count(folded) > 0 }
	isTelling := func(word string) bool { return t.telling[word] }
	if slices.ContainsFunc(t.given, isGiven) || len(t.telling) > 0 && slices.ContainsFunc(wordsIn(folded), isTelling) {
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

// count finds the keyword in folded text. It matches at the start of a word, which
// takes in its inflections; one of under four letters must be the whole word.
func (k keyword) count(text []byte) (hits int) {
	first, _ := utf8.DecodeRune(k)
	for at := 0; ; at += len(k) {
		n := bytes.Index(text[at:], k)
		if n < 0 {
			return hits
		}
		at += n
		end := at + len(k)
		starts := at == 0 || text[at-1] == ' '
		ends := end == len(text) || text[end] == ' '
		if shingle.IsUnspaced(first) || starts && (ends || len(k) >= 4) {
			hits++
		}
	}
}
