package dashboard

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strconv"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/inspect/panel"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const maxCommand = 16 << 20

var (
	//go:embed templates
	templates embed.FS
	//go:embed assets
	assets embed.FS
)

// Server serves a crawl folder.
type Server struct {
	http.Handler
	dir       folder.Dir
	client    *api.Client
	mux       *http.ServeMux
	templates *template.Template
	farewell  *farewell
}

// Serve serves until ctx has ended, and the open pages have been told.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		s.farewell.say()
		stop()
	})()
	return api.ServeHTTP(serving, listener, s)
}

// New returns the server of the crawl in dir, for those whom access admits.
func New(dir folder.Dir, access Access) *Server {
	own := panel.Parse("").Funcs(template.FuncMap{"pager": newPager, "pause": audit.Pause})
	s := &Server{dir: dir, client: api.NewClient(dir), mux: http.NewServeMux(), farewell: newFarewell()}
	s.templates = template.Must(own.ParseFS(templates, "templates/*"))
	s.addPage()
	s.addAnswers()
	s.Handler = access.guard(http.MaxBytesHandler(s.mux, maxCommand))
	return s
}

func (s *Server) addPage() {
	name, _ := filepath.Abs(string(s.dir)) // only a title
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		s.render(w, http.StatusOK, "page.html", filepath.Base(name))
	})
	s.mux.Handle("GET /assets/", http.FileServerFS(assets))
	s.mux.HandleFunc("GET /assets/panels.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, panel.Style()) // a client that left needs no answer
	})
	s.mux.HandleFunc("GET /panel/closing", s.farewell.await)
	s.mux.HandleFunc("POST /panel/closed", s.farewell.leave)
}

func (s *Server) addAnswers() {
	c := s.client
	s.mux.Handle("GET /metrics", metrics(c))
	s.mux.HandleFunc("GET /api/audit", s.downloadAudit)
	route(s, "GET", "status", plainly(c.Overview))
	route(s, "GET", "throughput", plainly(c.Throughput))
	route(s, "GET", "graph", plainly(c.Graph))
	route(s, "GET", "steering", plainly(c.Steering))
	route(s, "GET", "failures", plainly(c.Failures))
	route(s, "GET", "why", func(r *http.Request) (api.Why, error) { return c.Why(r.Context(), r.FormValue("url")) })
	route(s, "GET", "stored", s.stored)
	route(s, "GET", "pages", windowed("offset", s.pages))
	route(s, "GET", "hosts", windowed("offset", func(r *http.Request, w api.Window) (api.HostTable, error) {
		return c.Hosts(r.Context(), api.HostQuery{Search: r.FormValue("q"), Sort: r.FormValue("sort"), Window: w})
	}))
	route(s, "GET", "host", func(r *http.Request) (api.HostDetail, error) { return c.Host(r.Context(), r.FormValue("name")) })
	route(s, "GET", "requests", windowed("requests", s.requests))
	route(s, "GET", "urls", windowed("urls", func(r *http.Request, w api.Window) (api.HostURLs, error) {
		return c.HostURLs(r.Context(), r.FormValue("name"), w)
	}))
	route(s, "GET", "findings", windowed("offset", func(r *http.Request, w api.Window) (api.Findings, error) {
		return c.Findings(r.Context(), w.Limit)
	}))

	links := windowed("offset", func(r *http.Request, w api.Window) (api.List[backlinks.Row], error) {
		return c.Backlinks(r.Context(), r.FormValue("target"), w)
	})
	s.mux.HandleFunc("GET /panel/backlinks", asPanel(s, "backlinks", links))
	s.mux.HandleFunc("GET /api/backlinks", func(w http.ResponseWriter, r *http.Request) {
		list, err := links(r)
		w.Header().Set("X-Total-Count", strconv.Itoa(list.Total))
		writeJSON(w, list.Rows, err)
	})
	route(s, "POST", "control", s.control)
}

func (s *Server) control(r *http.Request) (api.Outcome, error) {
	var command api.Command
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&command); err != nil {
		return api.Outcome{}, api.BadRequest("the body must be a command in JSON, of at most 16 MiB: %v", err)
	}
	return s.client.Control(r.Context(), command)
}

// route serves one answer as JSON, and as the template of the same name.
func route[T any](s *Server, method, name string, answer func(*http.Request) (T, error)) {
	s.mux.HandleFunc(method+" /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r)
		writeJSON(w, value, err)
	})
	s.mux.HandleFunc(method+" /panel/"+name, asPanel(s, name, answer))
}

func writeJSON[T any](w http.ResponseWriter, value T, err error) {
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		w.WriteHeader(api.StatusCode(err))
		_ = json.NewEncoder(w).Encode(api.Error{Message: err.Error()})
		return
	}
	_ = json.NewEncoder(w).Encode(value)
}

func asPanel[T any](s *Server, name string, answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if value, err := answer(r); err != nil {
			s.render(w, api.StatusCode(err), "problem", err.Error())
		} else {
			s.render(w, http.StatusOK, name, value)
		}
	}
}

func plainly[T any](answer func(context.Context) (T, error)) func(*http.Request) (T, error) {
	return func(r *http.Request) (T, error) { return answer(r.Context()) }
}

func (s *Server) render(w http.ResponseWriter, code int, name string, value any) {
	var html bytes.Buffer
	if err := s.templates.ExecuteTemplate(&html, name, value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_, _ = html.WriteTo(w)
}
