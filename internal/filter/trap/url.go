package trap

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

// Check names the rule by which u looks machine-grown, or returns "".
func Check(u parser.URL) string {
	path, query := u.Path(), u.Query()
	switch {
	case len(u) > maxLength:
		return "url-length"
	case strings.Count(path, "/") > maxDepth:
		return "path-depth"
	case repeats(path, "/"):
		return "repeated-segments"
	case query == "":
	case strings.Count(query, "&") >= maxParameters, repeats(query, "&"), strings.Count(query, "?") > maxRepeats,
		strings.Contains(query, "amp;amp;"), strings.Contains(query, "amp%3Bamp%3B"), strings.Contains(query, "%252525"):
		return "growing-query"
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
