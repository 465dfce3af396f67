package dashboard

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strconv"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/panel"
	"github.com/sidecrawl/sidecrawl/internal/links/backlinks"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	usualRows, maxRows = 100, 10_000
	maxCommand         = 16 << 20
)

var (
	//go:embed page.html
	page string
	//go:embed assets
	assets embed.FS
)

type routes struct {
	*http.ServeMux
	templates *template.Template
}

// Handler serves the crawl in dir to those whom access admits.
func Handler(dir folder.Dir, access Access) http.Handler {
	client := api.NewClient(dir)
	mux := routes{http.NewServeMux(), panel.Parse(page)}
	name, _ := filepath.Abs(string(dir)) // only a title
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		mux.render(w, http.StatusOK, "page", filepath.Base(name))
	})
	mux.Handle("GET /assets/", http.FileServerFS(assets))
	mux.HandleFunc("GET /assets/panels.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, panel.Style()) // a client that left needs no answer
	})
	mux.Handle("GET /metrics", metrics(client))

	route(mux, "GET", "status", plainly(client.Overview))
	route(mux, "GET", "throughput", plainly(client.Throughput))
	route(mux, "GET", "graph", plainly(client.Graph))
	route(mux, "GET", "steering", plainly(client.Steering))
	route(mux, "GET", "why", func(r *http.Request) (api.Why, error) { return client.Why(r.Context(), r.FormValue("url")) })
	route(mux, "GET", "hosts", limited(func(r *http.Request, limit int) (api.HostTable, error) {
		return client.Hosts(r.Context(), api.HostQuery{Search: r.FormValue("q"), Sort: r.FormValue("sort"), Limit: limit})
	}))
	route(mux, "GET", "backlinks", limited(func(r *http.Request, limit int) ([]backlinks.Row, error) {
		return client.Backlinks(r.Context(), r.FormValue("target"), limit)
	}))
	route(mux, "GET", "findings", limited(func(r *http.Request, limit int) (api.Findings, error) { return client.Findings(r.Context(), limit) }))
	route(mux, "POST", "control", func(r *http.Request) (api.Outcome, error) {
		var command api.Command
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&command); err != nil {
			return api.Outcome{}, api.BadRequest("the body must be a command in JSON, of at most 16 MiB: %v", err)
		}
		return client.Control(r.Context(), command)
	})
	return access.guard(http.MaxBytesHandler(mux, maxCommand))
}

// route serves one answer as JSON, and as the template of the same name.
func route[T any](mux routes, method, name string, answer func(*http.Request) (T, error)) {
	mux.HandleFunc(method+" /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if value, err := answer(r); err != nil {
			w.WriteHeader(api.StatusCode(err))
			_ = json.NewEncoder(w).Encode(api.Error{Message: err.Error()})
		} else {
			_ = json.NewEncoder(w).Encode(value)
		}
	})
	mux.HandleFunc(method+" /panel/"+name, func(w http.ResponseWriter, r *http.Request) {
		if value, err := answer(r); err != nil {
			mux.render(w, api.StatusCode(err), "problem", err.Error())
		} else {
			mux.render(w, http.StatusOK, name, value)
		}
	})
}

func plainly[T any](answer func(context.Context) (T, error)) func(*http.Request) (T, error) {
	return func(r *http.Request) (T, error) { return answer(r.Context()) }
}

func limited[T any](answer func(r *http.Request, limit int) (T, error)) func(*http.Request) (T, error) {
	return func(r *http.Request) (none T, err error) {
		limit, err := strconv.Atoi(cmp.Or(r.FormValue("limit"), strconv.Itoa(usualRows)))
		if err != nil || limit < 1 || limit > maxRows {
			return none, api.BadRequest("limit must be a number from 1 to %d", maxRows)
		}
		return answer(r, limit)
	}
}

func (mux routes) render(w http.ResponseWriter, code int, name string, value any) {
	var html bytes.Buffer
	if err := mux.templates.ExecuteTemplate(&html, name, value); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_, _ = html.WriteTo(w)
}
