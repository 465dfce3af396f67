package archive

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Key returns the sort key under which pywb looks a URL up.
func Key(u parser.URL) string { return newKeyer().key(u) }

// keyer makes keys by the Internet Archive's default rules, which pywb uses: the
// host reversed and without www; all in lower case, with escapes undone where they
// can be; no session id, empty or dot segment, or trailing slash; the query sorted.
type keyer struct {
	www, pathSession, querySession *regexp.Regexp
}

func newKeyer() keyer {
	return keyer{
		www:          regexp.MustCompile(`^www\d*\.`),
		pathSession:  regexp.MustCompile(`/\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)(/[^?]+\.aspx)`),
		querySession: regexp.MustCompile(`(?:(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}|cfid=[^&]+&cftoken=[^&]+)(?:&|$)`),
	}
}

func (k keyer) key(u parser.URL) string {
	host := u.Host()
	if strings.HasPrefix(host, "www") {
		host = host[len(k.www.FindString(host)):]
	}
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	key := strings.Join(labels, ",")
	if addr, err := netip.ParseAddr(strings.Trim(key, "[]")); err == nil {
		key = addr.String()
	}
	key += strings.TrimLeft(u.Authority()[len(u.Host()):], ".") + ")"

	target := path.Clean(minimalEscapes(u.Path()))
	if strings.Contains(target, "/(") {
		target = k.pathSession.ReplaceAllString(target, "$1")
	}
	key += target
	if u.Query() == "" {
		return key
	}
	if query := k.querySession.ReplaceAllString(minimalEscapes(u.Query()), ""); query != "" {
		pairs := strings.Split(query, "&")
		slices.SortFunc(pairs, func(a, b string) int { return slices.Compare(strings.SplitN(a, "=", 2), strings.SplitN(b, "=", 2)) })
		key += "?" + strings.Join(pairs, "&")
	}
	return key
}

// minimalEscapes undoes escapes until none is left, then escapes only what must be,
// and puts the result in lower case.
func minimalEscapes(s string) string {
	if !strings.ContainsAny(s, "% ") {
		return strings.ToLower(s)
	}
	var plain, out []byte
	for _, c := range []byte(s) {
		for plain = append(plain, c); len(plain) >= 3 && plain[len(plain)-3] == '%'; {
			value, err := strconv.ParseUint(string(plain[len(plain)-2:]), 16, 8)
			if err != nil {
				break
			}
			plain = append(plain[:len(plain)-3], byte(value))
		}
	}
	for _, c := range plain {
		if c <= ' ' || c > '~' || c == '#' || c == '%' {
			out = append(out, '%', "0123456789abcdef"[c>>4], "0123456789abcdef"[c&15])
		} else {
			out = append(out, c)
		}
	}
	return strings.ToLower(string(out))
}
