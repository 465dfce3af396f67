package fetcher

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Options configure a [Client]. Only UserAgent is required.
type Options struct {
	UserAgent    string
	Timeout      time.Duration  // for a whole request; 30 s if zero
	MaxIdle      int            // connections kept for reuse; 256 if zero
	AllowPrivate bool           // permit loopback, private and link-local addresses
	DNSServers   []string       // host:port; the system's if empty
	Proxy        *url.URL       // http, https or socks5
	RootCAs      *x509.CertPool // the system's if nil
	TempDir      string         // where responses wait when memory is short; the system's if empty

	// Header is sent with every request. It may replace Accept.
	Header http.Header
	// Secrets are sent only to their origin, such as "https://example.org", and are left out of [Exchange.Request].
	Secrets map[string]http.Header

	// IsBlocked, if set, names the hosts that a missing certificate may not be fetched from.
	IsBlocked func(host string, addr netip.Addr) bool

	// Dial and Lookup replace the network, for simulations.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
}

// Client makes requests. It is safe for concurrent use.
type Client struct {
	options Options
	tls     *tls.Config
	idle    *pool
	memory  *memory
	issuers *issuers
}

// New returns a client, which must be closed.
func New(options Options) *Client {
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	options.MaxIdle = cmp.Or(options.MaxIdle, 256)
	if options.Dial == nil {
		options.Dial = (&net.Dialer{KeepAlive: -1}).DialContext
	}
	if options.Lookup == nil {
		options.Lookup = newLookup(options.DNSServers)
	}
	return &Client{
		options: options,
		idle:    newPool(options.MaxIdle),
		memory:  newMemory(options.TempDir),
		issuers: newIssuers(),
		tls: &tls.Config{
			CipherSuites:       cipherSuites(),
			Renegotiation:      tls.RenegotiateOnceAsClient,
			NextProtos:         []string{"http/1.1"},
			ClientSessionCache: tls.NewLRUClientSessionCache(4 * options.MaxIdle),
		},
	}
}

// Close closes the idle connections.
func (c *Client) Close() { c.idle.close() }

// Request is one GET.
type Request struct {
	URL     parser.URL
	Addr    netip.Addr  // the address to dial, from [Client.Resolve]; resolved now if zero and there is no proxy
	Header  http.Header // beyond those that every request has
	MaxBody int         // longer payloads are cut; 10 MiB if zero
	Again   bool        // the host will soon be asked again, so its connection may displace an idle one
	Fresh   bool        // use a new connection, which shows whether one can be made
	Sent    func()      // if set, called once the request has been written

	// Wants, if set, is shown the answer's header, and says whether its body is to be read.
	Wants func(status int, header http.Header) bool
}

// Exchange is what went over the wire. With an error, only Addr, Request and Reused may be set.
type Exchange struct {
	Addr      netip.Addr
	Request   []byte // nil if none was sent
	Reused    bool   // it went over a kept-alive connection
	Response  []byte // from the status line on
	HeaderLen int    // of Response
	Status    int
	Header    http.Header
	Payload   []byte // the body without chunk framing, still content-encoded
	Truncated string // "length", "time" or "disconnect" if the body is incomplete, and "unspecified" if it was not wanted

	lease *lease
}

// Release gives the exchange's memory back for reuse. Response and Payload must
// not be used afterwards.
func (x *Exchange) Release() {
	if lease := x.lease; lease != nil {
		x.lease = nil
		lease.release()
	}
}

// Get makes one request. The exchange is never nil and must be released; the
// error is an [*Error].
func (c *Client) Get(ctx context.Context, req Request) (*Exchange, error) {
	x := &Exchange{Addr: req.Addr}
	if !x.Addr.IsValid() && c.options.Proxy == nil {
		addrs, err := c.Resolve(ctx, req.URL.Host())
		if err != nil {
			return x, err
		}
		x.Addr = addrs[0]
	}
	if err := c.guard(req.URL.Host(), x.Addr); err != nil {
		return x, err
	}

	deadline := time.Now().Add(c.options.Timeout)
	conn, reused := c.idle.take(req.URL, x.Addr)
	if reused && req.Fresh {
		conn.close()
		reused = false
	}
	x.Reused = reused
	if !reused {
		var err error
		if conn, err = c.connect(ctx, req.URL, x.Addr); err != nil {
			return x, classify(ctx, err)
		}
	}
	if err := ctx.Err(); err != nil { // at the last moment before the request would leave
		conn.close()
		return x, classify(ctx, err)
	}
	reusable, err := c.exchange(ctx, conn, deadline, req, x)
	if reusable {
		c.idle.put(req.URL, conn, req.Again)
		return x, nil
	}
	conn.close()
	switch {
	case ctx.Err() != nil:
		return x, classify(ctx, ctx.Err())
	case reused && errors.Is(err, wire.ErrNoResponse):
		return x, &Error{Cause: Stale, Err: err}
	case err != nil:
		return x, classify(ctx, err)
	}
	return x, nil
}

func (c *Client) exchange(ctx context.Context, conn *connection, deadline time.Time, req Request, x *Exchange) (reusable bool, err error) {
	if err := conn.SetDeadline(deadline); err != nil {
		return false, wire.ErrNoResponse
	}
	stop := context.AfterFunc(ctx, conn.close)
	defer func() { reusable = stop() && reusable }()

	var sent []byte
	x.Request, sent = c.format(req)
	_, err = conn.Write(sent)
	if req.Sent != nil {
		req.Sent()
	}
	if err != nil {
		return false, errors.Join(wire.ErrNoResponse, err)
	}

	resp, lease, err := c.memory.read(ctx, conn, deadline, cmp.Or(req.MaxBody, 10<<20), req.Wants)
	x.lease = lease
	if err != nil {
		return false, err
	}
	if resp.Status == http.StatusProxyAuthRequired && c.forwards(req.URL) {
		return false, proxyRefusal()
	}
	x.Response = resp.Raw
	x.HeaderLen = resp.HeaderLen
	x.Status = resp.Status
	x.Header = resp.Header
	x.Payload, x.Truncated = resp.Payload, resp.Truncated
	return resp.Reusable, nil
}
