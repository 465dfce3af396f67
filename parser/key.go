package parser

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/purell"
)

// Equivalence says which different URLs count as the same page. The zero value
// joins only those that differ in how they spell percent-escapes.
type Equivalence struct {
	flags purell.NormalizationFlags
}

// NewEquivalence returns the equivalence that ignores the named differences:
// "directory-index", "duplicate-slashes", "host-dots", "query-order", "scheme",
// "trailing-slash" and "www". Each can join URLs that are in fact two pages.
func NewEquivalence(names ...string) (Equivalence, error) {
	known := map[string]purell.NormalizationFlags{
		"directory-index":   purell.FlagRemoveDirectoryIndex,
		"duplicate-slashes": purell.FlagRemoveDuplicateSlashes,
		"host-dots":         purell.FlagRemoveUnnecessaryHostDots,
		"query-order":       purell.FlagSortQuery,
		"scheme":            purell.FlagForceHTTP,
		"trailing-slash":    purell.FlagRemoveTrailingSlash,
		"www":               purell.FlagRemoveWWW,
	}
	var e Equivalence
	for _, name := range names {
		flag, ok := known[name]
		if !ok {
			return e, fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		e.flags |= flag
	}
	return e, nil
}

// Key returns a string that is equal for equivalent URLs. It is for comparing,
// never for requesting.
func (e Equivalence) Key(u URL) string {
	if strings.IndexByte(string(u), '%') >= 0 {
		u = URL(normalizeEscapes(string(u), plainInKey))
	}
	if e.flags == 0 {
		return string(u)
	}
	// purell's returned string decodes %2F and its query sort drops pairs, so it
	// is given the still-encoded path, no query, and only its fields are read.
	scheme, _, _ := strings.Cut(string(u), ":")
	parts := url.URL{Scheme: scheme, Host: u.Authority(), Path: u.Path()}
	purell.NormalizeURL(&parts, e.flags&^purell.FlagSortQuery)
	key := parts.Scheme + "://" + parts.Host + parts.Path
	if u.Query() == "" {
		return key
	}
	pairs := strings.Split(u.Query(), "&")
	if e.flags&purell.FlagSortQuery != 0 {
		slices.SortStableFunc(pairs, func(a, b string) int {
			nameA, _, _ := strings.Cut(a, "=")
			nameB, _, _ := strings.Cut(b, "=")
			return strings.Compare(nameA, nameB)
		})
	}
	return key + "?" + strings.Join(pairs, "&")
}
