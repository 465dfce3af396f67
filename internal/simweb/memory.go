package simweb

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

// Lookup resolves the web's own names and no others.
func (w *Web) Lookup(_ context.Context, host string) ([]netip.Addr, error) {
	if err := w.failLookup(host); err != nil {
		return nil, err
	}
	if site := w.site(host); site != nil {
		return []netip.Addr{site.Addr}, nil
	}
	return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

// Dial connects in memory to a site's address. Port 443 speaks TLS; any other, plain HTTP.
func (w *Web) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	target, _ := netip.ParseAddrPort(address) // zero, and no site's, if malformed
	w.mu.Lock()
	site := w.byAddr[target.Addr()]
	w.mu.Unlock()
	if err := w.failDial(ctx, site); err != nil {
		return nil, err
	}
	if !site.accepts(target.Port() == 443) {
		return nil, &net.OpError{Op: "dial", Net: network, Err: errors.New("connection refused")}
	}
	client, server := bufferedPipe()
	w.onClose(func() { _ = client.Close() })
	w.serveConn(server, target.Port() == 443)
	return client, nil
}

func (s *Site) accepts(secure bool) bool {
	return s != nil && s.Handler != nil && (!secure || !s.NoTLS)
}

// bufferedPipe lets both ends write at once, as they do in a TLS handshake.
func bufferedPipe() (client, server net.Conn) {
	client, near := net.Pipe()
	far, server := net.Pipe()
	pump := func(to, from net.Conn) {
		_, _ = io.CopyBuffer(to, from, make([]byte, 8<<10)) // it ends when either side closes
		_ = to.Close()
	}
	go pump(near, far)
	go pump(far, near)
	return client, server
}

// serveConn answers the requests that arrive on an open connection.
func (w *Web) serveConn(conn net.Conn, secure bool) {
	w.mu.Lock()
	pipes, isFirst := w.pipes, w.pipes == nil
	if isFirst {
		pipes = &connListener{conns: make(chan net.Conn), closed: make(chan struct{})}
		w.pipes = pipes
	}
	w.mu.Unlock()
	if isFirst {
		w.serve(pipes, w)
	}
	if secure {
		conn = tls.Server(conn, w.authority.config)
	}
	select {
	case pipes.conns <- conn:
	case <-pipes.closed:
		_ = conn.Close()
	}
}

func (w *Web) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) }) // it ends when it is closed
	w.onClose(func() {
		_ = server.Close()
		serving.Wait()
	})
}

// connListener accepts connections that were opened elsewhere.
type connListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *connListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *connListener) Close() error   { close(l.closed); return nil }
func (l *connListener) Addr() net.Addr { return &net.TCPAddr{} }
