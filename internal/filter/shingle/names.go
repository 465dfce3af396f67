package shingle

import (
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// RoutineLinks returns a bit for each link of the page at u, set if the link does not name
// its target: an earlier page of the site had a link with the same text, such as "History" or
// "Next", or the text is no name at all. A barren page has no new names, but for those of files,
// which recur from folder to folder. The names are added to what the site has shown.
func (m *Memory) RoutineLinks(u parser.URL, links []parser.Link, isBarren bool) []byte {
	const salt = 0x6e616d6573 // keeps these hashes apart from those of phrases
	site := xxh3.HashStringSeed(parser.Site(u.Host()), salt)
	bits := make([]byte, (len(links)+7)/8)
	m.begin()
	defer m.end()
	for i := range links {
		link := &links[i]
		hasLabel := link.Kind == parser.Anchor || link.Kind == parser.Related || link.Kind == parser.Feed
		isRoutine := isBarren
		if hasLabel && !link.Nofollow {
			isRoutine = !m.names(site, link, isBarren)
		}
		if isRoutine {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

// names reports whether a link names its target, and remembers its text and its file.
func (m *Memory) names(site uint64, link *parser.Link, isBarren bool) bool {
	isNewText := !isBarren && m.see(site+uint64(link.Kind)+xxh3.HashString(withoutCount(link.Text))) == 0
	if namesFile(link) && (!isBarren || strings.Contains(link.Text, ".")) {
		return m.see(site+hashWithoutTokens(link.URL)) == 0
	}
	return isNewText && isName(link.Text)
}

// namesFile reports whether a link's text is the last segment of its path, or of a path in its query.
func namesFile(link *parser.Link) bool {
	name, target := strings.TrimSuffix(link.Text, "/"), link.URL.Target()
	start := strings.LastIndex(target, name)
	if start < 1 || name == "" {
		return false
	}
	rest := strings.TrimPrefix(target[start+len(name):], "/")
	isPath := target[start-1] == '/' || target[start-1] == '=' && strings.Contains(name, ".")
	return isPath && (rest == "" || strings.IndexByte("?&;", rest[0]) >= 0) && isName(name)
}

// hashWithoutTokens is the same for one file at every revision, and in every session.
func hashWithoutTokens(u parser.URL) (hash uint64) {
	for word := range strings.FieldsFuncSeq(u.Target(), isBetweenWords) {
		hash *= prime
		if !isToken(word) {
			hash += xxh3.HashString(word)
		}
	}
	return mix(hash)
}

// withoutCount cuts a number in brackets from the end of a text, as in "Red (23)".
func withoutCount(text string) string {
	if !strings.HasSuffix(text, ")") {
		return text
	}
	return strings.TrimRight(text, "()0123456789")
}

// isName is false for a URL, a time, a date, a number or a token. A link without text shows a picture.
func isName(text string) bool {
	if hasClock(text) || strings.Contains(text, "://") {
		return false
	}
	for word := range strings.FieldsFuncSeq(text, isBetweenWords) {
		if strings.Trim(word, "0123456789") != "" && !isToken(word) && !isDateWord(word) {
			return true
		}
	}
	return text == ""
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
