package shingle

import (
	"net/url"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// A page is barren unless it has this many new words, or this many new numbers. A
// calendar's year, a counter and a clock stay below both.
const (
	leastWords   = 5
	leastNumbers = 5
)

// Judge holds the text of the page at u against what its site has shown, and adds it
// to that. A page must be judged only once.
func (t *Text) Judge(m *Memory, u parser.URL) (sketch Sketch, isBarren bool) {
	address, err := url.QueryUnescape(string(u))
	if err != nil {
		address = string(u)
	}
	t.address.dates = t.dates
	t.address.Read([]byte(address))
	site := xxh3.HashString(parser.Site(u.Host()))

	m.mu.Lock()
	m.begin()
	m.prefetch(site, t.phrases)
	pages := m.see(site)
	// Phrases on most of a young site's pages, or on a handful of any site's, are its
	// template. More would mistake a new section's pages for each other; fewer, a
	// page's copies for its template.
	often := max(1, min(pages, max(2, (pages+1)/2), 5))
	var newWords, inClause, start, clause int
	for i := range t.phrases {
		p := &t.phrases[i]
		count := m.see(site ^ p.hash)
		if p.isTemplate = count >= often; count == 0 && newWords < leastWords {
			inClause += t.ownWords(t.words[start:p.end])
		}
		if start = p.end; p.endsClause {
			if inClause > 0 && m.see(site-bag(t.words[clause:p.end])) == 0 { // or old words have only been reshuffled
				newWords += inClause
			}
			inClause, clause = 0, p.end
		}
	}
	isBarren = newWords < leastWords && t.newNumbers(m, site) < leastNumbers
	m.mu.Unlock()
	return t.sketch(), isBarren
}

// bag hashes words in any order.
func bag(words []uint64) (sum uint64) {
	for _, word := range words {
		sum += word
	}
	return sum
}

// ownWords counts the words of a phrase that could be news. A phrase that repeats the
// URL, as error and filter pages do, is not.
func (t *Text) ownWords(words []uint64) (count int) {
	for _, word := range words {
		if word == number {
			continue
		}
		if slices.Contains(t.address.words, word) {
			return 0
		}
		count++
	}
	return count
}

func (t *Text) newNumbers(m *Memory, site uint64) (count int) {
	for _, n := range t.numbers {
		if m.see(site+n) == 0 && !slices.Contains(t.address.numbers, n) {
			count++
		}
	}
	return count
}
