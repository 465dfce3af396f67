package fetcher

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

type signed struct {
	*x509.Certificate
	key *ecdsa.PrivateKey
}

// sign makes an authority or, for a name with a dot, a leaf. Without a parent it signs itself.
func sign(name string, parent *signed, issuerURL string, life time.Duration) *signed {
	s := &signed{key: testkit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	s.Certificate = &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().Add(life),
		IsCA: !strings.Contains(name, "."), BasicConstraintsValid: true, IssuingCertificateURL: strings.Fields(issuerURL),
	}
	if !s.IsCA {
		s.DNSNames = []string{name}
	}
	if parent == nil {
		parent = s
	}
	der := testkit.Must(x509.CreateCertificate(rand.Reader, s.Certificate, parent.Certificate, s.key.Public(), parent.key))
	s.Certificate = testkit.Must(x509.ParseCertificate(der))
	return s
}

type readAhead struct {
	net.Conn
	in io.Reader
}

func (r readAhead) Read(p []byte) (int, error) { return r.in.Read(p) }

func TestMissingIntermediate(t *testing.T) {
	root, stranger := sign("root", nil, "", time.Hour), sign("stranger", nil, "", time.Hour)
	upper := sign("upper", root, "", time.Hour)
	lower := sign("lower", upper, "http://ca.example/upper.pem", time.Hour)
	ok := func(body []byte) string { return "HTTP/1.1 200 OK\r\n\r\n" + string(body) }
	published := map[string]string{
		"/upper": ok(upper.Raw), "/lower": ok(lower.Raw), "/stranger": ok(stranger.Raw), "/junk": ok([]byte("<html>")),
		"/upper.pem": ok(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upper.Raw})),
		"/moved":     "HTTP/1.1 301 Moved\r\nLocation: /upper\r\n\r\n",
		"/inwards":   "HTTP/1.1 301 Moved\r\nLocation: http://10.0.0.1/upper\r\n\r\n",
	}
	for _, test := range []struct {
		name     string
		leaf     *signed
		want     Cause
		requests int32
	}{
		{"one is missing", sign("a.example", upper, "http://ca.example/upper", time.Hour), "", 1},
		{"two are missing", sign("a.example", lower, "http://ca.example/lower", time.Hour), "", 2},
		{"it has moved", sign("a.example", upper, "http://ca.example/moved", time.Hour), "", 2},
		{"it is a root of its own", sign("a.example", stranger, "http://ca.example/stranger", time.Hour), TLS, 1},
		{"it did not sign the leaf", sign("a.example", stranger, "http://ca.example/upper", time.Hour), TLS, 1},
		{"it is no certificate", sign("a.example", upper, "http://ca.example/junk", time.Hour), TLS, 1},
		{"it is at a private address", sign("a.example", upper, "http://10.0.0.1/upper", time.Hour), TLS, 0},
		{"it has moved to one", sign("a.example", upper, "http://ca.example/inwards", time.Hour), TLS, 1},
		{"it is on a blocked host", sign("a.example", upper, "http://blocked.example/upper", time.Hour), TLS, 0},
		{"it is not named", sign("a.example", upper, "", time.Hour), TLS, 0},
		{"the leaf is for another name", sign("b.example", upper, "http://ca.example/upper", time.Hour), TLS, 0},
		{"the leaf has expired", sign("a.example", upper, "http://ca.example/upper", -time.Hour), TLS, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			var requests atomic.Int32
			options := Options{RootCAs: x509.NewCertPool(), IsBlocked: func(host string, _ netip.Addr) bool { return host == "blocked.example" }}
			options.RootCAs.AddCert(root.Certificate)
			config := &tls.Config{SessionTicketsDisabled: true, Certificates: []tls.Certificate{{Certificate: [][]byte{test.leaf.Raw}, PrivateKey: test.leaf.key}}}
			c := piped(t, options, func(conn net.Conn, address string) {
				if strings.HasSuffix(address, ":80") {
					requests.Add(1)
					send(conn, published[strings.Fields(readHead(conn))[1]])
					return
				}
				in, out := io.Pipe() // so that the client's alert can cross the server's handshake
				go func() { _, _ = io.Copy(out, conn); _ = out.Close() }()
				if secured := tls.Server(readAhead{conn, in}, config); readHead(secured) != "" {
					send(secured, hello)
				}
				_, _ = io.Copy(io.Discard, in)
			})
			for range 2 {
				x, err := c.Get(t.Context(), Request{URL: "https://a.example/", Fresh: true})
				x.Release()
				failure, _ := errors.AsType[*Error](err)
				if causeOf(err) != test.want || x.Reused || err != nil && failure.IsOutOfDate() != test.leaf.NotAfter.Before(time.Now()) {
					t.Errorf("got %q, %v; want %q", causeOf(err), err, test.want)
				}
			}
			if requests.Load() != test.requests {
				t.Errorf("%d requests for issuers, want %d", requests.Load(), test.requests)
			}
		})
	}
}

func TestDialErrors(t *testing.T) {
	for _, test := range []struct {
		address string
		number  syscall.Errno
		want    Cause
	}{
		{"192.0.2.1", syscall.ECONNREFUSED, Refused},
		{"192.0.2.1", syscall.ENETUNREACH, Unreachable},
		{"192.0.2.1", syscall.EMFILE, Exhausted},
		{"192.0.2.1", syscall.EADDRNOTAVAIL, Exhausted},
		{"2001:db8::1", syscall.EADDRNOTAVAIL, Unreachable},
	} {
		err := &net.OpError{Op: "dial", Addr: &net.TCPAddr{IP: net.ParseIP(test.address)}, Err: os.NewSyscallError("connect", test.number)}
		if got := classify(t.Context(), err).Cause; got != test.want {
			t.Errorf("%v is %s, want %s", err, got, test.want)
		}
	}
}
