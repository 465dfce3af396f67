// Package panel draws what package api says of a crawl as pieces of HTML, for the
// dashboard and the report alike. The pictures are inline SVG and need no script.
//
// Crawled text reaches a page only through html/template, and is never a link to the web.
package panel

import (
	_ "embed"
	"fmt"
	"html/template"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

var (
	//go:embed panels.html
	panels string
	//go:embed style.css
	style string
)

// Style returns the style sheet that the panels need.
func Style() string { return style }

// Parse compiles a page, which is part of the program, with the panels for it to call.
func Parse(page string) *template.Template {
	t := template.New("page").Funcs(template.FuncMap{
		"comma":    humanize.Comma,
		"count":    api.Count,
		"span":     api.Span,
		"stamp":    api.Stamp,
		"rate":     rate,
		"bytes":    func(n int64) string { return humanize.Bytes(uint64(n)) },
		"percent":  api.Percent,
		"release":  api.ReleaseName,
		"wide":     func(n int) int64 { return int64(n) },
		"clip":     clip,
		"isHost":   isHost,
		"hopBars":  hopBars,
		"codeBars": codeBars,
		"ruleBars": ruleBars,
		"curve":    newCurve,
		"drawing":  newDrawing,
	})
	return template.Must(template.Must(t.Parse(panels)).Parse(page))
}

func isHost(target string) bool {
	name, err := api.ParseHost(target)
	return err == nil && name == target
}

// clip shortens crawled text, such as a URL, that would push all else aside.
func clip(value any) string {
	const most = 200
	text := []rune(fmt.Sprint(value))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}

// rate writes a number with decimals only where they matter.
func rate(n float64) string {
	if n < 100 {
		return fmt.Sprintf("%.3g", math.Round(n*100)/100)
	}
	return humanize.Comma(int64(math.Round(n)))
}
