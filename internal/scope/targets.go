package scope

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Targets is a set of things that an operator names, to block, slow or allow them:
//
//	example.com              a host and all hosts under it
//	example.com/private/     URLs of that host that start so, on any scheme or port
//	192.0.2.7, 192.0.2.0/24  every host at these addresses
//	/calendar/, \.php$       a regular expression, searched for in the URL
//
// The zero value is empty.
type Targets struct {
	domains  map[string]bool
	prefixes map[string][]string // by host
	networks []netip.Prefix
	patterns []*regexp.Regexp
}

// ParseTarget returns the one spelling of a target, which it accepts again.
func ParseTarget(typed string) (string, error) { return new(Targets).add(typed) }

// Add adds targets, stopping at the first that is malformed.
func (t *Targets) Add(targets ...string) error {
	for _, target := range targets {
		if _, err := t.add(target); err != nil {
			return err
		}
	}
	return nil
}

func (t *Targets) add(typed string) (string, error) {
	if t.domains == nil {
		t.domains, t.prefixes = map[string]bool{}, map[string][]string{}
	}
	typed = strings.TrimSpace(typed)
	if network, ok := parseNetwork(typed); ok {
		t.networks = append(t.networks, network)
		return networkName(network), nil
	}
	plain := strings.TrimPrefix(strings.TrimPrefix(typed, "*."), ".")
	if !strings.HasSuffix(plain, ".*") {
		plain = strings.TrimSuffix(plain, "*")
	}
	if typed == "" || strings.ContainsAny(typed, " \t") {
		return "", fmt.Errorf("%.100q is not one host, URL, address or pattern", typed)
	}
	if strings.ContainsAny(typed[:1], "/?(") || strings.ContainsAny(plain, `*^$\[|`) {
		pattern, err := compilePattern(typed)
		if err != nil {
			return "", err
		}
		t.patterns = append(t.patterns, pattern)
		return pattern.String(), nil
	}
	if extension := strings.ToLower(plain); plain != typed && (isNotText(extension) || slices.Contains([]string{"html", "htm", "php", "asp", "aspx", "jsp", "xml"}, extension)) {
		return "", fmt.Errorf(`%q could be a domain or a type of file; write %s for the one or \.%[2]s$ for the other`, typed, plain)
	}

	if !strings.Contains(plain, "://") {
		plain = "http://" + plain
	}
	u, err := parser.ParseURL(plain)
	if err == nil {
		_, err = release.ParseName(u.Host())
	}
	// The URL parser would take 192.0.2 for 192.0.0.2, and the 33 of 10.0.0.0/33 for a path.
	if err != nil || strings.Trim(typed, "0123456789./") == "" {
		return "", fmt.Errorf("%.100q is not a host, URL, address or pattern", typed)
	}
	if u.Target() == "/" {
		t.domains[u.Host()] = true
		return u.Host(), nil
	}
	prefix := spelling(u)
	t.prefixes[u.Host()] = append(t.prefixes[u.Host()], prefix)
	return u.Host() + prefix, nil
}

// spelling returns u's path and query in one form, so that /%7Euser is /~user.
func spelling(u parser.URL) string { return parser.URL(parser.Equivalence{}.Key(u)).Target() }

// compilePattern refuses what was meant in another language, such as a shell's or an ad
// blocker's, and would silently match too little or everything.
func compilePattern(typed string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(strings.Replace(typed[:1], "?", `\?`, 1) + typed[1:])
	switch inner := strings.ReplaceAll(strings.TrimSuffix(typed, "*"), ".*", ""); {
	case err != nil:
		return nil, fmt.Errorf(`%.100q is not a regular expression (write ".*" for any text): %w`, typed, err)
	case strings.Contains(inner, "*") && !strings.ContainsAny(inner, `^$\[(|`):
		return nil, fmt.Errorf(`%.100q would be read as a regular expression; write ".*" for any text`, typed)
	case pattern.MatchString(""):
		return nil, fmt.Errorf("%.100q is a regular expression that matches every URL", typed)
	}
	return pattern, nil
}

func parseNetwork(typed string) (netip.Prefix, bool) {
	if addr, err := netip.ParseAddr(strings.Trim(typed, "[]")); err == nil {
		return netip.PrefixFrom(addr, addr.BitLen()), true
	}
	network, err := netip.ParsePrefix(typed)
	return network.Masked(), err == nil
}

func networkName(network netip.Prefix) string {
	if network.IsSingleIP() {
		return network.Addr().String()
	}
	return network.String()
}

// Match returns a target that covers u, whose host is at addr if that is known.
func (t *Targets) Match(u parser.URL, addr netip.Addr) (target string, ok bool) {
	if t.domains == nil {
		return "", false
	}
	if target, ok := t.MatchHost(u.Host(), addr); ok {
		return target, true
	}
	if prefixes := t.prefixes[u.Host()]; len(prefixes) > 0 {
		target := spelling(u)
		if i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(target, prefix) }); i >= 0 {
			return u.Host() + prefixes[i], true
		}
	}
	return firstMatch(t.patterns, u)
}

// MatchHost returns a target that covers the whole of a host.
func (t *Targets) MatchHost(host string, addr netip.Addr) (target string, ok bool) {
	for name := host; name != "" && len(t.domains) > 0; _, name, _ = strings.Cut(name, ".") {
		if t.domains[name] {
			return name, true
		}
	}
	if len(t.networks) > 0 && !addr.IsValid() {
		addr, _ = netip.ParseAddr(strings.Trim(host, "[]")) // zero, and in no network, unless the host is an address
	}
	if i := slices.IndexFunc(t.networks, func(n netip.Prefix) bool { return n.Contains(addr) }); i >= 0 {
		return networkName(t.networks[i]), true
	}
	return "", false
}

// HasAddresses reports whether matching can depend on a host's address.
func (t *Targets) HasAddresses() bool { return len(t.networks) > 0 }

// HasPrefixOn reports whether a target names part of host.
func (t *Targets) HasPrefixOn(host string) bool { return len(t.prefixes[host]) > 0 }

// MayMatch reports whether any URL of host could match.
func (t *Targets) MayMatch(host string, addr netip.Addr) bool {
	_, ok := t.MatchHost(host, addr)
	return ok || t.HasPrefixOn(host) || len(t.patterns) > 0
}
