// Package plot gives self-contained HTML reports their common head, style and bar charts.
package plot

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"
	"path/filepath"

	"github.com/dustin/go-humanize"
)

//go:embed plot.html
var common string

// New returns a template to parse a report into. It defines "head", of a title, and "bars",
// of a slice of [Bar]; and the functions comma, percent and base.
func New() *template.Template {
	funcs := template.FuncMap{"comma": humanize.Comma, "percent": Percent, "base": filepath.Base, "scaled": scaled}
	return template.Must(template.New("").Funcs(funcs).Parse(common))
}

// Percent prints a share.
func Percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

// Bar is a row of a bar chart.
type Bar struct {
	Label, Figure string
	Parts         []Part
}

// Part is a stretch of a bar. Its class is its colour: both, new or missing.
type Part struct {
	Class string
	Count int64

	Start, Width float64 // in percent of the longest bar; set when it is drawn
}

// Plain returns a bar of one part.
func Plain(label, class string, count int64) Bar {
	return Bar{label, humanize.Comma(count), []Part{{Class: class, Count: count}}}
}

func scaled(bars []Bar) []Bar {
	longest := int64(1)
	for _, b := range bars {
		var length int64
		for _, part := range b.Parts {
			length += part.Count
		}
		longest = max(longest, length)
	}
	percent := func(count int64) float64 { return math.Round(1000*float64(count)/float64(longest)) / 10 }
	for _, b := range bars {
		var before int64
		for i := range b.Parts {
			part := &b.Parts[i]
			part.Start = percent(before)
			part.Width = percent(part.Count)
			before += part.Count
		}
	}
	return bars
}
