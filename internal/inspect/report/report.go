// Package report writes a crawl's report.html: the dashboard's pictures and the fate
// of each seed, in one file that needs no script and loads nothing.
package report

import (
	"context"
	_ "embed"
	"errors"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/inspect/panel"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/ledger/sharded"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
)

const (
	listedHosts, listedFindings = 100, 1000
	// listedSeeds, of each fate, keeps the file within what a browser can open.
	listedSeeds = 100_000
)

//go:embed report.html
var page string

type contents struct {
	Style      template.CSS
	UserAgent  string
	Config     config.Config
	Overview   api.Overview
	Throughput api.Throughput
	Graph      api.Graph
	Hosts      api.HostTable
	Steering   api.Steering
	Findings   api.Findings
	Shells     []api.HostShells
	Seeds      []seedGroup
}

type seedGroup struct {
	Fate   string
	Count  int64
	Listed []api.SeedFate
}

// Write writes the report of a folder in which no crawl runs. The graph files must have been written.
func Write(dir folder.Dir, throughput api.Throughput) (err error) {
	c := contents{Style: template.CSS(panel.Style()), Throughput: throughput}
	if c.Graph, err = api.GraphOf(context.Background(), dir); err != nil {
		return err
	}
	if err := c.readState(dir); err != nil {
		return err
	}
	return atomicfile.Write(dir.Report(), func(w io.Writer) error { return panel.Parse(page).Execute(w, c) })
}

func (c *contents) readState(dir folder.Dir) error {
	l, err := ledger.OpenReadOnly(dir, sharded.New)
	if err != nil {
		return err
	}
	now := time.Now()
	c.UserAgent = l.Totals().Start.UserAgent
	c.Config = *l.Config()
	c.Overview = api.OverviewOf(l.View, nil, now)
	c.Hosts = api.HostsOf(l.View, api.HostQuery{Window: api.Window{Limit: listedHosts}}, now)
	c.Steering = api.SteeringOf(l.View)
	c.Findings = api.FindingsOf(l.View, listedFindings)
	c.Shells = api.ShellsOf(l.View, listedFindings)
	c.Seeds = []seedGroup{{Fate: api.Failed}, {Fate: api.KeptOut}, {Fate: api.Queued}, {Fate: api.Fetched}}
	for seed := range api.SeedFates(l.View) {
		group := &c.Seeds[slices.IndexFunc(c.Seeds, func(g seedGroup) bool { return g.Fate == seed.Fate })]
		group.Count++
		if len(group.Listed) < listedSeeds {
			group.Listed = append(group.Listed, seed)
		}
	}
	return errors.Join(l.Log.Err(), l.Close())
}
