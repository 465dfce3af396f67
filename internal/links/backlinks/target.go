package backlinks

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

// ErrTarget reports text that names no page, host or domain.
var ErrTarget = errors.New("not a URL, host or domain")

// Target is a page, a host, or a domain with all its hosts. The zero value is everything.
type Target struct {
	Level release.Level
	Name  string

	prefix []byte // of the keys of its URLs
}

// ParseTarget reads a target as a person would type it. With an empty level, a scheme
// or a path makes it a page, a registered domain or public suffix is a domain, and
// any other name is a host. A page without a scheme stands for every scheme.
func ParseTarget(typed string, level release.Level) (Target, error) {
	text := strings.TrimSpace(typed)
	if addr, err := netip.ParseAddr(text); err == nil && addr.Is6() {
		text = "[" + text + "]"
	}
	isPage := strings.ContainsAny(text, "/?")
	before, _, hasScheme := strings.Cut(text, "://")
	hasScheme = hasScheme && !strings.ContainsAny(before, "/?")
	if !hasScheme {
		text = "http://" + strings.TrimPrefix(text, "//")
	}
	u, ok := parser.URL("").Resolve(text)
	_, nameErr := release.ParseName(u.Host())
	if !ok || !hasScheme && (nameErr != nil && u.Host()[0] != '[' || !isPage && strings.Contains(text, "@") || strings.HasPrefix(text, "http:///")) {
		return Target{}, fmt.Errorf("%q is %w", typed, ErrTarget)
	}
	host := u.Host()
	switch domain := release.DomainOf(host); {
	case level == release.Page, level == "" && isPage:
		if hasScheme || u.Authority() != host {
			return Target{release.Page, string(u), appendKey(nil, u)}, nil
		}
		return Target{release.Page, host + u.Target(), append(appendHost(nil, host), u.Target()+"\x00"...)}, nil
	case level == release.Domain, level == "" && host == domain:
		return Target{release.Domain, domain, appendHost(nil, domain)}, nil
	case level == release.Host, level == "":
		return Target{release.Host, host, append(appendHost(nil, host), '/')}, nil
	}
	return Target{}, fmt.Errorf("%q is not a level; use page, host or domain", level)
}

// prefixes returns those of the link records that lead to t from outside it or, with
// internal, from anywhere.
func (t Target) prefixes(internal bool) (all [][]byte) {
	sections := []byte{elsewhere, sameDomain, sameHost}
	if !internal && t.Level == release.Domain {
		sections = sections[:1]
	} else if !internal && t.Level == release.Host {
		sections = sections[:2]
	}
	for _, section := range sections {
		all = append(all, append([]byte{section}, t.prefix...))
	}
	return all
}
