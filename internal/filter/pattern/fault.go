package pattern

import (
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	maxLength     = 2048
	maxDepth      = 20
	maxRepeats    = 3 // of one path segment, or one query parameter with its value
	maxParameters = 40
)

// The faults.
const (
	tooLong          = "url-length"
	tooDeep          = "path-depth"
	repeatedSegments = "repeated-segments"
	growingQuery     = "growing-query"
)

// Fault names the rule by which u looks machine-grown, or returns "".
func Fault(u parser.URL) string {
	path, query := u.Path(), u.Query()
	switch {
	case len(u) > maxLength:
		return tooLong
	case strings.Count(path, "/") > maxDepth:
		return tooDeep
	case repeats(path, "/"):
		return repeatedSegments
	case query == "":
	case strings.Count(query, "&") >= maxParameters, repeats(query, "&"), strings.Count(query, "?") > maxRepeats,
		strings.Contains(query, "amp;amp;"), strings.Contains(query, "amp%3Bamp%3B"), strings.Contains(query, "%252525"):
		return growingQuery
	}
	return ""
}

// repeats spares short numbers, which dates and tile addresses do repeat.
func repeats(s, separator string) bool {
	if strings.Count(s, separator) < maxRepeats {
		return false
	}
	parts := strings.Split(s, separator)
	slices.Sort(parts)
	for i, part := range parts[maxRepeats:] {
		if part == parts[i] && (len(part) > 2 || strings.Trim(part, "0123456789") != "") {
			return true
		}
	}
	return false
}

// WholeSite is the pattern by which a site is held to its budget, or allowed.
const WholeSite = "*"

// IsName reports whether a word is one that [Has] can find: a pattern, or the name of a fault.
func IsName(word string) bool {
	isPattern := strings.IndexAny(word, "/*") == 0 && strings.ContainsAny(word, "*?")
	return isPattern || slices.Contains([]string{tooLong, tooDeep, repeatedSegments, growingQuery}, word)
}

// Has reports whether u has the pattern or the fault of that name.
func Has(u parser.URL, name string) bool {
	return name == WholeSite || Fault(u) == name || slices.Contains(Of(u).All(), name)
}
