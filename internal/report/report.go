// Package report writes a crawl's report.html.
package report

import (
	"errors"
	"html/template"
	"io"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/api"
	"github.com/sidecrawl/sidecrawl/internal/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/folder"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

const page = `<!doctype html><meta charset="utf-8"><title>Crawl report</title>
<h1>Crawl report</h1><p>{{.Line false}}, from {{.Seeds}} seeds, on {{.Hosts}} hosts.
`

// Write writes the report of a folder in which no crawl runs. The graph files must have been written.
func Write(dir folder.Dir) error {
	l, err := ledger.OpenReadOnly(dir)
	if err != nil {
		return err
	}
	return errors.Join(atomicfile.Write(dir.Report(), func(w io.Writer) error {
		return template.Must(template.New("report").Parse(page)).Execute(w, api.StatusOf(l, nil, time.Now()))
	}), l.Close())
}
