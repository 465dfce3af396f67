package simweb

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/sidecrawl/sidecrawl/config"
)

const rootFile = "simulated-web.pem"

// Listen serves the web on 127.0.0.1 and points network at it. The sites are reached
// through a proxy, so that their URLs need no port and the process no privilege. The
// certificate to trust is written in dir.
func (w *Web) Listen(ctx context.Context, dir string, network *config.Network) error {
	proxy, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	w.serve(proxy, http.HandlerFunc(w.serveProxy))
	names, err := w.ListenDNS(ctx)
	if err != nil {
		return err
	}
	network.AllowPrivate = true
	network.Proxy = "http://" + proxy.Addr().String()
	network.DNSServers = []string{names}
	network.CAFile = filepath.Join(dir, rootFile)
	return errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(network.CAFile, w.RootPEM(), 0o666))
}

func (w *Web) serveProxy(out http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		w.ServeHTTP(out, r)
		return
	}
	if !w.site(r.Host).accepts(true) {
		out.WriteHeader(http.StatusBadGateway)
		return
	}
	if conn, _, err := http.NewResponseController(out).Hijack(); err == nil {
		_, _ = conn.Write([]byte("HTTP/1.1 200 OK\r\n\r\n")) // a client that left fails the handshake
		w.serveConn(conn, true)
	}
}

// ListenDNS starts a name server for the web's names on 127.0.0.1, and returns its address.
func (w *Web) ListenDNS(ctx context.Context) (string, error) {
	conn, err := new(net.ListenConfig).ListenPacket(ctx, "udp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	if udp, ok := conn.(*net.UDPConn); ok {
		_ = udp.SetReadBuffer(4 << 20) // for thousands of questions at once; smaller only drops some
	}
	var serving sync.WaitGroup
	serving.Go(func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			if answer, err := w.answer(packet[:n]); err == nil {
				_, _ = conn.WriteTo(answer, from) // the client asks again
			}
		}
	})
	w.onClose(func() {
		_ = conn.Close()
		serving.Wait()
	})
	return conn.LocalAddr().String(), nil
}

func (w *Web) answer(packet []byte) ([]byte, error) {
	var m dnsmessage.Message
	if err := m.Unpack(packet); err != nil || len(m.Questions) != 1 {
		return nil, errors.New("not one question")
	}
	m.Response = true
	m.Authoritative = true
	m.RecursionAvailable = true
	m.Additionals = nil
	q := m.Questions[0]
	site := w.site(strings.TrimSuffix(q.Name.String(), "."))
	if fault := w.faultOf(site, ServFail, NXDomain); fault == ServFail {
		m.RCode = dnsmessage.RCodeServerFailure
	} else if site == nil || fault == NXDomain {
		m.RCode = dnsmessage.RCodeNameError
	} else if q.Type == dnsmessage.TypeA {
		header := dnsmessage.ResourceHeader{Name: q.Name, Type: q.Type, Class: q.Class, TTL: 600}
		m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: site.Addr.As4()}}}
	}
	return m.Pack()
}
