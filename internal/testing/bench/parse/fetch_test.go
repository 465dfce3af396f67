//go:build linux

package parse

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/testing/bench"
	"github.com/sidecrawl/sidecrawl/parser"
)

// serveCanned answers every request on loopback with one 8 KB response, at little cost.
func serveCanned(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = listener.Close() })
	response := fmt.Appendf(nil, "HTTP/1.1 200 OK\r\nServer: canned\r\nDate: Mon, 01 Jan 2024 00:00:00 GMT\r\nContent-Type: text/html; charset=utf-8\r\n"+
		"Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\nEtag: \"1\"\r\nCache-Control: max-age=60\r\nVary: Accept-Encoding\r\nContent-Length: 8000\r\n\r\n%s", strings.Repeat("a", 8000))
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				for lines := bufio.NewScanner(conn); lines.Scan(); {
					if len(lines.Bytes()) == 0 {
						_, _ = conn.Write(response)
					}
				}
			}()
		}
	}()
	return "http://" + listener.Addr().String() + "/"
}

// BenchmarkRequest sets one kept-alive request beside net/http's. Both include the server's share.
func BenchmarkRequest(b *testing.B) {
	address, requests := serveCanned(b), bench.Pick(100, 20_000, 200_000)
	ours, theirs := fetcher.New(fetcher.Options{UserAgent: "bench", AllowPrivate: true}), &http.Client{Transport: new(http.Transport)}
	defer ours.Close()
	defer theirs.CloseIdleConnections()
	run := func(name string, get func() error) {
		b.Run(name, func(b *testing.B) {
			start := bench.CPUTime()
			for b.Loop() {
				for range requests {
					if err := get(); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64((bench.CPUTime()-start).Microseconds())/float64(b.N*requests), "cpu-µs/request")
		})
	}
	run("sidecrawl", func() error {
		x, err := ours.Get(b.Context(), fetcher.Request{URL: parser.URL(address)})
		x.Release()
		return err
	})
	run("net-http", func() error {
		resp, err := theirs.Get(address)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		_, err = io.Copy(io.Discard, resp.Body)
		return err
	})
}
