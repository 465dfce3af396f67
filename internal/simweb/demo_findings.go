package simweb

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

// addFindings gives the demo's first host a mirror and a trap, and returns
// the markup by which its home page leads to them.
func (w *Web) addFindings(m *Model) (links string) {
	original := m.Hosts[0]
	mirror, events := "mirror."+original, "events."+original
	w.Handle(mirror, func(out http.ResponseWriter, r *http.Request) {
		r.Host = original
		page := httptest.NewRecorder()
		m.ServeHTTP(page, r)
		maps.Copy(out.Header(), page.Header())
		out.WriteHeader(page.Code)
		_, _ = io.WriteString(out, strings.ReplaceAll(page.Body.String(), "//"+original, "//"+mirror))
	})
	w.Handle(events, serveEvents)
	scheme, _, _ := strings.Cut(m.Homes[0], ":")
	return fmt.Sprintf(`<p><a href="%s://%s/">Mirror</a> <a href="https://%s/">Events</a>`, scheme, mirror, events)
}

// serveEvents has a redirect that lacks its first slash, and so leads ever deeper.
func serveEvents(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<title>Events</title><p>Nothing is planned. See the <a href="/past/">past events</a>.`)
	case strings.HasSuffix(r.URL.Path, "/past/"):
		w.Header().Set("Location", "past/")
		w.WriteHeader(http.StatusFound)
	default:
		http.NotFound(w, r)
	}
}
