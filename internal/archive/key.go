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
	www, pathSession *regexp.Regexp
	querySessions    []*regexp.Regexp // each match is replaced by its first two groups
	lastPlain        byte             // the highest that is left unescaped
}

func newKeyer() keyer {
	return keyer{
		www:           regexp.MustCompile(`^www\d*\.`),
		pathSession:   regexp.MustCompile(`/\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)(/[^?]+\.aspx)`),
		querySessions: []*regexp.Regexp{regexp.MustCompile(`(?:` + strings.Join(sessionParameters(), "|") + `)(?:&|$)`)},
		lastPlain:     '~',
	}
}

func sessionParameters() []string {
	const id = `=[0-9a-z]{32}`
	return []string{`jsessionid` + id, `phpsessid` + id, `sid` + id, `aspsessionid[a-z]{8}=[a-z]{24}`, `cfid=[^&]+&cftoken=[^&]+`}
}

// CommonCrawlKeys returns the function that gives a URL's key in Common Crawl's index.
// That is [Key] but for three things: every leading www goes, only the last of a
// repeated session id does, and DEL is left unescaped.
func CommonCrawlKeys() func(parser.URL) string {
	k := newKeyer()
	k.www = regexp.MustCompile(`^(?:www\d*\.)+`)
	k.lastPlain = 0x7f
	k.querySessions = nil
	for _, parameter := range sessionParameters() {
		k.querySessions = append(k.querySessions, regexp.MustCompile(`^(.*)`+parameter+`(?:&(.*))?$`))
	}
	return k.key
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

	target := path.Clean(k.minimalEscapes(u.Path()))
	if strings.Contains(target, "/(") {
		target = k.pathSession.ReplaceAllString(target, "$1")
	}
	key += target
	if u.Query() == "" {
		return key
	}
	query := k.minimalEscapes(u.Query())
	if strings.Contains(query, "sid=") || strings.Contains(query, "sessionid") || strings.Contains(query, "cfid=") {
		for _, session := range k.querySessions {
			query = session.ReplaceAllString(query, "${1}${2}")
		}
	}
	if query != "" {
		pairs := strings.Split(query, "&")
		slices.SortFunc(pairs, func(a, b string) int { return slices.Compare(strings.SplitN(a, "=", 2), strings.SplitN(b, "=", 2)) })
		key += "?" + strings.Join(pairs, "&")
	}
	return key
}

// minimalEscapes undoes escapes until none is left, then escapes only what must be,
// and puts the result in lower case.
func (k keyer) minimalEscapes(s string) string {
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
		if c <= ' ' || c > k.lastPlain || c == '#' || c == '%' {
			out = append(out, '%', "0123456789abcdef"[c>>4], "0123456789abcdef"[c&15])
		} else {
			out = append(out, c)
		}
	}
	return strings.ToLower(string(out))
}
