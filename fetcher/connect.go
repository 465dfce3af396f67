package fetcher

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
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
	// crypto/tls cannot be given intermediates, so its check is replaced by one that can.
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error { return c.verify(ctx, serverName, state) }
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		if _, isNetwork := errors.AsType[net.Error](err); !isNetwork && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			err = &Error{Cause: TLS, Err: err}
		}
		return nil, err
	}
	return secured, nil
}

// cipherSuites are Go's for TLS 1.2, and those with RSA key exchange, which browsers
// still offer and some old servers need.
func cipherSuites() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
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
