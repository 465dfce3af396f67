package shingle

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	maxTraced   = 64 << 10 // bytes of text that are read a second time
	figureBase  = 31
	longestDate = 32 // bytes
)

// line is one block or link of a page, in hashes that do not depend on the order of its words.
type line struct {
	ownWords uint64 // those without digits that the URL does not have
	echoes   uint64 // those that it has
	numbers  uint64 // all the words with digits, tokens aside
	figures  uint32 // a hash of the numbers that could be data
	isDate   bool
}

// IsCopy reports whether an earlier page of the site had the very same title, text and pictures.
func (t *Text) IsCopy(m *Memory, u parser.URL, links []parser.Link) bool {
	hash := xxh3.HashString(parser.Site(u.Host())) + mix(t.Hash) + t.title
	for _, picture := range pictures(links) {
		hash += picture
	}
	m.begin()
	defer m.end()
	return m.see(hash) > 0
}

// Trace takes a closer look at a page that [Text.Judge] has just found barren. A reference page
// may have one short line of its own, and a product only a number. Lines with a time of day are
// passed over: they tell when the page was made.
func (t *Text) Trace(m *Memory, u parser.URL, page *parser.Page) (trace journal.Trace, hasOwnLine bool) {
	const lineSalt, pageSalt = 0x6c696e65, 0x70616765
	site := xxh3.HashString(parser.Site(u.Host()))
	address := addressWords(u)
	isLink := map[string]bool{}
	for i := range page.Links {
		isLink[page.Links[i].Text] = true
	}
	var wording, numbers, dates uint64
	m.begin()
	defer m.end()
	for text := range strings.Lines(string(page.Text[:min(len(page.Text), maxTraced)])) {
		text = strings.TrimSpace(text)
		if text == "" || hasClock(text) {
			continue
		}
		l := readLine(text, address)
		wording += l.ownWords + l.echoes
		if l.isDate {
			dates += mix(xxh3.HashString(text))
			continue
		}
		numbers += l.numbers
		if !isLink[text] && l.figures != 0 {
			trace.Figures = trace.Figures*figureBase + l.figures
		}
		// Only the lines of barren pages are remembered, so the phrases must confirm that one is new.
		isOwn := l.ownWords != 0 && m.see(site+lineSalt+l.ownWords) == 0
		isEcho := l.echoes != 0 && m.see(site+lineSalt+l.ownWords+l.echoes) == 0
		if (isOwn || isEcho) && t.hasNewPhrase(m, site, text) {
			hasOwnLine = hasOwnLine || isOwn
			trace.HasOtherName = trace.HasOtherName || isEcho
		}
	}
	for _, hash := range []uint64{wording, wording + mix(numbers+1), wording + mix(numbers+dates+2)} {
		if m.see(site+pageSalt+hash) > 0 {
			trace.Likeness++
		}
	}
	return trace, hasOwnLine
}

// hasNewPhrase reports whether a line has a phrase that only the page just judged has shown.
func (t *Text) hasNewPhrase(m *Memory, site uint64, text string) bool {
	t.address.Read([]byte(text))
	return slices.ContainsFunc(t.address.phrases, func(p phrase) bool { return m.peek(site^p.hash) <= 1 })
}

// peek is [Memory.see] without the counting, but the present page is among those returned.
func (m *Memory) peek(hash uint64) int {
	hash *= prime
	tag := uint32(hash>>(32-firstBits)) & tagMask
	for _, slot := range &m.buckets[hash>>(64-m.bits)] {
		if slot&tagMask == tag {
			return int(slot & maxCount)
		}
	}
	return 0
}

func isBetweenWords(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func addressWords(u parser.URL) map[string]bool {
	address, err := url.QueryUnescape(string(u))
	if err != nil {
		address = string(u)
	}
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(address), isBetweenWords) {
		words[word] = true
		words[strings.TrimLeft(word, "0")] = true
	}
	return words
}

func readLine(text string, address map[string]bool) (l line) {
	var previous, dateParts int
	var hasYear bool
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isBetweenWords) {
		hash := xxh3.HashString(word)
		switch {
		case isToken(word), isDateWord(word):
		case strings.ContainsAny(word, "0123456789"):
			l.numbers += mix(hash + l.numbers)
			n, _ := strconv.Atoi(strings.TrimFunc(word, unicode.IsLetter))
			isYear := len(word) == len("2031") && 1900 <= n && n < 2200
			hasYear = hasYear || isYear
			if isYear && strings.Contains(text, word+"-") {
				dateParts = 3 // as in 2031-03-04
			}
			if dateParts == 0 && !address[word] && n != previous+1 { // a run is a calendar's days, or a pager
				l.figures = l.figures*figureBase + uint32(n)
			}
			dateParts = max(dateParts-1, 0)
			previous = n
		case address[word]:
			l.echoes += hash
			dateParts = 0
		default:
			l.ownWords += hash
			dateParts = 0
		}
	}
	l.isDate = hasYear && len(text) <= longestDate && !strings.ContainsAny(text, ":=")
	if strings.Contains(text, " 0.0") { // the seconds that the page took to make
		l.numbers, l.figures = 0, 0
	}
	return l
}

func isDateWord(word string) bool {
	const shortest, longest = len("may"), len("september")
	if len(word) < shortest || len(word) > longest {
		return false
	}
	const known = " " + dateWords + " "
	spaced := append(make([]byte, 0, longest+2), ' ')
	for i := range len(word) {
		spaced = append(spaced, word[i]|caseBit)
	}
	spaced = append(spaced, ' ')
	return strings.Contains(known, string(spaced))
}
