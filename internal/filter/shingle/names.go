package shingle

import (
	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// RoutineLinks returns a bit for each link of the page at u, set if the link does not name
// its target: an earlier page of the site had a link with the same text, such as "History" or
// "Next", or the text is only a time or a token. The texts are added to what the site has shown.
func (m *Memory) RoutineLinks(u parser.URL, links []parser.Link) []byte {
	const salt = 0x6e616d6573 // keeps these hashes apart from those of phrases
	site := xxh3.HashStringSeed(parser.Site(u.Host()), salt)
	bits := make([]byte, (len(links)+7)/8)
	m.begin()
	defer m.end()
	for i := range links {
		link := &links[i]
		hasLabel := link.Kind == parser.Anchor || link.Kind == parser.Related || link.Kind == parser.Feed
		if !hasLabel || link.Nofollow {
			continue
		}
		if m.see(site+uint64(link.Kind)+xxh3.HashString(link.Text)) > 0 || hasClock(link.Text) || isToken(link.Text) {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// hasClock reports whether text has a time of day, such as 9:05.
func hasClock(text string) bool {
	for i := 1; i+2 < len(text); i++ {
		if text[i] == ':' && isDigit(text[i-1]) && isDigit(text[i+1]) && isDigit(text[i+2]) {
			return true
		}
	}
	return false
}

// isToken reports whether a word could be a hash, or an abbreviation of one.
func isToken(word string) bool {
	const shortest = 7
	for i := range len(word) {
		if c := word[i] | caseBit; !isDigit(word[i]) && (c < 'a' || c > 'f') {
			return false
		}
	}
	return len(word) >= shortest
}
