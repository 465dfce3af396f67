package release

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/weppos/publicsuffix-go/publicsuffix"
	"golang.org/x/net/idna"
)

// Reverse turns www.example.com into com.example.www, and back. An IP address,
// which only our own graphs hold, stays as it is.
func Reverse(name string) string {
	if IsAddress(name) {
		return name
	}
	var reversed strings.Builder
	reversed.Grow(len(name))
	for dot := strings.LastIndexByte(name, '.'); dot >= 0; dot = strings.LastIndexByte(name, '.') {
		reversed.WriteString(name[dot+1:])
		reversed.WriteByte('.')
		name = name[:dot]
	}
	reversed.WriteString(name)
	return reversed.String()
}

// DomainOf returns a host's registered domain by the ICANN section of the public
// suffix list alone, as Common Crawl does. A public suffix or an IP address is its
// own domain.
func DomainOf(host string) string { return domainBy(publicsuffix.DefaultList, host) }

// StripsWWW reports whether r names its hosts as [WithoutWWW] does, which Common
// Crawl's releases did up to cc-main-2025-oct-nov-dec. Their ids cannot be put in
// order, but the old ones are a closed set: those of an earlier year, or of 2025 alone.
func (r *Release) StripsWWW() bool {
	rest, isCommonCrawl := strings.CutPrefix(r.ID, "cc-main-")
	return isCommonCrawl && rest < "2026" && !strings.HasPrefix(rest, "2025-26-")
}

// WithoutWWW drops one leading "www." if two labels remain.
func WithoutWWW(host string) string {
	if rest, ok := strings.CutPrefix(host, "www."); ok && strings.Contains(rest, ".") {
		return rest
	}
	return host
}

// ParseName reads a host name as a person would type it, and returns it in lower-case ASCII.
func ParseName(typed string) (string, error) {
	profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.VerifyDNSLength(true))
	name, err := profile.ToASCII(strings.TrimSuffix(strings.TrimSpace(typed), "."))
	if err != nil || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", fmt.Errorf("%q is not a host name", typed)
	}
	return name, nil
}

// IsAddress tells an IP address from a name.
func IsAddress(host string) bool {
	if host == "" || host[0] != '[' && (host[len(host)-1] < '0' || host[len(host)-1] > '9') {
		return false
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}
