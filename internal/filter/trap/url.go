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
	// leastToken is the shortest segment of a path that is taken for an id, whatever its letters.
	leastToken = 16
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

// WholeSite is the pattern that every URL has.
const WholeSite = "*"

// Patterns returns the patterns that u has within its site, narrowest first. Hosts are
// left out, so wildcard subdomains share them. /cal/2031/03?view=day has
// /cal/*/*?view, *?view, /cal/*/*?* and *.
func Patterns(u parser.URL) []string {
	segments := strings.Split(u.Path(), "/")
	for i, segment := range segments {
		isName := i == len(segments)-1 && u.Query() == "" || i == len(segments)-2 && i > 1 && segments[i+1] == ""
		if segment != "" && (isName || len(segment) >= leastToken || strings.ContainsAny(segment, "0123456789")) {
			segments[i] = "*"
		}
	}
	path := strings.Join(segments, "/")
	if u.Query() == "" {
		return []string{path, WholeSite}
	}
	names := strings.Split(u.Query(), "&")
	for i, pair := range names {
		names[i], _, _ = strings.Cut(pair, "=")
		if strings.ContainsAny(names[i], "0123456789") {
			names[i] = "n"
		}
	}
	slices.Sort(names)
	query := "?" + strings.Join(slices.Compact(names), "&")
	return []string{path + query, "*" + query, path + "?*", WholeSite}
}
