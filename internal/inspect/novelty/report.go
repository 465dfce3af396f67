package novelty

import (
	_ "embed"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/base/plot"
	"github.com/sidecrawl/sidecrawl/parser"
)

//go:embed report.html
var reportTemplate string

// report is what the HTML report shows.
type report struct {
	*Result
	Richest  []HostRow
	Examples []parser.URL
}

func (r report) write(w io.Writer) error {
	page, err := plot.New().Parse(reportTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, r)
}

// String gives a split as people read it: "3 of 12 (25%)".
func (s Split) String() string {
	return fmt.Sprintf("%s of %s (%s)", humanize.Comma(s.New), humanize.Comma(s.Total()), plot.Percent(s.Share()))
}

func (s Split) bar(label string) plot.Bar {
	return plot.Bar{Label: label, Figure: s.String(), Parts: []plot.Part{{Class: "new", Count: s.New}, {Class: "both", Count: s.Known}}}
}

func (r report) PageBars() []plot.Bar {
	return []plot.Bar{plot.Plain("New", "new", r.Pages.Allowed), plot.Plain("New, forbidden to CCBot", "missing", r.Pages.Forbidden), plot.Plain("Known", "both", r.Pages.Known)}
}

func (r report) HostBars() []plot.Bar {
	return []plot.Bar{plot.Plain("New", "new", r.Hosts.New), plot.Plain("Known", "both", r.Hosts.Known)}
}

func (r report) HopBars() (bars []plot.Bar) {
	for _, hop := range r.ByHop {
		if hop.Total() > 0 {
			bars = append(bars, hop.bar(fmt.Sprint("Hop ", hop.Hop)))
		}
	}
	return bars
}

func (r report) WayBars() (bars []plot.Bar) {
	for _, way := range Ways() {
		if split := r.ByFound[way]; split.Total() > 0 {
			bars = append(bars, split.bar(string(way)))
		}
	}
	return bars
}

func (r report) RichestBars() (bars []plot.Bar) {
	for _, row := range r.Richest {
		label := row.Host
		if row.IsNew {
			label += " (new)"
		}
		bars = append(bars, Split{row.New, row.Known}.bar(label))
	}
	return bars
}
