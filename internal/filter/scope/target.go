package scope

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/parser"
)

// target is one of [Targets]: a pattern, a network, a trap's name, or a host and perhaps how its URLs start.
type target struct {
	pattern      *regexp.Regexp
	network      netip.Prefix
	host, prefix string
	trap         string // the second part of its name; the first is in host
}

func (t target) String() string {
	switch {
	case t.pattern != nil:
		return t.pattern.String()
	case t.network.IsSingleIP():
		return t.network.Addr().String()
	case t.network.IsValid():
		return t.network.String()
	case t.trap != "":
		return t.host + " " + t.trap
	case t.prefix != "":
		return t.host + t.prefix
	case isFileName(t.host):
		return "http://" + t.host
	case isOneWord(t.host):
		return "." + t.host
	}
	return t.host
}

// ParseTarget returns the one spelling of a target, which it accepts again.
func ParseTarget(typed string) (string, error) {
	t, err := parseTarget(typed)
	if err != nil {
		return "", err
	}
	return t.String(), nil
}

func parseTarget(typed string) (t target, err error) {
	typed = strings.TrimSpace(typed)
	if network, ok := parseNetwork(typed); ok {
		return target{network: network}, nil
	}
	if words := strings.Fields(typed); len(words) == 2 && pattern.IsName(words[1]) {
		return parseTrap(words[0], words[1])
	}
	plain := strings.TrimPrefix(strings.TrimPrefix(typed, "*."), ".")
	if !strings.HasSuffix(plain, ".*") {
		plain = strings.TrimSuffix(plain, "*")
	}
	switch {
	case typed == "" || strings.ContainsAny(typed, " \t"):
		return t, fmt.Errorf("%.100q is not one host, URL, address or pattern", typed)
	case strings.Trim(typed, "0123456789.*/") == "" && !strings.HasPrefix(typed, "/"): // the URL parser would take 192.0.2 for 192.0.0.2
		return t, notAnAddress(typed)
	case strings.ContainsAny(typed[:1], "/?(") || strings.ContainsAny(plain, `*^$\[|`):
		t.pattern, err = compilePattern(typed)
		return t, err
	}
	return parsePlace(typed, plain)
}

func parseTrap(site, name string) (t target, err error) {
	if !release.IsAddress(site) {
		site, err = release.ParseName(site)
	}
	if err != nil {
		return t, fmt.Errorf("a trap's name starts with its site, and has no quotes: %w", err)
	}
	return target{host: site, trap: name}, nil
}

// parsePlace reads a host or the start of a URL. plain is typed without its wildcards.
func parsePlace(typed, plain string) (target, error) {
	hasScheme, raw := strings.Contains(plain, "://"), plain
	if !hasScheme {
		raw = "http://" + plain
	}
	u, err := parser.ParseURL(raw)
	if err == nil && !release.IsAddress(u.Host()) {
		_, err = release.ParseName(u.Host())
	}
	// The URL parser would take an e-mail address for a login, and so for all of its domain.
	authority, _, _ := strings.Cut(plain, "/")
	if err != nil || strings.Contains(authority, "@") {
		return target{}, fmt.Errorf("%.100q is not a host, URL, address or pattern", typed)
	}
	network, isAddress := parseNetwork(u.Host())
	switch host := u.Host(); {
	case isAddress && !strings.Contains(strings.ToLower(typed), host):
		return target{}, notAnAddress(typed)
	case u.Target() != "/":
		return target{host: host, prefix: spelling(u)}, nil
	case isAddress:
		return target{network: network}, nil
	case hasScheme:
	case isFileName(host):
		return target{}, fmt.Errorf(`%q could be a domain or a file; write http://%s for the one or %s$ for the other`, typed, host, regexp.QuoteMeta(strings.Trim(typed, "*")))
	case isOneWord(host) && !strings.HasPrefix(strings.TrimPrefix(typed, "*"), "."):
		return target{}, fmt.Errorf("%q could be a top-level domain or part of a URL; write .%s for the one or /%[2]s for the other", typed, host)
	}
	return target{host: u.Host()}, nil
}

func notAnAddress(typed string) error {
	return fmt.Errorf("%.100q is not an address; write one as 192.0.2.7, and a network as 192.0.2.0/24", typed)
}

func isOneWord(host string) bool { return !strings.Contains(host, ".") && host != "localhost" }

// isFileName reports whether a host is more likely a file, as wp-login.php is, or a type of file.
func isFileName(host string) bool {
	extension := host[strings.LastIndexByte(host, '.')+1:]
	return isNotText(host) || slices.Contains([]string{"html", "htm", "php", "asp", "aspx", "jsp", "xml", "pdf"}, extension)
}

// spelling returns u's path and query in one form, so that /%7Euser is /~user.
func spelling(u parser.URL) string { return parser.URL(parser.Equivalence{}.Key(u)).Target() }

// compilePattern refuses what was meant in another language, such as a shell's or an ad
// blocker's, and would silently match too little or everything.
func compilePattern(typed string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(strings.Replace(typed[:1], "?", `\?`, 1) + typed[1:])
	switch inner := strings.ReplaceAll(strings.TrimSuffix(typed, "*"), ".*", ""); {
	case err != nil:
		return nil, fmt.Errorf(`%.100q is not a regular expression (write ".*" for any text): %w`, typed, err)
	case strings.Contains(inner, "*") && !strings.ContainsAny(inner, `^$\[(|`):
		return nil, fmt.Errorf(`%.100q would be read as a regular expression; write ".*" for any text`, typed)
	case strings.ContainsFunc(typed, func(c rune) bool { return c > '~' }):
		return nil, fmt.Errorf("%.100q can match no URL: write é as %%C3%%A9, and a host in punycode, as sidecrawl why prints them", typed)
	case compiled.MatchString(""):
		return nil, fmt.Errorf("%.100q is a regular expression that matches every URL", typed)
	}
	return compiled, nil
}

func parseNetwork(typed string) (netip.Prefix, bool) {
	if addr, err := netip.ParseAddr(strings.Trim(typed, "[]")); err == nil {
		addr = addr.Unmap()
		return netip.PrefixFrom(addr, addr.BitLen()), true
	}
	network, err := netip.ParsePrefix(typed)
	return network.Masked(), err == nil
}
