package crawl

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// readHeaders gives the fetcher the config's headers.
func (p *Prepared) readHeaders() error {
	n := &p.Config.Network
	p.network.Header = http.Header{}
	for name, value := range n.Headers {
		p.network.Header.Set(name, value)
	}
	p.network.Secrets = map[string]http.Header{}
	for _, host := range slices.Sorted(maps.Keys(n.SecretHeaders)) {
		origins, originsErr := originsOf(host, p.Listed)
		header, headerErr := expandSecrets(n.SecretHeaders[host])
		if err := errors.Join(originsErr, headerErr); err != nil {
			return fmt.Errorf("network.secret_headers: %w", err)
		}
		for _, origin := range origins {
			if p.network.Secrets[origin] == nil {
				p.network.Secrets[origin] = http.Header{}
			}
			maps.Copy(p.network.Secrets[origin], header)
		}
	}
	return nil
}

// originsOf returns where a host's secrets may go. A name stands for its HTTPS origin, and for
// those at which the operator has seeded it. So no link or redirect can draw a secret into the clear.
func originsOf(typed string, seeds []journal.Seed) (origins []string, err error) {
	raw := strings.TrimSpace(typed)
	hasScheme := strings.Contains(raw, "://")
	if !hasScheme {
		raw = "https://" + raw
	}
	u, err := parser.ParseURL(raw)
	if err != nil || u.Target() != "/" || strings.ContainsAny(raw, "*@,") || strings.Contains(raw, "://.") {
		return nil, errors.New(`name each host in full, as in "example.org", "example.org:8443" or "http://example.org"`)
	}
	origins = []string{u.Origin()}
	for _, seed := range seeds {
		isSeededThere := seed.URL.Host() == u.Authority() || seed.URL.Authority() == u.Authority()
		if isSeededThere && !hasScheme {
			origins = append(origins, seed.URL.Origin())
		}
	}
	return origins, nil
}

// expandSecrets puts the environment's values in the place of each ${NAME}.
func expandSecrets(headers config.Headers) (header http.Header, err error) {
	header = http.Header{}
	for name, value := range headers {
		header.Set(name, regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(value, func(variable string) string {
			secret := strings.TrimSpace(os.Getenv(strings.Trim(variable, "${}")))
			if secret == "" || !httpguts.ValidHeaderFieldValue(secret) {
				err = errors.Join(err, fmt.Errorf("%s needs %s, which is unset, empty or more than one line", name, variable))
			}
			return secret
		}))
	}
	return header, err
}
