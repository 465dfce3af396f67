package api

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count writes a number with its noun: "1 page", "1,200 pages".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// Span writes a length of time in at most two units: "250ms", "4.5s", "3h 20m".
func Span(seconds float64) string {
	switch s := int64(seconds + 0.5); {
	case seconds < 0.9995:
		return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
	case s < 60:
		return fmt.Sprintf("%.3gs", float64(int64(seconds*10+0.5))/10)
	case s < 3600:
		return fmt.Sprintf("%dm %ds", s/60, s%60)
	case s < 86400:
		return fmt.Sprintf("%dh %dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd %dh", s/86400, s/3600%24)
	}
}

// Stamp writes a moment in UTC, as the archive does.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }
