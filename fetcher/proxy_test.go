package fetcher

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

const credentials = "Proxy-Authorization: Basic bWU6c2VjcmV0\r\n"

func through(scheme string) Options {
	return Options{Proxy: &url.URL{Scheme: scheme, Host: "proxy.example:3128", User: url.UserPassword("me", "secret")}}
}

func TestProxyForwards(t *testing.T) {
	x := get(t, piped(t, through("http"), func(conn net.Conn, address string) {
		if head := readHead(conn); address != "proxy.example:3128" || !strings.HasPrefix(head, "GET "+page+" ") || !strings.Contains(head, credentials) {
			t.Errorf("%s received %q", address, head)
		}
		send(conn, hello)
	}), page, "")
	if request := string(x.Request); !strings.HasPrefix(request, "GET /p?q ") || strings.Contains(request, "Proxy") {
		t.Errorf("recorded %q", request)
	}
}

func TestProxyTunnels(t *testing.T) {
	web := simweb.New()
	for _, scheme := range []string{"http", "https"} {
		options := through(scheme)
		options.RootCAs = x509.NewCertPool()
		options.RootCAs.AppendCertsFromPEM(web.RootPEM())
		x := get(t, piped(t, options, func(conn net.Conn, _ string) {
			if scheme == "https" {
				conn = tls.Server(conn, web.TLS())
			}
			if head := readHead(conn); head != "CONNECT a.example:443 HTTP/1.1\r\nHost: a.example:443\r\n"+credentials+"\r\n" {
				t.Errorf("the proxy received %q", head)
			}
			send(conn, "HTTP/1.1 200 Connected\r\n\r\n")
			conn = tls.Server(conn, web.TLS())
			if head := readHead(conn); !strings.HasPrefix(head, "GET / ") || strings.Contains(head, "Proxy") {
				t.Errorf("the site received %q", head)
			}
			send(conn, hello)
		}), "https://a.example/", "")
		if string(x.Response) != hello {
			t.Errorf("recorded %q", x.Response)
		}
	}
}

func TestProxyFaultsAreNotTheSites(t *testing.T) {
	answering := func(t *testing.T, status string) *Client {
		return piped(t, through("http"), func(conn net.Conn, _ string) {
			for readHead(conn) != "" && status != "" {
				send(conn, "HTTP/1.1 "+status+"\r\nContent-Length: 0\r\n\r\n")
			}
			readHead(conn)
		})
	}
	get(t, answering(t, "407 Who"), page, Proxy)
	get(t, answering(t, "407 Who"), "https://a.example/", Proxy)
	get(t, answering(t, "502 No such site"), "https://a.example/", Refused)
	synctest.Test(t, func(t *testing.T) { get(t, answering(t, ""), "https://a.example/", Timeout) })

	down := func(context.Context, string, string) (net.Conn, error) {
		return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
	}
	for _, scheme := range []string{"http", "socks5"} {
		get(t, New(Options{Proxy: through(scheme).Proxy, Dial: down}), page, Proxy)
	}
	get(t, New(Options{Dial: down, Lookup: answer("192.0.2.1")}), page, Refused)
}

func TestSOCKS(t *testing.T) {
	const greeting, login, connect = "\x05\x02\x00\x02", "\x01\x02me\x06secret", "\x05\x01\x00\x03\x09a.example\x00\x50"
	const bound = "\x00\x01\x00\x00\x00\x00\x00\x00"
	for want, dialogue := range map[Cause][]string{
		"":      {greeting, "\x05\x02", login, "\x01\x00", connect, "\x05\x00" + bound},
		Refused: {greeting, "\x05\x02", login, "\x01\x00", connect, "\x05\x05" + bound},
		Proxy:   {greeting, "\x05\x02", login, "\x01\x01"},
	} {
		get(t, piped(t, through("socks5"), func(conn net.Conn, _ string) {
			for i := 0; i < len(dialogue); i += 2 {
				got := make([]byte, len(dialogue[i]))
				if _, err := io.ReadFull(conn, got); err != nil || string(got) != dialogue[i] {
					t.Errorf("the proxy received %q, %v; want %q", got, err, dialogue[i])
				}
				send(conn, dialogue[i+1])
			}
			if strings.HasPrefix(readHead(conn), "GET /p?q ") {
				send(conn, hello)
			}
		}), page, want)
	}
}
