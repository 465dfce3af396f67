package pattern

import (
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/purell"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Rewrite names how a site respells its URLs: steps joined by +, such as "to-https+add-www".
type Rewrite string

// step is one respelling. It changes one part of a URL.
type step struct {
	name  string
	apply func(*url.URL)
	part  func(*url.URL) string
}

func steps() []step {
	// purell's returned string decodes %2F, so only the fields that it changes are read.
	by := func(flag purell.NormalizationFlags) func(*url.URL) {
		return func(u *url.URL) { purell.NormalizeURL(u, flag) }
	}
	scheme := func(u *url.URL) string { return u.Scheme }
	host := func(u *url.URL) string { return u.Host }
	path := func(u *url.URL) string { return u.Path }
	return []step{
		{"to-https", func(u *url.URL) { u.Scheme = "https" }, scheme},
		{"to-http", by(purell.FlagForceHTTP), scheme},
		{"add-www", by(purell.FlagAddWWW), host},
		{"drop-www", by(purell.FlagRemoveWWW), host},
		{"add-slash", by(purell.FlagAddTrailingSlash), path},
		{"drop-slash", by(purell.FlagRemoveTrailingSlash), path},
		{"drop-index", by(purell.FlagRemoveDirectoryIndex), path},
		{"merge-slashes", by(purell.FlagRemoveDuplicateSlashes), path},
	}
}

// partsOf leaves the path encoded.
func partsOf(u parser.URL) url.URL {
	scheme, _, _ := strings.Cut(string(u), ":")
	return url.URL{Scheme: scheme, Host: u.Authority(), Path: u.Path()}
}

// RewriteBetween names the rewrite that turns from into to, or is empty if none does.
func RewriteBetween(from, to parser.URL) Rewrite {
	isOneServer := strings.TrimPrefix(from.Authority(), "www.") == strings.TrimPrefix(to.Authority(), "www.")
	if !isOneServer || from.Query() != to.Query() {
		return ""
	}
	var names []string
	have, want := partsOf(from), partsOf(to)
	for _, s := range steps() {
		if s.part(&have) == s.part(&want) {
			continue
		}
		tried := have
		s.apply(&tried)
		if s.part(&tried) == s.part(&want) {
			have = tried
			names = append(names, s.name)
		}
	}
	if have != want {
		return ""
	}
	return Rewrite(strings.Join(names, "+"))
}

// Apply returns u rewritten, and reports whether every step changed it.
func (r Rewrite) Apply(u parser.URL) (parser.URL, bool) {
	names := strings.Split(string(r), "+")
	parts := partsOf(u)
	for _, s := range steps() {
		if !slices.Contains(names, s.name) {
			continue
		}
		before := parts
		s.apply(&parts)
		if parts == before || parts.Path == "" {
			return u, false
		}
	}
	query := u.Target()[len(u.Path()):]
	return parser.URL(parts.Scheme + "://" + parts.Host + parts.Path + query), true
}
