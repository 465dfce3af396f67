package seeds

import (
	"fmt"
	"net/netip"
	"strings"
	"unicode"

	"github.com/weppos/publicsuffix-go/publicsuffix"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Parse reads a URL, or a bare host name with or without a port and path.
func Parse(typed string) (journal.Seed, error) {
	typed = strings.TrimSpace(typed)
	if strings.ContainsFunc(typed, unicode.IsSpace) {
		return journal.Seed{}, fmt.Errorf("%.100q is not one URL or host name (a space in a URL is written %%20)", typed)
	}
	scheme, rest, hasScheme := strings.Cut(typed, "://")
	seed := journal.Seed{Bare: !hasScheme || strings.ContainsAny(scheme, "/?")}
	raw := typed
	if seed.Bare {
		rest = strings.TrimPrefix(typed, "//")
		raw = "https://" + rest
	}
	var err error
	if seed.URL, err = parser.ParseURL(raw); err != nil {
		return seed, fmt.Errorf("%.100q: %w", typed, err)
	}
	if !namesHost(rest, seed) {
		return seed, fmt.Errorf("%.100q is neither a URL nor a host name", typed)
	}
	return seed, nil
}

// IsUnmistakable reports whether typed can only have been meant as a seed, and not as a
// file's name: it has a scheme, or its host is an address or ends in a public suffix.
func IsUnmistakable(typed string) bool {
	if strings.Contains(typed, "://") {
		return true
	}
	seed, err := Parse(typed)
	if err != nil || strings.HasSuffix(strings.ToLower(typed), ".toml") {
		return false
	}
	host := seed.URL.Host()
	return host == "localhost" || release.IsAddress(host) || hasPublicSuffix(host)
}

func hasPublicSuffix(host string) bool {
	return publicsuffix.DefaultList.Find(host, &publicsuffix.FindOptions{}) != nil
}

// namesHost reports whether typed, which has no scheme, was meant as the seed's host.
// The URL parser would take 1.5 for the address 1.0.0.5, and an e-mail address for a login.
func namesHost(typed string, seed journal.Seed) bool {
	host := seed.URL.Host()
	if host[0] == '[' {
		return true
	}
	if _, err := release.ParseName(host); err != nil || host == "http" || host == "https" { // a scheme that was pasted twice
		return false
	}
	authority, _, _ := strings.Cut(typed, "/")
	if _, err := netip.ParseAddr(host); err == nil && !strings.Contains(authority, host) {
		return false
	}
	return !seed.Bare || authority != "" && !strings.Contains(authority, "@") && (strings.Contains(host, ".") || host == "localhost")
}

// areReversed reports whether many seeds look like com.example.www, as in Common Crawl's files.
func areReversed(all []journal.Seed) bool {
	count := 0
	for _, seed := range all {
		switch first, _, _ := strings.Cut(seed.URL.Host(), "."); first {
		case "com", "org", "net", "edu", "gov", "uk":
			if seed.Bare && !hasPublicSuffix(seed.URL.Host()) {
				count++
			}
		}
	}
	return 3*count > len(all)
}
