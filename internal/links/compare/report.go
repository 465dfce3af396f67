package compare

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/base/plot"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/parser"
)

//go:embed report.html
var reportTemplate string

const (
	shownRows   = 25
	maxSuffixes = 10_000 // far more than there are, unless the names are made up
	plotSize    = 300
)

// page is what the report shows.
type page struct {
	*Result
	Examples []examples
	NewEdges []newEdgeRow
	suffixes map[string]int64 // of the new hosts
}

// examples are the first of one kind of new hosts.
type examples struct {
	Title string
	Names []string
	Count int64
}

func (p *page) countSuffix(name string) {
	if p.Level == release.Page {
		name = parser.URL(name).Host()
	}
	suffix := name[max(strings.LastIndexByte(name, '.'), 0):]
	if strings.Trim(suffix, ".0123456789") == "" || suffix[0] != '.' {
		suffix = "none"
	}
	if p.suffixes[suffix] > 0 || len(p.suffixes) < maxSuffixes {
		p.suffixes[suffix]++
	}
}

func (p *page) addNewEdge(row newEdgeRow) {
	if len(p.NewEdges) < shownRows {
		p.NewEdges = append(p.NewEdges, row)
	}
}

func (p *page) write(w io.Writer) error {
	report, err := plot.New().Funcs(template.FuncMap{"correlation": FormatCorrelation}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	return report.Execute(w, p)
}

// FormatCorrelation prints an [Agreement]'s Spearman.
func FormatCorrelation(value *float64) string {
	if value == nil {
		return "undefined"
	}
	return fmt.Sprintf("%.3f", *value)
}

func (p *page) HostBars() []plot.Bar {
	return []plot.Bar{plot.Plain("In both", "both", p.Hosts.Both), plot.Plain("New", "new", p.Hosts.New)}
}

func (p *page) StateBars() []plot.Bar {
	n := p.NewHosts
	if n == nil {
		return nil
	}
	return []plot.Bar{plot.Plain("Gave a page", "new", n.WithPages), plot.Plain("Failed", "missing", n.Failed), plot.Plain("Only linked", "both", n.Linked)}
}

func (p *page) EdgeBars() []plot.Bar {
	return []plot.Bar{plot.Plain("In both", "both", p.Edges.Both), plot.Plain("New", "new", p.Edges.New), plot.Plain("Missing", "missing", p.Edges.Missing)}
}

func (p *page) SuffixBars() (bars []plot.Bar) {
	suffixes := slices.SortedFunc(maps.Keys(p.suffixes), func(a, b string) int { return cmp.Or(cmp.Compare(p.suffixes[b], p.suffixes[a]), cmp.Compare(a, b)) })
	for _, suffix := range suffixes[:min(10, len(suffixes))] {
		bars = append(bars, plot.Plain(suffix, "new", p.suffixes[suffix]))
	}
	return bars
}

// scatter plots their places against ours on log scales, with the best at the top right.
type scatter struct {
	Points []point
	Ticks  []point
}

type point struct {
	X, Y  float64
	Label string
}

func (p *page) Scatter() (s scatter) {
	fromBest := func(place float64) float64 {
		return math.Round(plotSize * math.Log(place) / math.Log(float64(max(p.Ranks.Shared, 2))))
	}
	at := func(theirs, ours float64, label string) point {
		return point{plotSize - fromBest(theirs), fromBest(ours), label}
	}
	for _, m := range p.Ranks.sample {
		s.Points = append(s.Points, at(m.Theirs, m.Ours, fmt.Sprintf("%s: ours %.0f, theirs %.0f", m.Host, m.Ours, m.Theirs)))
	}
	for tick := 1.0; tick <= float64(p.Ranks.Shared); tick *= 10 {
		s.Ticks = append(s.Ticks, at(tick, tick, strings.ReplaceAll(humanize.SI(tick, ""), " ", "")))
	}
	return s
}
