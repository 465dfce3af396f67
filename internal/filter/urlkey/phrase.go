package urlkey

import (
	"iter"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isPhrase reports whether a person made up a value, as in "budget-committee-2031", and not a
// random generator. A doubt counts for the phrase: it costs a request, and the other error a page.
func isPhrase(value string) bool {
	const longestNumber = len("20310415")
	text, err := url.QueryUnescape(value)
	if err != nil || !utf8.ValidString(text) {
		return false
	}
	var letters, inWords int
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		numbers := 0
		for run := range runs(piece) {
			switch first, _ := utf8.DecodeRuneInString(run); {
			case unicode.IsDigit(first):
				numbers++
				if numbers > 1 || len(run) > longestNumber {
					return false
				}
			case isWord(run):
				inWords += len(run)
				fallthrough
			default:
				letters += len(run)
			}
		}
	}
	return inWords >= 4 && 3*inWords >= 2*letters
}

// runs cuts letters from digits, and camel case into its words.
func runs(piece string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, rune(0)
		for i, c := range piece {
			isBoundary := unicode.IsDigit(c) != unicode.IsDigit(previous) || unicode.IsUpper(c) && unicode.IsLower(previous)
			if i > 0 && isBoundary {
				if !yield(piece[start:i]) {
					return
				}
				start = i
			}
			previous = c
		}
		yield(piece[start:])
	}
}

// isWord reports whether letters could be spoken, and are not all hexadecimal digits.
func isWord(letters string) bool {
	const mostConsonants = 4
	lower := strings.ToLower(letters)
	if utf8.RuneCountInString(lower) < len(lower) {
		return true // no generator leaves ASCII
	}
	isCased := letters[1:] == lower[1:] || letters == strings.ToUpper(letters)
	isHex := strings.Trim(lower, "abcdef") == ""
	if len(lower) < 3 || !isCased || isHex || !strings.ContainsFunc(lower, isVowel) {
		return false
	}
	for consonants := range strings.FieldsFuncSeq(lower, isVowel) {
		if len(consonants) > mostConsonants {
			return false
		}
	}
	return true
}

func isVowel(c rune) bool { return strings.ContainsRune("aeiouy", c) }
