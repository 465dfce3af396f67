package fetcher

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	page  = "http://a.example/p?q"
	hello = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello"
)

// piped returns a client that touches no network: each dial leads to serve, in memory.
func piped(t *testing.T, options Options, serve func(conn net.Conn, address string)) *Client {
	var served sync.WaitGroup
	options.UserAgent = "test"
	options.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		near, far := net.Pipe()
		served.Go(func() {
			defer far.Close()
			serve(far, address)
		})
		return near, nil
	}
	if options.Lookup == nil {
		options.Lookup = answer("192.0.2.1")
	}
	c := New(options)
	t.Cleanup(func() {
		c.Close()
		served.Wait()
	})
	return c
}

func answer(addresses ...string) func(context.Context, string) ([]netip.Addr, error) {
	return func(context.Context, string) (addrs []netip.Addr, _ error) {
		for _, address := range addresses {
			addrs = append(addrs, netip.MustParseAddr(address))
		}
		return addrs, nil
	}
}

// readHead returns a request as it was sent, or "" once the client has gone.
func readHead(conn net.Conn) string {
	var head strings.Builder
	for r := bufio.NewReader(conn); !strings.HasSuffix(head.String(), "\r\n\r\n"); {
		line, err := r.ReadString('\n')
		if err != nil {
			return ""
		}
		head.WriteString(line)
	}
	return head.String()
}

func send(conn net.Conn, text string) bool {
	_, err := io.WriteString(conn, text)
	return err == nil
}

func causeOf(err error) Cause {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Cause
	}
	return ""
}

// get makes a request that must end with the given cause, or succeed if that is "".
func get(t *testing.T, c *Client, u parser.URL, want Cause) *Exchange {
	t.Helper()
	x, err := c.Get(t.Context(), Request{URL: u})
	t.Cleanup(x.Release)
	if causeOf(err) != want || (err == nil) != (want == "") {
		t.Errorf("%s: %q, %v; want %q", u, causeOf(err), err, want)
	}
	return x
}

func TestExchangeHoldsTheWireBytes(t *testing.T) {
	const sloppy = "HTTP/1.1 302\nno colon\nlocation: /b\nTransfer-Encoding: chunked\n\n2\r\nab\r\n4\r\ncdef\r\n0\r\n\r\n"
	var received, dialled string
	c := piped(t, Options{}, func(conn net.Conn, address string) {
		received, dialled = readHead(conn), address
		send(conn, sloppy)
	})
	sent := 0
	x, err := c.Get(t.Context(), Request{
		URL: "http://a.example:81/50%-off?%E9", Addr: netip.MustParseAddr("192.0.2.9"), Sent: func() { sent++ },
		Header: http.Header{"If-None-Match": {"\"1\"\r\nOther: 2"}},
	})
	defer x.Release()
	if err != nil || x.Status != 302 || string(x.Response) != sloppy || string(x.Payload) != "abcdef" || x.Header.Get("Location") != "/b" {
		t.Errorf("got %q, %v", x.Response, err)
	}
	if string(x.Request) != received || strings.Contains(received, "\nOther") ||
		!strings.HasPrefix(received, "GET /50%-off?%E9 HTTP/1.1\r\nHost: a.example:81\r\nUser-Agent: test\r\n") {
		t.Errorf("recorded %q; the server received %q", x.Request, received)
	}
	if dialled != "192.0.2.9:81" || sent != 1 {
		t.Errorf("dialled %s and reported %d requests", dialled, sent)
	}
}

