package release

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/weppos/publicsuffix-go/publicsuffix"
	"golang.org/x/net/idna"
)

// Reverse turns www.example.com into com.example.www, and back. An IP address,
// which only our own graphs hold, stays as it is.
func Reverse(name string) string {
	if isAddress(name) {
		return name
	}
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

// DomainOf returns a host's registered domain by the ICANN section of the public
// suffix list alone, as Common Crawl does. A public suffix or an IP address is its
// own domain.
func DomainOf(host string) string {
	if isAddress(host) {
		return host
	}
	options := publicsuffix.FindOptions{IgnorePrivate: true, DefaultRule: publicsuffix.DefaultRule}
	if domain, err := publicsuffix.DomainFromListWithOptions(publicsuffix.DefaultList, host, &options); err == nil {
		return domain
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

func isAddress(host string) bool {
	if host == "" || host[0] != '[' && (host[len(host)-1] < '0' || host[len(host)-1] > '9') {
		return false
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}
