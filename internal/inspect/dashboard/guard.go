package dashboard

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// ErrAccess wraps every complaint about an [Access].
var ErrAccess = errors.New("cannot listen")

// Access says where the dashboard listens, and whom it answers.
type Access struct {
	Address string   // host:port, or a port on loopback
	Token   string   // if set, every request must carry it
	Hosts   []string // further names that it is reached by
}

// Listen opens the address, unless that would offer the controls to a network without a token.
func (a Access) Listen(ctx context.Context) (net.Listener, error) {
	address, err := a.check()
	if err != nil {
		return nil, fmt.Errorf("%w on %q: %w", ErrAccess, a.Address, err)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

func (a Access) check() (address string, err error) {
	host, port, err := net.SplitHostPort(a.Address)
	if err != nil {
		host, port = "127.0.0.1", a.Address
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("write a port, or a host and port such as 127.0.0.1:8080")
	}
	if a.Token == "" && !isLoopback(host) {
		return "", fmt.Errorf("other machines could steer the crawl; set --token or $SIDECRAWL_TOKEN, or use 127.0.0.1:%s", port)
	}
	return net.JoinHostPort(host, port), nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// guard keeps out the pages of other sites, which the operator's browser would
// otherwise let send commands here or, by pointing their own name at us, read too.
func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !a.isOurs(r):
			http.Error(w, "foreign Host header; name it with --allow-host", http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "foreign Origin header", http.StatusForbidden)
		case !a.admits(r):
			header.Set("WWW-Authenticate", `Basic realm="sidecrawl", charset="UTF-8"`)
			http.Error(w, "give the token as a Bearer token, or as the password of any user", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOurs checks the name in Host. Its port may be any, as it is through a tunnel.
func (a Access) isOurs(r *http.Request) bool {
	name := func(authority string) string { return strings.ToLower((&url.URL{Host: authority}).Hostname()) }
	host := name(r.Host)
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && host == name(local.String()) {
		return true
	}
	return isLoopback(host) || host != "" && (host == name(a.Address) || slices.ContainsFunc(a.Hosts, func(h string) bool { return host == name(h) }))
}

// isForeign reports whether another origin's page made the request. One may link to the front page.
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.URL.Path != "/"
}

func (a Access) admits(r *http.Request) bool {
	_, token, isBasic := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); !isBasic && strings.EqualFold(scheme, "Bearer") {
		token = rest
	}
	given := sha256.Sum256([]byte(token))
	wanted := sha256.Sum256([]byte(a.Token))
	return a.Token == "" || subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}
