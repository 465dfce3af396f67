package fetcher

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"

	"github.com/sidecrawl/sidecrawl/parser"
)

// forwards reports whether the proxy is handed the request for u, and not asked
// for a tunnel.
func (c *Client) forwards(u parser.URL) bool {
	return c.options.Proxy != nil && strings.HasPrefix(c.options.Proxy.Scheme, "http") && !u.IsSecure()
}

// dialProxy opens a stream that leads to u's origin. The proxy's own address is
// the operator's choice, so the guard does not apply to it.
func (c *Client) dialProxy(ctx context.Context, u parser.URL) (net.Conn, error) {
	through := c.options.Proxy
	target := u.Host() + ":" + port(u)
	if strings.HasPrefix(through.Scheme, "socks5") {
		return c.dialSOCKS(ctx, target)
	}

	defaultPort := map[string]string{"http": "80", "https": "443"}[through.Scheme]
	conn, err := c.options.Dial(ctx, "tcp", net.JoinHostPort(through.Hostname(), cmp.Or(through.Port(), defaultPort)))
	if err == nil && through.Scheme == "https" {
		conn, err = c.handshake(ctx, conn, through.Hostname())
	}
	if err != nil {
		return nil, &Error{Cause: Proxy, Err: err}
	}
	if c.forwards(u) {
		return conn, nil
	}
	if err := tunnel(ctx, conn, target, through); err != nil {
		_ = conn.Close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	return conn, nil
}

// dialSOCKS tells a fault of the proxy from one of the target, which would be held against the site.
func (c *Client) dialSOCKS(ctx context.Context, target string) (net.Conn, error) {
	socks, err := proxy.FromURL(c.options.Proxy, dialFunc(func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := c.options.Dial(ctx, network, address)
		if err != nil {
			return nil, &Error{Cause: Proxy, Err: err}
		}
		return conn, nil
	}))
	dialer, ok := socks.(proxy.ContextDialer)
	if !ok {
		return nil, &Error{Cause: Proxy, Err: cmp.Or(err, errors.ErrUnsupported)}
	}
	conn, err := dialer.DialContext(ctx, "tcp", target)
	if op, ok := errors.AsType[*net.OpError](err); ok && strings.Contains(op.Err.Error(), "authentication") { // the package exports no errors
		return nil, &Error{Cause: Proxy, Err: op.Err}
	}
	return conn, err
}

func tunnel(ctx context.Context, conn net.Conn, target string, through *url.URL) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n%s\r\n", target, proxyAuthorization(through)); err != nil {
		return err
	}
	// The buffer cannot swallow the origin's bytes: in TLS the client speaks first.
	resp, err := http.ReadResponse(bufio.NewReader(conn), &http.Request{Method: http.MethodConnect}) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return err
	case resp.StatusCode == http.StatusProxyAuthRequired:
		return proxyRefusal()
	case resp.StatusCode/100 != 2:
		return &Error{Cause: Refused, Err: fmt.Errorf("the proxy answered %d", resp.StatusCode)}
	}
	return nil
}

func proxyRefusal() error {
	return &Error{Cause: Proxy, Err: errors.New("the proxy answered 407: check its user name and password")}
}

func proxyAuthorization(through *url.URL) string {
	if through.User == nil {
		return ""
	}
	password, _ := through.User.Password()
	return "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(through.User.Username()+":"+password)) + "\r\n"
}

// dialFunc adapts a function to the dialers of package proxy.
type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

func (f dialFunc) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return f(ctx, network, address)
}

func (f dialFunc) Dial(network, address string) (net.Conn, error) {
	return f(context.Background(), network, address)
}
