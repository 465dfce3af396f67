//go:build linux

package crawl

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

// page names one page of one host. Its path ends in /N.html, and its host an address in 127/8.
type page struct{ host, number int }

// robotsTxt is the number of a host's robots.txt.
const robotsTxt = -1

// server answers for any number of hosts on one port, and tallies their requests.
type server struct {
	scheme, port string
	web          *simweb.Web // for its certificates, and a name server that knows no name

	mu     sync.Mutex
	asked  map[page]int
	strays []string // requests for anything but a page or robots.txt
}

// newServer reserves a port, so that pages can name it. They are served once serve is called.
func newServer(b *testing.B, scheme string) (s *server, serve func(func(http.ResponseWriter, *http.Request, page))) {
	b.Helper()
	onLoopback := net.ListenConfig{Control: func(_, _ string, socket syscall.RawConn) (err error) {
		return errors.Join(socket.Control(func(fd uintptr) { err = syscall.BindToDevice(int(fd), "lo") }), err)
	}}
	listener, err := onLoopback.Listen(b.Context(), "tcp4", ":0")
	if err != nil {
		b.Fatal(err)
	}
	s = &server{scheme: scheme, web: simweb.New(), asked: map[page]int{}}
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	if scheme == "https" {
		listener = tls.NewListener(listener, s.web.TLS())
	}
	b.Cleanup(s.web.Close)
	return s, func(answer func(http.ResponseWriter, *http.Request, page)) {
		inner := &http.Server{
			ErrorLog:    log.New(io.Discard, "", 0),
			BaseContext: func(net.Listener) context.Context { return b.Context() },
			Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if p, ok := s.note(r); ok {
					answer(w, r, p)
				} else {
					http.NotFound(w, r)
				}
			}),
		}
		go func() { _ = inner.Serve(listener) }() // it ends when it is closed
		b.Cleanup(func() { _ = inner.Close() })
	}
}

// hostSuffix ends the address of every host, and no name, so it keeps wget to the server.
const hostSuffix = ".1"

// origin leaves out all of 127.0, where a machine's own services are.
func (s *server) origin(host int) string {
	return fmt.Sprintf("%s://127.%d.%d%s:%s", s.scheme, 1+host/256, host%256, hostSuffix, s.port)
}

func (s *server) url(p page) string { return fmt.Sprintf("%s/%d.html", s.origin(p.host), p.number) }

func (s *server) note(r *http.Request) (p page, ok bool) {
	a := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).IP.To4()
	p = page{int(a[1]-1)*256 + int(a[2]), robotsTxt}
	var err error
	if r.URL.Path != "/robots.txt" {
		p.number, err = strconv.Atoi(strings.TrimSuffix(path.Base(r.URL.Path), ".html"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.strays = append(s.strays, r.URL.Path)
	} else {
		s.asked[p]++
	}
	return p, err == nil
}

// expect fails unless so many pages, and nothing else but robots.txt, have been
// asked for once each since it was last called.
func (s *server) expect(b *testing.B, client string, want int) {
	b.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var pages, requests int
	for p, times := range s.asked {
		if p.number != robotsTxt {
			pages, requests = pages+1, requests+times
		}
	}
	if pages != want || requests != want || len(s.strays) > 0 {
		b.Fatalf("%s made %d requests for %d pages of %d, and others for %q", client, requests, pages, want, s.strays)
	}
	clear(s.asked)
}

// send answers with HTML or, for robots.txt, with rules that forbid no page.
func send(w http.ResponseWriter, p page, html func() []byte) {
	body, kind := []byte("User-agent: *\nDisallow: /static/\n"), "text/plain"
	if p.number != robotsTxt {
		body, kind = html(), "text/html; charset=utf-8"
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // a client that left shows in the tally
}
