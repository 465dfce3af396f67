package parser

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/weppos/publicsuffix-go/publicsuffix"
)

// The limits of a URL that is accepted or extracted. The WHATWG parser's time grows
// with the length times the number of segments.
const (
	maxURLLength = 8192
	maxSlashes   = 256
)

// URL is an absolute URL as a browser would request it (WHATWG URL Standard),
// without credentials or fragment. It always has the form scheme://host[:port]/…
// and holds only printable ASCII. Make one with [ParseURL] or [URL.Resolve].
type URL string

// ParseURL reads an absolute http or https URL.
func ParseURL(raw string) (URL, error) {
	if !isWithinLimits(raw) {
		return "", fmt.Errorf("the URL has more than %d bytes or %d slashes", maxURLLength, maxSlashes)
	}
	u, ok := new(resolver).resolve(raw)
	if !ok {
		return "", errors.New("not a valid URL")
	}
	if !u.IsWeb() {
		return "", errors.New("not an http or https URL")
	}
	return u, nil
}

// Resolve returns the URL that ref names on a UTF-8 page at u. It reports false
// when ref is malformed or names no host, as mailto: and javascript: do.
func (u URL) Resolve(ref string) (URL, bool) {
	r := newResolver(u, nil)
	return r.resolve(ref)
}

// IsWeb reports whether the scheme is http or https.
func (u URL) IsWeb() bool {
	return strings.HasPrefix(string(u), "http://") || u.IsSecure()
}

// IsSecure reports whether the scheme is https.
func (u URL) IsSecure() bool { return strings.HasPrefix(string(u), "https://") }

// Origin returns scheme://host[:port].
func (u URL) Origin() string {
	_, end := u.authority()
	return string(u[:end])
}

// Authority returns host[:port], as sent in the Host header.
func (u URL) Authority() string {
	start, end := u.authority()
	return string(u[start:end])
}

// Host returns the host name without port or trailing dot. An IPv6 address
// keeps its brackets.
func (u URL) Host() string {
	if rest, ok := cutWebScheme(string(u)); ok { // every link is asked several times, so the usual case is quick
		end := hostBytes.SpanString(rest)
		if 0 < end && end < len(rest) && rest[end-1] != '.' && (rest[end] == '/' || rest[end] == ':') {
			return rest[:end]
		}
	}
	host := u.Authority()
	if i := strings.LastIndexByte(host, ':'); i >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:i]
	}
	return strings.TrimRight(host, ".")
}

// Target returns the path and query, as sent in the request line.
func (u URL) Target() string {
	_, end := u.authority()
	return string(u[end:])
}

// Path returns the path, still percent-encoded.
func (u URL) Path() string {
	path, _, _ := strings.Cut(u.Target(), "?")
	return path
}

// Query returns what follows the question mark, still percent-encoded.
func (u URL) Query() string {
	_, query, _ := strings.Cut(string(u), "?")
	return query
}

func (u URL) authority() (start, end int) {
	start = min(strings.IndexByte(string(u), ':')+len("://"), len(u))
	if n := strings.IndexByte(string(u[start:]), '/'); n >= 0 {
		return start, start + n
	}
	return start, len(u)
}

// Site returns the registered domain of host by the whole public suffix list,
// so that two blogs on one hosting service are two sites. An IP address or a
// public suffix is its own site.
func Site(host string) string {
	if isAddress(host) {
		return host
	}
	rule := publicsuffix.DefaultList.Find(host, nil)
	rest := rule.Decompose(host)[0] // what precedes the suffix
	return host[strings.LastIndexByte(rest, '.')+1:]
}

func isAddress(host string) bool {
	mayBe := host != "" && isDigit(host[len(host)-1]) || strings.Contains(host, ":")
	if !mayBe { // an error would be allocated
		return false
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}

// SuffixList names the version of the public suffix list that [Site] goes by.
const SuffixList = publicsuffix.ListVersion
