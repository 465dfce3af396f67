package api

import (
	"fmt"
	"math"
	"path"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Count writes a number with its noun: "1 page", "1,200 pages".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// Span writes a length of time in at most two units: "250ms", "4.5s", "3h 20m".
func Span(seconds float64) string {
	switch s := int64(seconds + 0.5); {
	case 0 < seconds && seconds < 0.0005:
		return "<1ms"
	case seconds < 0.9995:
		return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
	case s < 60:
		return fmt.Sprintf("%.3gs", float64(int64(seconds*10+0.5))/10)
	case s < 3600:
		return twoUnits(s/60, "m", s%60, "s")
	case s < 86400:
		return twoUnits(s/3600, "h", s/60%60, "m")
	default:
		return twoUnits(s/86400, "d", s/3600%24, "h")
	}
}

func twoUnits(large int64, largeUnit string, small int64, smallUnit string) string {
	if small == 0 {
		return fmt.Sprint(large, largeUnit)
	}
	return fmt.Sprintf("%d%s %d%s", large, largeUnit, small, smallUnit)
}

// Stamp writes a moment in UTC, as the archive does.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") }

// Percent writes a share, and never rounds one that is incomplete up to the whole.
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Floor(100*share+1e-9)) }

// ReleaseName leaves out where a release was read from.
func ReleaseName(spec string) string { return path.Base(filepath.ToSlash(spec)) }

func (s Seed) String() string {
	if s.Rank == 0 {
		return string(s.URL) + ", given by name"
	}
	return fmt.Sprintf("%s, rank %d in %s", s.URL, s.Rank, ReleaseName(s.Release))
}

// Place says how far from its seed a step is.
func (s Step) Place() string {
	if s.Hop == ledger.AssetHop {
		return "Asset"
	}
	if s.Hop == frontier.ResetHop {
		return "Cut off"
	}
	return fmt.Sprint("Hop ", s.Hop)
}

func (r Robots) String() string {
	verdict := "allowed: no line matches"
	switch {
	case r.Line > 0 && r.Allowed:
		verdict = fmt.Sprintf("allowed by line %d, %s", r.Line, r.Rule)
	case r.Line > 0:
		verdict = fmt.Sprintf("forbidden by line %d, %s", r.Line, r.Rule)
	case r.Status/100 != 2:
		verdict = fmt.Sprintf("allowed: there is no file, status %d", r.Status)
	}
	return fmt.Sprintf("%s (%s, read %s)", verdict, r.URL, Stamp(r.Read))
}

func (n Next) String() string {
	if n.NotBefore.IsZero() {
		return n.Detail
	}
	return "not before " + Stamp(n.NotBefore) + "; " + n.Detail
}

func (s Score) String() string {
	text := fmt.Sprintf("band %d in %s order (lower goes first), in-degree %d", s.Band, s.Order, s.InDegree)
	if s.Rank > 0 {
		text += fmt.Sprintf(", estimated PageRank %.2g", s.Rank)
	}
	if s.Promise > 0 {
		text += ", " + Percent(s.Promise) + " likely to be on the topic"
	}
	if s.Suspect {
		text += ", named by no link on a page with something new"
	}
	if s.Boosted {
		text += ", boosted"
	}
	return text
}
