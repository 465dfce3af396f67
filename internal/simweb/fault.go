package simweb

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"
)

// Fault is a way in which a site, or the crawler's own side, fails for a while.
type Fault string

// The faults.
const (
	ServFail   Fault = "the name server fails"
	NXDomain   Fault = "the name server denies every name"
	NoConnect  Fault = "new connections are refused, and old ones live"
	NoRoute    Fault = "there is no route"
	Silence    Fault = "packets vanish"
	HangUp     Fault = "connections are closed without an answer"
	Overloaded Fault = "503"
	Broken     Fault = "500"
	Ban        Fault = "403"
	AWS        Fault = "AWS's challenge"
	Cloudflare Fault = "Cloudflare's challenge"
)

// Everywhere stands for all hosts, as a fault on the crawler's own side affects them.
const Everywhere = ""

type outage struct {
	site        *Site // nil for all
	fault       Fault
	from, until time.Time
}

type ban struct {
	site                    *Site
	pagesLeft, refusalsLeft int
}

// Fail gives a host a fault that begins after a while, and lasts for so long.
func (w *Web) Fail(host string, fault Fault, after, lasting time.Duration) {
	from := time.Now().Add(after)
	o := outage{w.site(host), fault, from, from.Add(lasting)}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outages = append(w.outages, o)
}

// BanAfter has a host answer 403 to so many requests, whatever they are for, once it has served so many pages.
func (w *Web) BanAfter(host string, pages, refusals int) {
	site := w.site(host)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.bans = append(w.bans, &ban{site, pages, refusals})
}

// countPage brings a site's bans one page nearer.
func (w *Web) countPage(site *Site) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, b := range w.bans {
		if b.site == site {
			b.pagesLeft--
		}
	}
}

// countRefusal reports whether one of a site's bans is in force, and brings its end nearer if so.
func (w *Web) countRefusal(site *Site) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.bans, func(b *ban) bool { return b.site == site && b.pagesLeft <= 0 && b.refusalsLeft > 0 })
	if i >= 0 {
		w.bans[i].refusalsLeft--
	}
	return i >= 0
}

// Mend ends every fault.
func (w *Web) Mend() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outages = nil
}

// faultOf returns the first of some faults that a site has at present, or "".
func (w *Web) faultOf(site *Site, among ...Fault) Fault {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, fault := range among {
		isOn := func(o outage) bool {
			now := time.Now()
			return o.fault == fault && (o.site == nil || o.site == site) && !now.Before(o.from) && now.Before(o.until)
		}
		if slices.ContainsFunc(w.outages, isOn) {
			return fault
		}
	}
	return ""
}

func (w *Web) failLookup(host string) error {
	switch w.faultOf(w.site(host), ServFail, NXDomain) {
	case ServFail:
		return &net.DNSError{Err: "server misbehaving", Name: host, IsTemporary: true}
	case NXDomain:
		return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return nil
}

func (w *Web) failDial(ctx context.Context, site *Site) error {
	switch w.faultOf(site, NoRoute, Silence, NoConnect) {
	case NoRoute:
		return &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ENETUNREACH}
	case Silence:
		<-ctx.Done()
		return &net.OpError{Op: "dial", Net: "tcp", Err: ctx.Err()}
	case NoConnect:
		return &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}
	}
	return nil
}

// handlerOf returns a site's handler, or what stands in for it during a fault.
func (w *Web) handlerOf(site *Site) http.Handler {
	switch w.faultOf(site, NoRoute, Silence, HangUp, AWS, Cloudflare, Ban, Overloaded, Broken) {
	case NoRoute, HangUp:
		return Raw("")
	case Silence:
		return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	case AWS:
		return errorPage(http.StatusAccepted, "X-Amzn-Waf-Action", "challenge", "Set-Cookie", "aws-waf-token=1")
	case Cloudflare:
		return errorPage(http.StatusForbidden, "Cf-Mitigated", "challenge")
	case Ban:
		return errorPage(http.StatusForbidden)
	case Overloaded:
		return errorPage(http.StatusServiceUnavailable)
	case Broken:
		return errorPage(http.StatusInternalServerError)
	}
	if w.countRefusal(site) {
		return errorPage(http.StatusForbidden)
	}
	return site.Handler
}

// errorPage has links, as real ones do, which must not become the site's.
func errorPage(status int, header ...string) http.HandlerFunc {
	const body = `<script src="https://js.firewall.example/c.js"></script><a href="https://firewall.example/help">Help</a>`
	return func(out http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			out.Header().Set(pair[0], pair[1])
		}
		out.Header().Set("Content-Type", "text/html")
		out.WriteHeader(status)
		_, _ = io.WriteString(out, body) // the client may have left
	}
}
