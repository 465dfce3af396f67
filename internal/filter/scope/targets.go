package scope

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Targets is a set of things that an operator names, to block, slow or allow them:
//
//	example.com              a host and all hosts under it
//	.edu                     a top-level domain
//	example.com/private/     URLs of that host that start so, on any scheme or port
//	192.0.2.7, 192.0.2.0/24  every host at these addresses
//	/calendar/, \.php$       a regular expression, searched for in the URL
//	example.com /cal/*/*     a trap's name: the URLs of that site with that pattern
//
// The zero value is empty.
type Targets struct {
	domains  map[string]bool
	prefixes map[string][]string // by host
	traps    map[string][]string // by site
	networks map[netip.Prefix]bool
	lengths  []int // of the networks, each once
	patterns []*regexp.Regexp
}

// Add adds targets, stopping at the first that is malformed.
func (t *Targets) Add(typed ...string) error {
	for _, text := range typed {
		target, err := parseTarget(text)
		if err != nil {
			return err
		}
		t.add(target)
	}
	return nil
}

func (t *Targets) add(target target) {
	if t.domains == nil {
		t.domains = map[string]bool{}
		t.prefixes = map[string][]string{}
		t.traps = map[string][]string{}
		t.networks = map[netip.Prefix]bool{}
	}
	switch {
	case target.pattern != nil:
		t.patterns = append(t.patterns, target.pattern)
	case target.network.IsValid():
		t.networks[target.network] = true
		if !slices.Contains(t.lengths, target.network.Bits()) {
			t.lengths = append(t.lengths, target.network.Bits())
		}
	case target.trap != "":
		t.traps[target.host] = append(t.traps[target.host], target.trap)
	case target.prefix != "":
		t.prefixes[target.host] = append(t.prefixes[target.host], target.prefix)
	default:
		t.domains[target.host] = true
	}
}

// Match returns a target that covers u, whose host is at addr if that is known.
func (t *Targets) Match(u parser.URL, addr netip.Addr) (spelt string, ok bool) {
	if t.domains == nil {
		return "", false
	}
	if spelt, ok := t.MatchHost(u.Host(), addr); ok {
		return spelt, true
	}
	if prefixes := t.prefixes[u.Host()]; len(prefixes) > 0 {
		path := spelling(u)
		if i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) }); i >= 0 {
			return u.Host() + prefixes[i], true
		}
	}
	for _, name := range t.trapsOn(u.Host()) {
		if pattern.Has(u, name) {
			return target{host: parser.Site(u.Host()), trap: name}.String(), true
		}
	}
	return firstMatch(t.patterns, u)
}

func (t *Targets) trapsOn(host string) []string {
	if len(t.traps) == 0 {
		return nil
	}
	return t.traps[parser.Site(host)]
}

// Covers reports whether [Targets.Match] finds a target.
func (t *Targets) Covers(u parser.URL, addr netip.Addr) bool {
	_, ok := t.Match(u, addr)
	return ok
}

// MatchHost returns a target that covers the whole of a host.
func (t *Targets) MatchHost(host string, addr netip.Addr) (spelt string, ok bool) {
	for name := host; name != "" && len(t.domains) > 0; _, name, _ = strings.Cut(name, ".") {
		if t.domains[name] {
			return target{host: name}.String(), true
		}
	}
	if len(t.networks) > 0 && !addr.IsValid() {
		addr, _ = netip.ParseAddr(strings.Trim(host, "[]")) // zero, and in no network, unless the host is an address
	}
	for _, length := range t.lengths {
		if network, err := addr.Unmap().Prefix(length); err == nil && t.networks[network] {
			return target{network: network}.String(), true
		}
	}
	return "", false
}

// HasAddresses reports whether matching can depend on a host's address.
func (t *Targets) HasAddresses() bool { return len(t.networks) > 0 }

// HasPrefixOn reports whether a target names part of host.
func (t *Targets) HasPrefixOn(host string) bool {
	return len(t.prefixes[host])+len(t.trapsOn(host)) > 0
}

// MayMatch reports whether any URL of host could match.
func (t *Targets) MayMatch(host string, addr netip.Addr) bool {
	_, ok := t.MatchHost(host, addr)
	return ok || t.HasPrefixOn(host) || len(t.patterns) > 0
}
