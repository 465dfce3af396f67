package release

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weppos/publicsuffix-go/publicsuffix"

	"github.com/sidecrawl/sidecrawl/internal/base/textfile"
)

// ReadSuffixList returns [DomainOf] for another copy of the public suffix list, such as
// the one that a release was made with.
func ReadSuffixList(path string) (domainOf func(host string) string, err error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	list, err := publicsuffix.NewListFromString(text, &publicsuffix.ParserOption{PrivateDomains: false})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if list.Size() == 0 {
		return nil, fmt.Errorf("%s holds no public suffix", path)
	}
	return func(host string) string { return domainBy(list, host) }, nil
}

// domainBy goes by a list's ICANN section. Under a real top-level domain that has no rule
// for it, such as www.pix.za, Common Crawl makes the host its own domain. Under one that
// no release has, such as .test, a domain is the last two labels.
func domainBy(list *publicsuffix.List, host string) string {
	if IsAddress(host) {
		return host
	}
	options := publicsuffix.FindOptions{IgnorePrivate: true}
	rule := list.Find(host, &options)
	if rule == nil && isTopLevel(host[strings.LastIndexByte(host, '.')+1:]) {
		return host
	}
	rest := cmp.Or(rule, publicsuffix.DefaultRule).Decompose(host)[0] // what precedes the suffix
	return host[strings.LastIndexByte(rest, '.')+1:]
}
