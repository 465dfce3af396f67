package pattern

import (
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	leastToken  = 16 // bytes, from which a segment is taken for a token
	maxKeyword  = 40 // bytes of a parameter's value
	maxKeywords = 6  // of one URL
	maxFolders  = 4  // in a pattern that ends in **
)

// Patterns is what a URL has in common with others of its site. Hosts are left out, so that
// wildcard subdomains share them. * is one segment, ** is any, and a parameter without a value
// has any. The examples are those of /cal/2031/may?view=day.
type Patterns struct {
	Shape    string   // /cal/*/may?view
	Keywords []string // the shape with one value: /cal/*/may?view=day
	Wide     []string // *?view=day, *?view, /cal/*/**?view, /cal/**?view, /cal/*/may?*
}

// All returns the patterns, narrowest first.
func (p Patterns) All() []string { return slices.Concat(p.Keywords, []string{p.Shape}, p.Wide) }

// Of returns the patterns of u.
func Of(u parser.URL) Patterns {
	segments := maskedSegments(u.Path())
	if u.Query() == "" {
		segments = withoutName(segments)
		return Patterns{Shape: strings.Join(segments, "/"), Wide: slices.Concat(ending(u.Path()), folders(segments, ""), depth(segments))}
	}
	path := strings.Join(segments, "/")
	query, keywords := queries(u.Query())
	p := Patterns{Shape: path + query}
	for _, keyword := range keywords {
		p.Keywords = append(p.Keywords, path+keyword)
		p.Wide = append(p.Wide, "*"+keyword)
	}
	p.Wide = slices.Concat(p.Wide, []string{"*" + query}, folders(segments, query), []string{path + "?*"})
	if siblings := strings.Join(withoutName(segments), "/"); siblings != path && strings.HasSuffix(path, "/") {
		p.Wide = append(p.Wide, siblings+query)
	}
	return p
}

// maskedSegments has * for numbers and tokens.
func maskedSegments(path string) []string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if len(segment) >= leastToken || hasDigit(segment) {
			segments[i] = "*"
		}
	}
	return segments
}

// withoutName also has * for the last segment, unless that is a folder at the top.
func withoutName(segments []string) []string {
	segments = slices.Clone(segments)
	switch last := len(segments) - 1; {
	case segments[last] != "":
		segments[last] = "*"
	case last > 2 && segments[last-1] != "":
		segments[last-1] = "*"
	}
	return segments
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// queries returns a query's sorted names, and the same with each value that is a word.
func queries(raw string) (query string, keywords []string) {
	var names []string
	values := map[string]string{}
	for pair := range strings.FieldsFuncSeq(raw, func(c rune) bool { return c == '&' || c == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		if hasDigit(name) {
			name = "n"
		}
		names = append(names, name)
		values[name] = value
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for i, name := range names {
		value := values[name]
		isWord := value != "" && len(value) <= maxKeyword && !hasDigit(value)
		if isWord && len(keywords) < maxKeywords {
			names[i] = name + "=" + value
			keywords = append(keywords, "?"+strings.Join(names, "&"))
			names[i] = name
		}
	}
	return "?" + strings.Join(names, "&"), keywords
}

// folders returns a pattern for all that lies under each of a path's folders, deepest first.
// Without a query or a name in it, one would be nearly the whole site.
func folders(segments []string, query string) (patterns []string) {
	for end := min(len(segments)-1, 1+maxFolders); end > 1; end-- {
		folder := strings.Join(segments[:end], "/")
		isFolderItself := end == len(segments)-1 && segments[end] == ""
		if !isFolderItself && (query != "" || strings.Trim(folder, "/*") != "") {
			patterns = append(patterns, folder+"/**"+query)
		}
	}
	return patterns
}

// ending returns the pattern of a last segment that may be a word added to a page's path, as in /post/feed/.
func ending(path string) []string {
	start := strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')
	if start <= 0 || hasDigit(path[start:]) || strings.Contains(path[start:], ".") {
		return nil
	}
	return []string{"**" + path[start:]}
}

// depth returns the pattern of all paths with as many segments, unless that is the shape itself.
func depth(segments []string) []string {
	pattern := strings.Repeat("/*", len(segments)-1)
	if segments[len(segments)-1] == "" {
		pattern = strings.TrimSuffix(pattern, "*")
	}
	if pattern == strings.Join(segments, "/") {
		return nil
	}
	return []string{pattern}
}
