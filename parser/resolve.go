package parser

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

// resolver resolves references against one base. Plain references are joined by
// hand, ten times faster than the WHATWG parser that takes all the others. A
// fuzz test holds the two to the same answers.
type resolver struct {
	base    URL
	origin  string
	dir     string            // the base's path, up to and including its last slash
	charset encoding.Encoding // of the page; nil for UTF-8
	parsed  *whatwg.Url       // the base, parsed on first need
}

func newResolver(base URL, charset encoding.Encoding) resolver {
	path := base.Path()
	return resolver{base: base, origin: base.Origin(), dir: path[:strings.LastIndexByte(path, '/')+1], charset: charset}
}

func (r *resolver) resolve(ref string) (URL, bool) {
	if !isWithinLimits(ref) || isHostless(ref) {
		return "", false
	}
	u, ok := r.join(ref)
	if !ok {
		u, ok = r.parse(ref)
	}
	return u, ok && isWithinLimits(string(u))
}

func isWithinLimits(s string) bool {
	return len(s) <= maxSlashes || len(s) <= maxURLLength && strings.Count(s, "/")+strings.Count(s, `\`) <= maxSlashes
}

// isHostless spots the commonest references that name no host, to spare them the parser.
func isHostless(ref string) bool {
	switch scheme, rest, _ := strings.Cut(ref, ":"); scheme {
	case "mailto", "javascript", "data", "tel":
		return rest != "" && rest[0] > ' ' && rest[0] != '/'
	}
	return false
}

// join resolves ref if no part of it needs rewriting.
func (r *resolver) join(ref string) (URL, bool) {
	if ref == "" || !isPlain(ref) {
		return "", false
	}
	if strings.HasPrefix(ref, "//") && r.base.IsWeb() {
		ref = r.origin[:strings.IndexByte(r.origin, '/')] + ref
	}
	if rest, ok := cutWebScheme(ref); ok {
		authority, target, found := strings.Cut(rest, "/")
		host, port, hasPort := strings.Cut(authority, ":")
		if !isPlainHost(host) || hasPort && !isPlainPort(port) || hasDotSegment(target) {
			return "", false
		}
		if !found {
			ref += "/"
		}
		return URL(ref), true
	}
	if !r.base.IsWeb() {
		return "", false
	}
	if ref[0] == '?' {
		return URL(r.origin + r.base.Path() + ref), true
	}
	dir := r.dir
	if ref[0] == '/' {
		dir = ""
	} else if first, _, _ := strings.Cut(ref, "/"); strings.Contains(first, ":") {
		return "", false
	}
	ref = strings.TrimPrefix(ref, "./")
	for strings.HasPrefix(ref, "../") {
		ref = ref[len("../"):]
		if len(dir) > 1 {
			dir = dir[:strings.LastIndexByte(dir[:len(dir)-1], '/')+1]
		}
	}
	if hasDotSegment(ref) {
		return "", false
	}
	return URL(r.origin + dir + ref), true
}

func (r *resolver) parse(ref string) (URL, bool) {
	ref = r.encodeQuery(ref)
	var (
		u   *whatwg.Url
		err error
	)
	if r.base == "" {
		u, err = whatwg.Parse(ref)
	} else {
		if r.parsed == nil {
			if r.parsed, err = whatwg.Parse(string(r.base)); err != nil {
				return "", false
			}
		}
		u, err = r.parsed.Parse(ref)
	}
	if err != nil || strings.Trim(u.Hostname(), ".") == "" {
		return "", false
	}
	// Search() is empty for a bare "?", which a browser does send.
	query := u.Search()
	if query == "" && strings.HasSuffix(u.Href(true), "?") {
		query = "?"
	}
	path := u.Pathname()
	if path == "" {
		path = "/"
	}
	return URL(u.Scheme() + "://" + strings.ToLower(u.Host()) + path + query), true
}

// encodeQuery writes the query's non-ASCII characters in the page's own
// charset, as browsers do; the path is always UTF-8.
func (r *resolver) encodeQuery(ref string) string {
	path, query, found := strings.Cut(ref, "?")
	if r.charset == nil || !found {
		return ref
	}
	out := []byte(path + "?")
	encoder := encoding.HTMLEscapeUnsupported(r.charset.NewEncoder())
	for _, c := range query {
		if c < utf8.RuneSelf {
			out = append(out, byte(c))
			continue
		}
		encoded, _ := encoder.Bytes(utf8.AppendRune(nil, c))
		for _, b := range encoded {
			if isAlphanumeric(b) {
				out = append(out, b)
			} else {
				out = appendEscape(out, b)
			}
		}
	}
	return string(out)
}

func cutWebScheme(ref string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(ref, "https://")
	if ok {
		return rest, true
	}
	return strings.CutPrefix(ref, "http://")
}

// isPlain reports whether s has only bytes that stay as they are in both a path
// and a query.
func isPlain(s string) bool {
	// A set of bits, because a branch for each class of byte is mispredicted at every word.
	const digits, letters = (1<<10 - 1) << '0', (1<<26 - 1) << 1
	plain := [4]uint64{
		digits | 1<<'/' | 1<<'.' | 1<<'-' | 1<<'?' | 1<<'=' | 1<<'&' | 1<<'%' | 1<<'+' | 1<<',' | 1<<':' | 1<<';' | 1<<'!' | 1<<'$' | 1<<'*' | 1<<'(' | 1<<')',
		letters | letters<<32 | 1<<('@'-64) | 1<<('_'-64) | 1<<('~'-64),
	}
	for i := range len(s) {
		if c := s[i]; plain[c>>6]>>(c&63)&1 == 0 {
			return false
		}
	}
	return true
}

// isPlainHost reports whether host is an IPv4 address in its usual form, or a lower-case
// name without a port that can be neither another form of one nor punycode.
func isPlainHost(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last != "" && isDigit(last[0]) {
		addr, err := netip.ParseAddr(host)
		return err == nil && addr.Is4()
	}
	if last == "" || !isLower(last[0]) || strings.Contains(host, "--") {
		return false
	}
	for i := range len(host) {
		if c := host[i]; !isLower(c) && !isDigit(c) && c != '.' && c != '-' {
			return false
		}
	}
	return true
}

// isPlainPort reports whether port is in its shortest form and no scheme's default.
func isPlainPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && port[0] != '0' && n != 80 && n != 443
}

// hasDotSegment reports whether a segment of target's path may be "." or "..".
func hasDotSegment(target string) bool {
	path, _, _ := strings.Cut(target, "?")
	return strings.HasPrefix(path, ".") || strings.HasPrefix(path, "%2") || strings.Contains(path, "/.") || strings.Contains(path, "/%2")
}
