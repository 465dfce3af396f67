package fetcher

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/parser"
)

func TestIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "192.0.2.1 100.63.255.255 100.128.0.0 172.32.0.0 198.20.0.0 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1 2002:c000:201::",
		false: "0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.0 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.8 192.168.0.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255 " +
			":: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 2002:a00:1:: fd00::1 fe80::1%eth0 fec0::1 ff02::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) is not %v", address, want)
			}
		}
	}
}

func TestGuardRefusesBeforeDialling(t *testing.T) {
	dialled := func(_ net.Conn, address string) { t.Errorf("dialled %s", address) }
	direct := piped(t, Options{Lookup: answer("10.0.0.1")}, dialled)
	proxied := piped(t, Options{Proxy: &url.URL{Scheme: "http", Host: "proxy.example"}}, dialled)
	for _, host := range []string{"127.0.0.1", "0x7f.1", "2130706433", "[::ffff:10.0.0.1]", "LOCALHOST.", "a.localhost"} {
		u, err := parser.ParseURL("http://" + host)
		if err != nil {
			t.Fatal(err)
		}
		get(t, direct, u, Private)
		get(t, proxied, u, Private)
	}
	get(t, direct, page, Private)
	if _, err := direct.Get(t.Context(), Request{URL: page, Addr: netip.MustParseAddr("192.168.0.1")}); causeOf(err) != Private {
		t.Errorf("a given address: %v", err)
	}
}

func TestResolve(t *testing.T) {
	lookup := answer("2001:db8::1", "192.0.2.2", "10.0.0.1", "::ffff:192.0.2.3", "192.0.2.1")
	for allowPrivate, want := range map[bool]string{
		false: "[192.0.2.1 2001:db8::1 192.0.2.2 192.0.2.3]",
		true:  "[10.0.0.1 2001:db8::1 192.0.2.1 192.0.2.2 192.0.2.3]",
	} {
		if got, err := New(Options{Lookup: lookup, AllowPrivate: allowPrivate}).Resolve(t.Context(), "a.example"); err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
	for failure, want := range map[error]Cause{nil: NoSuchHost, &net.DNSError{IsNotFound: true}: NoSuchHost, &net.DNSError{IsTimeout: true}: DNS} {
		c := New(Options{Lookup: func(context.Context, string) ([]netip.Addr, error) { return nil, failure }})
		if _, err := c.Resolve(t.Context(), "a.example"); causeOf(err) != want {
			t.Errorf("%v gave %q, want %q", failure, causeOf(err), want)
		}
	}
}
