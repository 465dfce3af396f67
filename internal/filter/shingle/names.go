package shingle

import (
	"runtime"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/parser"
)

// RoutineLinks returns a bit for each link of the page at u, set if the link does not name
// its target: the site has had a link with the same text, such as "History" or "Next", or the
// text is no name at all. A barren page has no new names, but for those of files, which recur
// from folder to folder. The names are added to what the site has shown.
func (m *Memory) RoutineLinks(u parser.URL, links []parser.Link, isBarren bool) []byte {
	const salt = 0x6e616d6573 // keeps these hashes apart from those of phrases
	site := xxh3.HashStringSeed(parser.Site(u.Host()), salt)
	bits := make([]byte, (len(links)+7)/8)
	m.begin()
	defer m.end()
	labels := m.prefetchLabels(site, links)
	for i := range links {
		link := &links[i]
		isRoutine := isBarren
		if hasLabel(link) {
			isNewText := !isBarren && m.isNewLabel(labels[i], labels[max(i-1, 0)])
			isRoutine = !m.names(site, link, isNewText, isBarren)
		}
		if isRoutine {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

// isNewLabel counts a link's label. One that recurs among others, as "diff" does in each row of a
// list of changes, is new only once. A run of one label may be all that leads to a list's items.
func (m *Memory) isNewLabel(label, previous uint64) bool {
	earlier, isRepeat := m.count(label)
	return earlier == 0 && (!isRepeat || label == previous)
}

func hasLabel(link *parser.Link) bool {
	return !link.Nofollow && (link.Kind == parser.Anchor || link.Kind == parser.Related || link.Kind == parser.Feed)
}

// prefetchLabels returns the hash of each link's label, and is [Memory.prefetch] for them.
func (m *Memory) prefetchLabels(site uint64, links []parser.Link) []uint64 {
	labels := make([]uint64, len(links))
	for i := range links {
		if link := &links[i]; hasLabel(link) {
			labels[i] = site + uint64(link.Kind) + xxh3.HashString(withoutCount(link.Text))
		}
	}
	var sum uint32
	for _, hash := range labels {
		sum += m.buckets[hash*prime>>(uint(64-m.bits)%64)][0]
	}
	runtime.KeepAlive(sum)
	return labels
}

// names reports whether a link names its target, and remembers its file.
func (m *Memory) names(site uint64, link *parser.Link, isNewText, isBarren bool) bool {
	if namesFile(link) && (!isBarren || strings.Contains(link.Text, ".")) {
		return m.see(site+hashWithoutTokens(link.URL)) == 0
	}
	return isNewText && isName(link.Text)
}

// namesFile reports whether a link's text is the last segment of its path, or of a path in its query.
func namesFile(link *parser.Link) bool {
	name, target := strings.TrimSuffix(link.Text, "/"), link.URL.Target()
	if name == "" || !strings.Contains(target, name) { // which is far quicker than a search from the end
		return false
	}
	start := strings.LastIndex(target, name)
	if start < 1 {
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
		if !isNumber(word) && !isToken(word) && !isDateWord(word) {
			return true
		}
	}
	return text == ""
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(word string) bool { return isDigit(word[0]) && strings.Trim(word, "0123456789") == "" }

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
