package audit

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Query says which requests to audit. The zero value is all of them.
type Query struct {
	Subject  Subject
	From, To time.Time // To is not included; either may be zero

	// Each, if set, is given every request that is counted, by host and then time.
	Each func(Request)
}

func (q Query) overlaps(first, last time.Time) bool {
	return !last.Before(q.From) && (q.To.IsZero() || first.Before(q.To))
}

// Subject is a host with all hosts under it, or an address. The zero value is everyone.
type Subject struct {
	domain string
	addr   netip.Addr
}

// ParseSubject reads a host, a domain or an IP address, alone or in a URL.
func ParseSubject(typed string) (Subject, error) {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(typed), "*"), ".")
	if addr, err := netip.ParseAddr(name); err == nil {
		return Subject{addr: addr.Unmap()}, nil
	}
	raw := name
	if !strings.Contains(name, "://") {
		raw = "http://" + name
	}
	// The URL parser would take a number for an address, and a network for an address and a path.
	_, notNetwork := netip.ParsePrefix(name)
	if u, err := parser.ParseURL(raw); err == nil && notNetwork != nil && strings.Trim(name, "0123456789.") != "" {
		if addr, err := netip.ParseAddr(strings.Trim(u.Host(), "[]")); err == nil {
			return Subject{addr: addr.Unmap()}, nil
		}
		if domain, err := release.ParseName(u.Host()); err == nil {
			return Subject{domain: domain}, nil
		}
	}
	return Subject{}, fmt.Errorf("%.100q is not a host, a domain or one IP address", typed)
}

func (s Subject) String() string {
	if s.addr.IsValid() {
		return s.addr.String()
	}
	return s.domain
}

func (s Subject) isEveryone() bool { return s == Subject{} }

func (s Subject) covers(host string, addr netip.Addr) bool {
	if s.addr.IsValid() {
		return addr == s.addr
	}
	return s.domain == "" || host == s.domain || strings.HasSuffix(host, "."+s.domain)
}

func (s Subject) topics() []locator.Topic {
	switch {
	case s.addr.IsValid():
		return []locator.Topic{locator.Address(s.addr)}
	case s.domain != "":
		return []locator.Topic{locator.Domain(s.domain)}
	}
	return nil
}
