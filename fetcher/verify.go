package fetcher

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	maxIssuers        = 3 // fetched for one chain
	maxIssuerSize     = 64 << 10
	maxIssuerRequests = 3 // for one issuer, redirects included
	keptIssuers       = 1024
	// issuerRetry is how long a failure to fetch an issuer stands for the next try.
	issuerRetry = time.Minute
)

// issuers remembers the intermediate certificates that servers left out, by their URLs.
type issuers struct {
	byURL    *lru.Cache[string, issuer]
	fetching singleflight.Group
}

type issuer struct {
	certificate *x509.Certificate
	err         error
	fetched     time.Time
}

func newIssuers() *issuers {
	byURL, _ := lru.New[string, issuer](keptIssuers) // fails only on a size below one
	return &issuers{byURL: byURL}
}

// verify makes the check that crypto/tls makes, but as browsers do it fetches an issuer
// that the server left out (RFC 5280 §4.2.2.1). What it fetches is never a root.
func (c *Client) verify(ctx context.Context, serverName string, state tls.ConnectionState) error {
	if state.DidResume { // a session is kept only for the name that it was verified for, and until the certificate expires
		return nil
	}
	sent := state.PeerCertificates
	options := x509.VerifyOptions{DNSName: serverName, Roots: c.options.RootCAs, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	chain := slices.Clone(sent)
	for {
		_, err := sent[0].Verify(options)
		if err == nil {
			return nil
		}
		refusal := &tls.CertificateVerificationError{UnverifiedCertificates: sent, Err: err}
		_, isIncomplete := errors.AsType[x509.UnknownAuthorityError](err)
		location := missingIssuer(chain)
		if !isIncomplete || location == "" || len(chain) == len(sent)+maxIssuers {
			return &Error{Cause: TLS, Err: refusal}
		}
		found := c.issuer(ctx, location)
		if found.err != nil {
			return &Error{Cause: TLS, Err: fmt.Errorf("%w; its issuer at %s: %s", refusal, location, found.err.Error())}
		}
		chain = append(chain, found.certificate)
		options.Intermediates.AddCert(found.certificate)
	}
}

// missingIssuer climbs from the leaf as far as the certificates go, and returns where the
// next is published. That is plain HTTP, which needs no certificate of its own.
func missingIssuer(chain []*x509.Certificate) string {
	top := chain[0]
	for range chain {
		i := slices.IndexFunc(chain, func(c *x509.Certificate) bool { return slices.Equal(c.RawSubject, top.RawIssuer) })
		if i < 0 {
			break
		}
		top = chain[i]
	}
	for _, location := range top.IssuingCertificateURL {
		if strings.HasPrefix(location, "http://") {
			return location
		}
	}
	return ""
}

func (c *Client) issuer(ctx context.Context, location string) issuer {
	shared, _, _ := c.issuers.fetching.Do(location, func() (any, error) {
		known, ok := c.issuers.byURL.Get(location)
		if ok && (known.err == nil || time.Since(known.fetched) < issuerRetry) {
			return known, nil
		}
		certificate, err := c.fetchIssuer(ctx, location)
		known = issuer{certificate, err, time.Now()}
		c.issuers.byURL.Add(location, known)
		return known, nil
	})
	return shared.(issuer)
}

func (c *Client) fetchIssuer(ctx context.Context, location string) (*x509.Certificate, error) {
	u, err := parser.ParseURL(location)
	if err != nil {
		return nil, err
	}
	for range maxIssuerRequests {
		x, err := c.getIssuer(ctx, u)
		if err != nil {
			return nil, err
		}
		body := slices.Clone(x.Payload)
		x.Release()
		if x.Status == http.StatusOK {
			if block, _ := pem.Decode(body); block != nil {
				body = block.Bytes
			}
			return x509.ParseCertificate(body)
		}
		next, ok := u.Resolve(x.Header.Get("Location"))
		if x.Status/100 != 3 || !ok || !next.IsWeb() || next.IsSecure() {
			return nil, fmt.Errorf("status %d", x.Status)
		}
		u = next
	}
	return nil, errors.New("its redirects do not end")
}

// getIssuer asks each of a host's addresses until one answers.
func (c *Client) getIssuer(ctx context.Context, u parser.URL) (*Exchange, error) {
	addrs, err := c.Resolve(ctx, u.Host())
	if failure, ok := errors.AsType[*Error](err); ok && failure.Cause != Private && c.options.Proxy != nil {
		addrs = []netip.Addr{{}} // the proxy may know the name
	}
	for _, addr := range addrs {
		if c.options.IsBlocked != nil && c.options.IsBlocked(u.Host(), addr) {
			return nil, errors.New("that host is blocked")
		}
		var x *Exchange
		x, err = c.Get(ctx, Request{URL: u, Addr: addr, MaxBody: maxIssuerSize})
		if err == nil {
			return x, nil
		}
		x.Release()
	}
	return nil, err
}
