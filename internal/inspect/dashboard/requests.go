package dashboard

import (
	"mime"
	"net/http"
	"slices"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/audit"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Requests is what one host was sent, as the archive has it.
type Requests struct {
	api.List[audit.Request]
	Breaches int            `json:"breaches"`
	Robots   []audit.Robots `json:"robots"`
	Unread   []string       `json:"unread,omitempty"`
}

// auditOf audits a host, with those under it.
func auditOf(r *http.Request, dir folder.Dir, each func(host string, request audit.Request)) (host string, report audit.Report, err error) {
	host, err = api.ParseHost(r.FormValue("name"))
	if err != nil {
		return "", report, err
	}
	subject, err := audit.ParseSubject(host)
	if err != nil {
		return "", report, api.BadRequest("%v", err)
	}
	report, err = audit.Run(r.Context(), dir, audit.Query{Subject: subject, Each: func(request audit.Request) { each(host, request) }}, nil)
	return host, report, err
}

func (s *Server) requests(r *http.Request, w api.Window) (Requests, error) {
	sent := Requests{List: api.NewList[audit.Request](w)}
	host, report, err := auditOf(r, s.dir, func(host string, request audit.Request) {
		if parser.URL(request.URL).Host() == host {
			sent.Add(request)
			sent.Breaches += len(request.Breaches)
		}
	})
	sent.Robots = slices.DeleteFunc(report.Robots, func(file audit.Robots) bool { return parser.URL(file.Origin).Host() != host })
	sent.Unread = report.Unread
	return sent, err
}

// downloadAudit sends what the audit command prints, for the site's owner.
func (s *Server) downloadAudit(w http.ResponseWriter, r *http.Request) {
	host, report, err := auditOf(r, s.dir, func(string, audit.Request) {})
	if err != nil {
		http.Error(w, err.Error(), api.StatusCode(err))
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "audit-" + host + ".txt"}))
	_ = listing.WriteFacts(w, report, audit.Describe) // a client that left needs no answer
}
