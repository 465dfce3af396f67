package pagetext

import (
	"strings"
	"unicode"

	"github.com/RadhiFadlillah/whatlanggo"
	"golang.org/x/text/language"
)

const (
	// languageSample is how many bytes of a text are judged. More costs time and changes few verdicts.
	languageSample = 4000
	// shortText is the length below which a doubtful verdict gives way to the page's own word.
	shortText = 300
	// fewWords is the length below which a doubtful verdict is no better than none.
	fewWords = 50
)

// detectLanguage trusts the text over the declared tag, which is often a template's default.
func detectLanguage(text, declared string) string {
	if text == "" {
		return ""
	}
	verdict := whatlanggo.Detect(sample(text))
	if code, ok := LanguageCode(declared); ok && len(text) < shortText && !verdict.IsReliable() {
		return code
	}
	if len(text) < fewWords && !verdict.IsReliable() {
		return ""
	}
	return verdict.Lang.Iso6391()
}

// sample returns the middle of a text. The detector goes by the script that has the most
// letters, so a few Latin names and commands would outvote a page of Chinese. They are
// dropped where other scripts have the most bytes.
func sample(text string) string {
	start := max(0, len(text)-languageSample) / 2
	text = strings.ToValidUTF8(text[start:min(len(text), start+languageSample)], "")
	withoutLatin := strings.Map(func(c rune) rune {
		if unicode.Is(unicode.Latin, c) {
			return -1
		}
		return c
	}, text)
	if letterBytes(withoutLatin) > len(text)-len(withoutLatin) {
		return withoutLatin
	}
	return text
}

func letterBytes(text string) (n int) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) }) {
		n += len(word)
	}
	return n
}

// LanguageCode returns the ISO 639-1 code of a tag such as "de", "pt-BR" or "eng".
func LanguageCode(tag string) (code string, ok bool) {
	first, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"), "-")
	base, err := language.ParseBase(first)
	if base.String() == "no" { // the detector tells Norwegian's two written forms apart
		return "nb", true
	}
	return base.String(), err == nil && len(base.String()) == 2
}

// ThreeLetterCode returns the ISO 639-3 code for an ISO 639-1 code, or nothing for none.
func ThreeLetterCode(code string) string {
	base, err := language.ParseBase(code)
	if err != nil {
		return ""
	}
	return base.ISO3()
}
