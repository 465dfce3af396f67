package listing

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable makes text safe for one line of a terminal or a log, by spelling out
// control characters and those that reorder what follows.
func Printable(text string) string {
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

// inert is [Printable], and also keeps a spreadsheet from reading text as a formula.
func inert(text string) string {
	text = Printable(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
