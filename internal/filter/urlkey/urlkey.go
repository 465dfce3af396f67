// Package urlkey takes out of a URL what names the visitor and not the page: session ids
// and tracking parameters. URLs that are then equal are one page to a crawl.
package urlkey

import (
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Rules is an edition of what is taken out. A crawl's rows are filed under what is left, so it
// keeps the edition that it began with, and an edition never changes. The values are stored.
type Rules uint8

// The editions.
const (
	// SessionsByLength takes any long value of a parameter such as "session" for an id.
	SessionsByLength Rules = iota
	// SessionsAndTracking spares such a value if it is made of words, and takes out tracking parameters.
	SessionsAndTracking

	// Latest is the edition of a new crawl.
	Latest = SessionsAndTracking
)

// leastToken is the shortest value taken for a session id: a short sid is as often a story's.
const leastToken = 16

// Strip returns u less what does not name the page.
func (r Rules) Strip(u parser.URL) parser.URL {
	if strings.IndexByte(string(u), '=') < 0 {
		return u
	}
	left := r.withoutSession(string(u))
	if r >= SessionsAndTracking {
		left = withoutTracking(left)
	}
	if len(left) == len(u) {
		return u
	}
	// What is left may have gained a dot segment or, if an id stood in the host, lost its server.
	if tidy, err := parser.ParseURL(left); err == nil && tidy.Origin() == u.Origin() {
		return tidy
	}
	return u
}

func (r Rules) withoutSession(s string) string {
	for from := 0; ; {
		n := strings.IndexByte(s[from:], '=')
		if n < 0 {
			return s
		}
		equals := from + n
		start := strings.LastIndexAny(s[from:equals], "?&;") + from
		end := len(s)
		if n := strings.IndexAny(s[equals:], "?&;/"); n >= 0 {
			end = equals + n
		}
		if start < from || !r.isSession(strings.ToLower(s[start+1:equals]), s[equals+1:end]) {
			from = equals + 1
			continue
		}
		if s[start] == '?' && end < len(s) {
			start, end = start+1, end+1
		}
		s, from = s[:start]+s[end:], start-1
	}
}

func (r Rules) isSession(name, value string) bool {
	switch name {
	case "jsessionid", "phpsessid", "cfid", "cftoken", "zenid", "oscsid":
		return true
	case "sid", "sess", "session", "sessid", "sessionid", "session_id", "session-id":
		return len(value) >= leastToken && (r == SessionsByLength || !isPhrase(value))
	}
	return strings.HasPrefix(name, "aspsessionid")
}

func withoutTracking(s string) string {
	path, query, _ := strings.Cut(s, "?")
	isTracked := false
	for pair := range strings.SplitSeq(query, "&") {
		isTracked = isTracked || isTracking(pair)
	}
	if !isTracked {
		return s
	}
	kept, separator := path, "?"
	for pair := range strings.SplitSeq(query, "&") {
		if pair != "" && !isTracking(pair) {
			kept, separator = kept+separator+pair, "&"
		}
	}
	return kept
}

// isTracking knows whole names only: utm_zone, for one, is a place on a map.
func isTracking(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	switch strings.ToLower(name) {
	case "utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "utm_id", "utm_name", "utm_reader", "utm_referrer",
		"utm_source_platform", "utm_creative_format", "utm_marketing_tactic",
		"gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "yclid", "twclid", "ttclid", "li_fat_id",
		"mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp",
		"mtm_source", "mtm_medium", "mtm_campaign", "mtm_keyword", "mtm_content", "pk_source", "pk_medium", "pk_campaign", "pk_kwd":
		return true
	}
	return false
}
