package simweb

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// Site is one host.
type Site struct {
	Handler http.Handler  // nil refuses connections
	Addr    netip.Addr    // one of its own, on loopback, if zero
	Latency time.Duration // before each answer
	NoTLS   bool          // refuses connections to port 443
}

// Request is one request as the server saw it.
type Request struct {
	URL    string
	Host   string
	Target string
	Addr   netip.Addr
	Header http.Header
	Start  time.Time // when it had been read
	End    time.Time // just before the last of the answer was written
	Status int
}

// Web is a set of sites. It is safe for concurrent use.
type Web struct {
	authority *authority

	mu      sync.Mutex
	sites   map[string]*Site
	byAddr  map[netip.Addr]*Site
	log     []*Request
	quiet   bool
	outages []outage
	bans    []*ban
	closers []func()
	pipes   *connListener
}

// New returns an empty web, which must be closed if it has been reached.
func New() *Web {
	return &Web{authority: newAuthority(), sites: map[string]*Site{}, byAddr: map[netip.Addr]*Site{}}
}

// Add adds or replaces a site. The host "*.example.com" stands for every name under it.
func (w *Web) Add(host string, site Site) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if old := w.sites[host]; old != nil && !site.Addr.IsValid() {
		site.Addr = old.Addr
	}
	if n := len(w.sites); !site.Addr.IsValid() {
		site.Addr = netip.AddrFrom4([4]byte{127, byte(1 + n/250/256), byte(n / 250), byte(1 + n%250)})
	}
	w.sites[host], w.byAddr[site.Addr] = &site, &site
}

// Handle adds a site that has only a handler.
func (w *Web) Handle(host string, handler http.HandlerFunc) { w.Add(host, Site{Handler: handler}) }

// Quiet stops the logging of requests, for runs too long to remember.
func (w *Web) Quiet() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.quiet = true
}

// Requests returns the log, in order of arrival.
func (w *Web) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := make([]Request, len(w.log))
	for i, r := range w.log {
		all[i] = *r
	}
	return all
}

// Close stops every server and connection.
func (w *Web) Close() {
	w.mu.Lock()
	closers := w.closers
	w.closers = nil
	w.mu.Unlock()
	for _, stop := range slices.Backward(closers) {
		stop()
	}
}

func (w *Web) onClose(stop func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closers = append(w.closers, stop)
}

func (w *Web) site(host string) *Site {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	w.mu.Lock()
	defer w.mu.Unlock()
	site := w.sites[host]
	for rest := host; site == nil && rest != ""; {
		_, rest, _ = strings.Cut(rest, ".")
		site = w.sites["*."+rest]
	}
	return site
}

// ServeHTTP answers for the site that the Host header names, and logs the request.
func (w *Web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	site := w.site(r.Host)
	if site == nil || site.Handler == nil {
		panic(http.ErrAbortHandler)
	}
	scheme, target := "http://", r.RequestURI
	if r.TLS != nil {
		scheme = "https://"
	}
	target = strings.TrimPrefix(target, scheme+r.Host) // as a proxy is sent it
	host, _, _ := strings.Cut(r.Host, ":")
	now := time.Now()
	entry := &Request{URL: scheme + r.Host + target, Host: host, Target: target, Addr: site.Addr, Header: r.Header, Start: now, End: now}
	w.mu.Lock()
	if !w.quiet {
		w.log = append(w.log, entry)
	}
	w.mu.Unlock()

	if site.Latency > 0 {
		select {
		case <-time.After(site.Latency):
		case <-r.Context().Done():
			return
		}
	}
	w.handlerOf(site).ServeHTTP(&loggingWriter{out, w, entry}, r)
	if entry.Status == http.StatusOK && target != "/robots.txt" {
		w.countPage(site)
	}
}

type loggingWriter struct {
	http.ResponseWriter
	web   *Web
	entry *Request
}

func (l *loggingWriter) Unwrap() http.ResponseWriter { return l.ResponseWriter }

func (l *loggingWriter) WriteHeader(status int) {
	l.note(status)
	l.ResponseWriter.WriteHeader(status)
}

func (l *loggingWriter) Write(p []byte) (int, error) {
	l.note(http.StatusOK)
	return l.ResponseWriter.Write(p)
}

func (l *loggingWriter) note(status int) {
	l.web.mu.Lock()
	defer l.web.mu.Unlock()
	l.entry.End, l.entry.Status = time.Now(), cmp.Or(l.entry.Status, status)
}

// Raw returns a handler that sends exactly these bytes and closes the connection.
func Raw(response string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = conn.Write([]byte(response)) // the client may have left
			_ = conn.Close()
		}
	}
}
