package parser

import (
	"fmt"
	"strings"
	"time"
)

// Kind says how a document refers to a URL. The values are stored in crawl
// folders, so new kinds go at the end.
type Kind uint8

// The kinds of link.
const (
	Anchor   Kind = iota // <a> and <area>
	Frame                // <frame> and <iframe>
	Redirect             // the Location of a 301, 302, 303, 307 or 308
	Refresh              // a meta refresh or a Refresh header
	Related              // a link relation that leads to another page: next, canonical, alternate…
	Feed                 // an announced RSS or Atom feed
	Sitemap              // a sitemap named by robots.txt, a sitemap index or a link relation
	Listed               // a URL listed in a sitemap or a feed
	Embed                // what a browser loads to show the page: images, scripts, styles, media
	Form                 // the action of a form
	Meta                 // a URL in a <meta> element, or Content-Location
	Mention              // any other reference: cite, data-href, onclick, other link relations
	Variant              // an embed that Common Crawl does not count: srcset, a lazy image, an import, a URL in a style sheet
)

func kindNames() []string {
	return []string{"anchor", "frame", "redirect", "refresh", "related", "feed", "sitemap", "listed", "embed", "form", "meta", "mention", "variant"}
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if names := kindNames(); int(k) < len(names) {
		return names[k]
	}
	return fmt.Sprintf("kind-%d", uint8(k))
}

// MarshalText returns the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a kind's name.
func (k *Kind) UnmarshalText(text []byte) error {
	for i, name := range kindNames() {
		if name == string(text) {
			*k = Kind(i)
			return nil
		}
	}
	return fmt.Errorf("%q is not a link type; use one of %s", text, strings.Join(kindNames(), ", "))
}

// Link is one reference from a document to a URL.
type Link struct {
	URL       URL
	Kind      Kind
	Nofollow  bool   // by rel, a robots meta element or X-Robots-Tag
	IsInstant bool   // a [Refresh] within five seconds, which a reader takes for a redirect
	Text      string // of an anchor, or a feed entry's title; at most 128 characters
	Offset    int    // where the link stands in [Page.Text]

	// Modified is when a sitemap or feed says that the target last changed, in UTC.
	// It is zero if none does, and is only a claim: it may even lie in the future.
	Modified time.Time
}

// relationKind classifies the rel and type of a <link> element or Link header.
func relationKind(rel, mediaType string) Kind {
	kind := Mention
	for word := range strings.FieldsSeq(strings.ToLower(rel)) {
		switch word {
		case "stylesheet", "icon", "apple-touch-icon", "preload", "modulepreload", "manifest":
			return Embed
		case "sitemap":
			return Sitemap
		case "alternate":
			mediaType, _, _ = strings.Cut(strings.ToLower(mediaType), ";")
			switch strings.TrimSpace(mediaType) {
			case "application/rss+xml", "application/atom+xml":
				kind = Feed
			case "", "text/html", "application/xhtml+xml":
				kind = Related
			}
		case "canonical", "next", "prev", "previous", "first", "last", "up", "start", "home", "top",
			"index", "contents", "toc", "chapter", "section", "subsection", "appendix", "glossary",
			"help", "author", "license", "copyright", "archives":
			kind = Related
		case "search":
			if mediaType == "" { // with a type, it is an OpenSearch description
				kind = Related
			}
		}
	}
	return kind
}

func hasNofollow(rel string) bool { return hasRelation(rel, "nofollow") }

// hasRelation reports whether a rel attribute holds a word.
func hasRelation(rel, relation string) bool {
	for word := range strings.FieldsFuncSeq(rel, isListSeparator) {
		if strings.EqualFold(word, relation) {
			return true
		}
	}
	return false
}

func isListSeparator(c rune) bool { return c == ',' || c == ';' || c <= ' ' }
