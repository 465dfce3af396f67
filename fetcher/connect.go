package fetcher

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// connectTimeout bounds dialling and the TLS handshake together.
const connectTimeout = 10 * time.Second

// connection is an open stream to an origin.
type connection struct {
	net.Conn          // above TLS
	socket   net.Conn // below it
	origin   string
	addr     netip.Addr
	idleFrom time.Time
}

// close drops the socket without waiting to say farewell in TLS.
func (c *connection) close() { _ = c.socket.Close() }

func (c *Client) connect(ctx context.Context, u parser.URL, addr netip.Addr) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, min(connectTimeout, c.options.Timeout))
	defer cancel()

	var (
		socket net.Conn
		err    error
	)
	if c.options.Proxy != nil {
		socket, err = c.dialProxy(ctx, u)
	} else {
		socket, err = c.options.Dial(ctx, "tcp", net.JoinHostPort(addr.String(), port(u)))
	}
	if err != nil {
		return nil, err
	}
	conn := &connection{Conn: socket, socket: socket, origin: u.Origin(), addr: addr}
	if u.IsSecure() {
		if conn.Conn, err = c.handshake(ctx, socket, strings.Trim(u.Host(), "[]")); err != nil {
			return nil, err
		}
	}
	return conn, nil
}

// handshake starts TLS on socket, which it closes on failure.
func (c *Client) handshake(ctx context.Context, socket net.Conn, serverName string) (net.Conn, error) {
	config := c.tls.Clone()
	config.ServerName = serverName
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return secured, nil
}

func port(u parser.URL) string {
	if _, port, err := net.SplitHostPort(u.Authority()); err == nil {
		return port
	}
	if u.IsSecure() {
		return "443"
	}
	return "80"
}
