package focus

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	// termsPerPage makes long pages and short ones comparable.
	termsPerPage = 150
	// The first words of a page's title count as if it had them so many times.
	leadWords, leadCount = 8, 12
	// mostRead is how many bytes of a text its terms are taken from.
	mostRead = 64 << 10
)

// Terms counts a text's commonest words. The empty word counts them all.
type Terms map[string]int

// TermsOf returns the terms of a page's title and text.
func TermsOf(page *parser.Page) Terms {
	return CountTerms(append([]byte(page.Title+"\n"), page.Text[:min(len(page.Text), mostRead)]...))
}

// CountTerms returns the terms of a text whose first line is its title.
func CountTerms(text []byte) Terms {
	text = text[:min(len(text), mostRead)]
	all := words(text)
	title, _, _ := bytes.Cut(text, []byte("\n"))
	lead := min(len(words(title)), leadWords)
	counts := make(Terms, len(all)/4)
	for i, word := range all {
		if len(word) <= 2 || len(word) >= 40 || isNumber(word) {
			continue
		}
		counts[word]++
		if i < lead {
			counts[word] += leadCount - 1
		}
	}
	kept := counts.commonest()
	kept[""] = len(all)
	return kept
}

func isNumber(word string) bool { return word[0] <= '9' && strings.Trim(word, "0123456789") == "" }

// commonest returns as many of the words as a page is known by.
func (t Terms) commonest() Terms {
	kept := make(Terms, termsPerPage+1)
	for _, word := range best(t, termsPerPage) {
		kept[word] = t[word]
	}
	delete(kept, "")
	return kept
}

// best returns the n words with the highest scores. Of equals it takes the longer, as the rarer.
func best[N cmp.Ordered](scores map[string]N, n int) []string {
	type entry struct {
		word  string
		score N
	}
	entries := make([]entry, 0, len(scores))
	for word, score := range scores {
		entries = append(entries, entry{word, score})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(len(b.word)-len(a.word), strings.Compare(a.word, b.word))
	})
	ranked := make([]string, min(n, len(entries)))
	for i := range ranked {
		ranked[i] = entries[i].word
	}
	return ranked
}

// fold composes accents and puts text in lower case, with one space for each run of anything but letters and digits.
func fold(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range string(norm.NFC.Bytes(text)) {
		switch {
		case 'a' <= r && r <= 'z':
			out = append(out, byte(r))
		case r != ' ' && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)):
			out = utf8.AppendRune(out, unicode.ToLower(r))
		case len(out) > 0 && out[len(out)-1] != ' ':
			out = append(out, ' ')
		}
	}
	return out
}

// words returns text's words; in an unspaced script, its pairs of characters.
func words(text []byte) []string { return wordsIn(fold(text)) }

func wordsIn(folded []byte) []string {
	all := make([]string, 0, 1+bytes.Count(folded, []byte(" ")))
	for word := range strings.FieldsSeq(string(folded)) {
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
