package shingle

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// A page is barren unless it has this many new words, this many new numbers, or a new
	// picture. A calendar's year, a counter and a clock stay below both counts.
	leastWords   = 5
	leastNumbers = 5
	// A title or a file name that so many earlier pages have singles out none.
	mostNamesakes = 6
)

// Judge holds the text and pictures of the page at u against what its site has shown, and
// adds them to that. A page must be judged only once.
func (t *Text) Judge(m *Memory, u parser.URL, links ...parser.Link) (sketch Sketch, isBarren bool) {
	address, err := url.QueryUnescape(string(u))
	if err != nil {
		address = string(u)
	}
	t.address.Read([]byte(address))
	site := xxh3.HashString(parser.Site(u.Host()))

	m.begin()
	m.prefetch(site, t.phrases)
	pages := m.see(site)
	var newWords, inClause int
	var end, clause, familiar int32
	for i := range t.phrases {
		p := &t.phrases[i]
		count := m.see(site ^ p.hash)
		start := end
		end = p.end
		familiar += (end - start) * int32(bit(count > 1)&bit(p.isContent))
		if newWords >= leastWords {
			continue
		}
		if count == 0 {
			inClause += t.ownWords(t.words[start:p.end])
		}
		if p.endsClause {
			if inClause > 0 && m.see(site-bag(t.words[clause:p.end])) == 0 { // or old words have only been reshuffled
				newWords += inClause
			}
			inClause, clause = 0, p.end
		}
	}
	var newNumbers, newPictures int
	if newWords < leastWords {
		newNumbers = m.countNew(site, t.numbers, t.address.numbers)
		newPictures = m.countNew(site, pictures(links), nil)
	}
	few := min(max(1, pages*4/5), mostNamesakes)
	title := m.label(site, t.title, few)
	name := m.label(site, xxh3.HashString(fileName(u)), few)
	m.end()
	return t.sketch(site, title, name, int(familiar)), newWords < leastWords && newNumbers < leastNumbers && newPictures == 0
}

// label counts something that names a page. A name is never few if it is empty.
func (m *Memory) label(site, hash uint64, few int) label {
	isFew := hash != 0 && m.see(^site^hash) < few
	return label(mix(hash)&^flag | bit(isFew))
}

// fileName returns a URL's last segment and its query.
func fileName(u parser.URL) string {
	return path.Base(u.Path()) + u.Target()[len(u.Path()):]
}

// bag hashes words in any order.
func bag(words []uint64) (sum uint64) {
	for _, word := range words {
		sum += word &^ flag
	}
	return sum
}

// ownWords counts the words of a phrase that could be news. A phrase that repeats the
// URL, as error and filter pages do, is not.
func (t *Text) ownWords(words []uint64) (count int) {
	for _, word := range words {
		if word&^flag == number {
			continue
		}
		if slices.ContainsFunc(t.address.words, func(other uint64) bool { return other^word <= flag }) {
			return 0
		}
		count++
	}
	return count
}

// countNew counts the hashes that a site has not shown, but for those of except.
func (m *Memory) countNew(site uint64, hashes, except []uint64) (count int) {
	for _, hash := range hashes {
		if m.see(site+hash) == 0 && !slices.Contains(except, hash) {
			count++
		}
	}
	return count
}

// pictures hashes the names of the pictures that a page shows. A folder would change with
// each relative link, and a query with each tracker.
func pictures(links []parser.Link) (hashes []uint64) {
	for i := range links {
		if links[i].Kind != parser.Embed || !links[i].URL.IsWeb() {
			continue
		}
		name := path.Base(links[i].URL.Path())
		switch strings.ToLower(path.Ext(name)) {
		case ".jpg", ".jpeg", ".png", ".webp", ".avif":
			hashes = append(hashes, xxh3.HashString(strings.ToLower(name)))
		}
	}
	return hashes
}