func TestFailures(t *testing.T) {
	for want, serve := range map[Cause]func(net.Conn){
		Network:  func(net.Conn) {},
		Protocol: func(conn net.Conn) { send(conn, "220 mail ready\r\n") },
		Timeout:  func(conn net.Conn) { readHead(conn) },
	} {
		synctest.Test(t, func(t *testing.T) {
			get(t, piped(t, Options{}, func(conn net.Conn, _ string) { readHead(conn); serve(conn) }), page, want)
		})
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := piped(t, Options{}, func(conn net.Conn, _ string) {
		readHead(conn)
		send(conn, hello[:len(hello)-1])
		cancel()
		readHead(conn)
	})
	x, err := c.Get(ctx, Request{URL: page})
	x.Release()
	if causeOf(err) != Interrupted {
		t.Errorf("half a body gave %v", err)
	}
}

func TestEndlessBodies(t *testing.T) {
	for want, c := range map[string]struct {
		piece string
		gap   time.Duration
		size  int
	}{"length": {strings.Repeat("a", 1<<16), 0, 10 << 20}, "time": {"a", 1100 * time.Millisecond, 28}} {
		synctest.Test(t, func(t *testing.T) {
			x := get(t, piped(t, Options{}, func(conn net.Conn, _ string) {
				readHead(conn)
				send(conn, "HTTP/1.1 200 OK\r\n\r\n")
				for send(conn, c.piece) {
					time.Sleep(c.gap)
				}
			}), page, "")
			if x.Truncated != want || len(x.Payload) != c.size {
				t.Errorf("%d bytes, cut by %q; want %d, %q", len(x.Payload), x.Truncated, c.size, want)
			}
		})
	}
}

func TestKeepAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int32
		c := piped(t, Options{MaxIdle: 2}, func(conn net.Conn, _ string) {
			dials.Add(1)
			for strings.HasPrefix(readHead(conn), "GET / ") {
				send(conn, hello)
			}
		})
		step := func(u parser.URL, cause Cause, want int32) {
			t.Helper()
			get(t, c, u, cause)
			if dials.Load() != want {
				t.Fatalf("%d connections after %s, want %d", dials.Load(), u, want)
			}
		}
		step("http://a.example/", "", 1)
		step("http://b.example/", "", 2)
		step("http://a.example/", "", 2)
		time.Sleep(keptTime + 1)
		step("http://c.example/", "", 3) // b makes room
		step("http://b.example/", "", 4)
		step("http://b.example:81/", "", 5)
		time.Sleep(maxIdleTime + 1)
		step("http://b.example:81/", "", 6)
		step("http://b.example:81/hang-up", Stale, 6) // and is not repeated behind the caller's back
	})
}

func TestTLS(t *testing.T) {
	start := func(config *tls.Config) (*Client, string) {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Connection", "close")
			if r.TLS.DidResume {
				w.WriteHeader(http.StatusAccepted)
			}
		}))
		server.TLS, server.Config.ErrorLog = config, log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		c := New(Options{AllowPrivate: true, RootCAs: roots, Lookup: answer("127.0.0.1")})
		t.Cleanup(c.Close)
		return c, server.URL[strings.LastIndexByte(server.URL, ':'):] + "/"
	}
	const certified = "https://example.com" // the name in httptest's certificate

	c, port := start(nil)
	if x := get(t, c, parser.URL(certified+port), ""); !strings.HasPrefix(string(x.Response), "HTTP/1.1 200") {
		t.Errorf("recorded %q", x.Response)
	}
	if x := get(t, c, parser.URL(certified+port), ""); x.Status != http.StatusAccepted {
		t.Error("the session was not resumed")
	}
	if x := get(t, c, parser.URL("https://other.example"+port), TLS); x.Request != nil {
		t.Error("a request was sent to the wrong name")
	}
	get(t, New(Options{AllowPrivate: true, RootCAs: x509.NewCertPool(), Lookup: answer("127.0.0.1")}), parser.URL(certified+port), TLS)

	c, port = start(&tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256}})
	get(t, c, parser.URL(certified+port), "")
	c, port = start(&tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10})
	get(t, c, parser.URL(certified+port), TLS)

	get(t, piped(t, Options{}, func(conn net.Conn, _ string) {
		_, _ = conn.Read(make([]byte, 1<<14))
		send(conn, hello)
	}), "https://a.example/", TLS)
}
