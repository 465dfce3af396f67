package dashboard

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/crawllog"
)

// filterOf reads the filters of the pages command, under the names of its flags.
func filterOf(r *http.Request) (f crawllog.Filter, err error) {
	day := func(into *time.Time, days int) func(string) error {
		return func(typed string) error {
			start, err := time.Parse(time.DateOnly, typed)
			*into = start.AddDate(0, 0, days)
			return err
		}
	}
	score := func(typed string) (err error) {
		f.MinScore, err = strconv.ParseInt(typed, 10, 8)
		return err
	}
	f.Unique = r.FormValue("unique") != ""
	for _, field := range []struct {
		name string
		add  func(typed string) error
	}{
		{"host", f.AddHost}, {"target", f.AddTarget}, {"status", f.AddStatuses}, {"type", f.AddTypes}, {"hop", f.AddHops},
		{"since", day(&f.Since, 0)}, {"until", day(&f.Until, 1)}, {"min-score", score},
	} {
		typed := strings.TrimSpace(r.FormValue(field.name))
		if typed == "" {
			continue
		}
		if err := field.add(typed); err != nil {
			return f, api.BadRequest("%s: %v", field.name, err)
		}
	}
	return f, nil
}

func (s *Server) pages(r *http.Request, w api.Window) (api.List[crawllog.Row], error) {
	rows := api.NewList[crawllog.Row](w)
	filter, err := filterOf(r)
	if err != nil {
		return rows, err
	}
	for row, err := range crawllog.Rows(r.Context(), s.dir, crawllog.Options{Filter: filter}) {
		if err != nil {
			return rows, err
		}
		rows.Add(row)
	}
	return rows, nil
}
