package crawltest

import (
	"io"
	"net/http"
	"sync/atomic"

	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

// Site answers by request target, such as "/a?b". Any other target is not found.
type Site map[string]http.HandlerFunc

func (s Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := s[r.URL.RequestURI()]; handler != nil {
		handler(w, r)
	} else {
		http.NotFound(w, r)
	}
}

// Add puts a site on the web, at an address of its own.
func (c *Crawl) Add(host string, site Site) { c.Web.Add(host, simweb.Site{Handler: site}) }

// Page answers with a text of its own and these anchors.
func Page(hrefs ...string) http.HandlerFunc { return Markup("", hrefs...) }

// Markup is [Page] with more HTML at its end.
func Markup(html string, hrefs ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		Body("text/html", simweb.HTML(r.Host+r.URL.RequestURI(), hrefs...)+html)(w, r)
	}
}

// Text answers with plain text.
func Text(text string) http.HandlerFunc { return Body("text/plain", text) }

// Body answers with a body of any type.
func Body(mediaType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		_, _ = io.WriteString(w, body) // the client may have left
	}
}

// Status answers with no body. header is names and values in turn.
func Status(code int, header ...string) http.HandlerFunc {
	return WithHeader(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }, header...)
}

// Redirect answers with a 302.
func Redirect(to string) http.HandlerFunc { return Status(http.StatusFound, "Location", to) }

// WithHeader adds names and values, given in turn, to a handler's answer.
func WithHeader(handler http.HandlerFunc, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Add(header[i], header[i+1])
		}
		handler(w, r)
	}
}

// InTurn gives each request to the next handler, and the rest to the last.
func InTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var served atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(served.Add(1)), len(handlers))-1](w, r)
	}
}
