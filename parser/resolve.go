package parser

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sidecrawl/sidecrawl/internal/htmlscan"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

// resolver resolves references against one base. Plain references are joined by
// hand, ten times faster than the WHATWG parser that takes all the others. A
// fuzz test holds the two to the same answers.
type resolver struct {
	base    URL
	origin  string // empty unless the base is http or https
	dir     string // the base, up to and including the last slash of its path
	strings *arena
	charset encoding.Encoding // of the page; nil for UTF-8
	parsed  *whatwg.Url       // the base, parsed on first need
}

func newResolver(base URL, charset encoding.Encoding) resolver {
	r := resolver{base: base, charset: charset}
	if base.IsWeb() {
		r.origin = base.Origin()
		r.dir = string(base[:len(r.origin)+strings.LastIndexByte(base.Path(), '/')+1])
	}
	return r
}

func (r *resolver) resolve(ref string) (URL, bool) {
	if !isWithinLimits(ref) {
		return "", false
	}
	u, ok := r.join(ref)
	if !ok && !isHostless(ref) {
		u, ok = r.join(r.escape(ref))
		if !ok {
			u, ok = r.parse(ref)
		}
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
	if strings.HasPrefix(ref, "//") && r.origin != "" {
		ref = r.strings.concat(r.origin[:strings.IndexByte(r.origin, '/')], ref)
	}
	if rest, ok := cutWebScheme(ref); ok {
		return r.joinAbsolute(ref, rest)
	}
	if ref == "" || r.origin == "" {
		return "", false
	}
	head := r.dir
	switch ref[0] {
	case '?':
		head = string(r.base[:len(r.origin)+len(r.base.Path())])
	case '/':
		head = r.origin
	default:
		if first, _, _ := strings.Cut(ref, "/"); strings.Contains(first, ":") {
			return "", false
		}
		ref = strings.TrimPrefix(ref, "./")
		for ; strings.HasPrefix(ref, "../"); ref = ref[len("../"):] {
			if len(head) > len(r.origin)+1 {
				head = head[:strings.LastIndexByte(head[:len(head)-1], '/')+1]
			}
		}
	}
	if !isPlainTarget(ref) {
		return "", false
	}
	return URL(r.strings.concat(head, ref)), true
}

// joinAbsolute takes a reference, and what follows its scheme.
func (r *resolver) joinAbsolute(ref, rest string) (URL, bool) {
	end := hostBytes.SpanString(rest)
	if !isPlainHost(rest[:end]) {
		return "", false
	}
	target := rest[end:]
	if strings.HasPrefix(target, ":") {
		port, _, _ := strings.Cut(target[1:], "/")
		if !isPlainPort(port) {
			return "", false
		}
		target = target[1+len(port):]
	}
	if target == "" || target[0] == '?' {
		ref = ref[:len(ref)-len(target)] + "/" + target
		target = "/" + target
	}
	return URL(ref), target[0] == '/' && isPlainTarget(target)
}

// escape does the commonest rewriting: it drops the spaces around a reference, and encodes
// those inside, and text that is not ASCII. It leaves anything else for [resolver.join] to refuse.
func (r *resolver) escape(ref string) string {
	if r.charset != nil && strings.Contains(ref, "?") || !utf8.ValidString(ref) {
		return ""
	}
	ref = strings.Trim(ref, " \t\r\n")
	out := make([]byte, 0, 2*len(ref))
	for _, c := range []byte(ref) {
		if c == ' ' || c == '"' || c >= utf8.RuneSelf {
			out = appendEscape(out, c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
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

// The bytes that stay as they are in each part of a URL. A path may also hold "." and "%",
// but those need a look.
const plainInPath = alphanumeric + "/-=&+,:;!$*()@_~[]|"

var (
	hostBytes  = htmlscan.NewSet(lowerCase + "0123456789.-")
	pathBytes  = htmlscan.NewSet(plainInPath + "'")
	queryBytes = htmlscan.NewSet(plainInPath + ".%?{}^`\\")
)

// isPlainTarget reports whether a path and query need no encoding, and have no segment that may be "." or "..".
func isPlainTarget(target string) bool {
	for i := pathBytes.SpanString(target); i < len(target); i += 1 + pathBytes.SpanString(target[i+1:]) {
		rest := target[i:]
		startsSegment := i == 0 || target[i-1] == '/'
		switch rest[0] {
		case '?':
			return queryBytes.SpanString(rest) == len(rest)
		case '.', '%':
			if startsSegment && mayBeDots(rest) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// mayBeDots reports whether the segment that path starts with may be "." or "..", in any spelling.
func mayBeDots(path string) bool {
	if rest, ok := strings.CutPrefix(path, "."); ok {
		return rest == "" || !isAlphanumeric(rest[0])
	}
	return strings.HasPrefix(path, "%2e") || strings.HasPrefix(path, "%2E")
}

// isPlainHost reports whether host, which is made of [hostBytes], is an IPv4 address in its
// usual form, or a name that can be neither another form of one nor punycode.
func isPlainHost(host string) bool {
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last != "" && isDigit(last[0]) {
		addr, err := netip.ParseAddr(host)
		return err == nil && addr.Is4()
	}
	return last != "" && isLower(last[0]) && !strings.Contains(host, "--")
}

// isPlainPort reports whether port is in its shortest form and no scheme's default.
func isPlainPort(port string) bool {
	n, err := strconv.ParseUint(port, 10, 16)
	return err == nil && port[0] != '0' && n != 80 && n != 443
}
