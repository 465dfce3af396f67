package fetcher

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"syscall"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

// Cause is the kind of a failure. The values are stored in crawl folders.
type Cause string

// The causes of failure.
const (
	NoSuchHost  Cause = "no-such-host"
	DNS         Cause = "dns"         // the name servers failed
	Private     Cause = "private"     // refused by the address guard
	Refused     Cause = "refused"     // nothing listens there
	Unreachable Cause = "unreachable" // there is no route to it
	Timeout     Cause = "timeout"
	TLS         Cause = "tls"
	Protocol    Cause = "protocol" // the answer is not usable HTTP
	Network     Cause = "network"
	Proxy       Cause = "proxy"       // the proxy itself failed
	Stale       Cause = "stale"       // the server had closed a kept-alive connection
	Exhausted   Cause = "exhausted"   // this machine ran out of sockets or ports
	Interrupted Cause = "interrupted" // the caller cancelled
)

// Error is a request that got no response.
type Error struct {
	Cause Cause
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// IsOutOfDate reports whether a certificate was refused for its dates, which a wrong
// clock on this machine would explain as well.
func (e *Error) IsOutOfDate() bool {
	invalid, ok := errors.AsType[x509.CertificateInvalidError](e.Err)
	return ok && invalid.Reason == x509.Expired
}

func isAny(err error, numbers ...syscall.Errno) bool {
	number, ok := errors.AsType[syscall.Errno](err)
	return ok && slices.Contains(numbers, number)
}

// isOutOfPorts is for IPv4 alone: a machine without IPv6 gives the same error for every such address.
func isOutOfPorts(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	if !ok || !errors.Is(err, syscall.EADDRNOTAVAIL) {
		return false
	}
	target, ok := op.Addr.(*net.TCPAddr)
	return ok && target.IP.To4() != nil
}

func classify(ctx context.Context, err error) *Error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &Error{Cause: Interrupted, Err: ctx.Err()}
	}
	if isAny(err, syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS) || isOutOfPorts(err) {
		return &Error{Cause: Exhausted, Err: err}
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	var (
		dns    *net.DNSError
		netErr net.Error
		op     *net.OpError
	)
	cause := Network
	switch {
	case errors.As(err, &dns) && dns.IsNotFound:
		cause, err = NoSuchHost, errors.New("no such host")
	case dns != nil:
		cause = DNS
	case errors.As(err, &netErr) && netErr.Timeout():
		cause = Timeout
	case errors.As(err, &op) && op.Op == "remote error": // an alert
		cause = TLS
	case isAny(err, syscall.ENETUNREACH, syscall.EHOSTUNREACH, syscall.ENETDOWN, syscall.EADDRNOTAVAIL, syscall.EAFNOSUPPORT):
		cause = Unreachable
	case op != nil && (op.Op == "dial" || op.Op == "socks connect"):
		cause = Refused
	case errors.Is(err, wire.ErrNotHTTP), errors.Is(err, wire.ErrHeaderLimit):
		cause = Protocol
	}
	return &Error{Cause: cause, Err: err}
}
