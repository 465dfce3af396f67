package listing

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes text safe for one line of a terminal or a log, by spelling out
// control characters and those that reorder what follows.
func Printable(text string) string {
	if isPlainASCII(text) { // as nearly every cell of a long listing is
		return text
	}
	isUnsafe := func(c rune) bool { return unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) }
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var out strings.Builder
	for _, c := range text {
		if isUnsafe(c) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// inert is [Printable], and also keeps a spreadsheet from reading text as a formula.
func inert(text string) string {
	text = Printable(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsAny(start[:1], "=+-@") {
		return "'" + text
	}
	return text
}
