package config

import (
	"fmt"
	"maps"
	"net/textproto"
	"regexp"
	"slices"

	"golang.org/x/net/http/httpguts"
)

// Headers are HTTP header fields, by name.
type Headers map[string]string

// validate never repeats a value, which may be a secret.
func (h Headers) validate(p *problems, key string) {
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		canonical := textproto.CanonicalMIMEHeaderKey(name)
		if !httpguts.ValidHeaderFieldName(name) {
			p.add(key, `has a name that no header can have; write one as Accept-Language = "de"`)
			continue
		}
		p.require(httpguts.ValidHeaderFieldValue(h[name]), key, fmt.Sprintf("gives %s a value with a line break or a control character", name))
		p.require(!seen[canonical], key, fmt.Sprintf("has %s twice", canonical))
		p.require(canonical != "User-Agent", key, "cannot set User-Agent, which comes from identity.agent and identity.contact")
		p.require(!isCrawlersOwn(canonical), key, fmt.Sprintf("cannot set %s, which the crawler manages", name))
		seen[canonical] = true
	}
}

func isCrawlersOwn(name string) bool {
	return slices.Contains([]string{
		"Host", "Connection", "Keep-Alive", "Upgrade", "Te", "Expect", "Content-Length", "Transfer-Encoding", "Accept-Encoding",
		"Range", "If-None-Match", "If-Modified-Since", "Proxy-Authorization",
	}, name)
}

func (n *Network) validateHeaders(p *problems) {
	n.Headers.validate(p, "network.headers")
	credential := regexp.MustCompile(`(?i)auth|cookie|token|secret|passw|key|session|signature|credential|jwt`)
	for _, name := range slices.Sorted(maps.Keys(n.Headers)) {
		isSecret := httpguts.ValidHeaderFieldName(name) && credential.MatchString(name)
		p.require(!isSecret, "network.headers", fmt.Sprintf(`would send %s to every site and store it in the archive; put it under [network.secret_headers."example.org"]`, name))
	}
	for _, host := range slices.Sorted(maps.Keys(n.SecretHeaders)) {
		n.SecretHeaders[host].validate(p, "network.secret_headers")
	}
}

// WithoutSecrets returns the settings with each secret header's value left empty.
func (n Network) WithoutSecrets() Network {
	byHost := n.SecretHeaders
	n.SecretHeaders = maps.Clone(byHost)
	for host, headers := range byHost {
		n.SecretHeaders[host] = Headers{}
		for name := range headers {
			n.SecretHeaders[host][name] = ""
		}
	}
	return n
}
