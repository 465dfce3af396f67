package api

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// The states of a crawl. One that a budget ended is named by that budget's key.
const (
	Running  = "running"
	Paused   = "paused"
	Stopped  = "stopped"       // by Ctrl-C or a command
	Killed   = "killed"        // it ended without saying so
	Finished = ledger.Finished // nothing is owed
	Parked   = "parked"        // all that is owed rests after failures, or is on hosts that ask for a long wait
)

// Status is a summary of a crawl.
type Status struct {
	State          string           `json:"state"`
	Began          time.Time        `json:"began,omitzero"`
	ElapsedSeconds float64          `json:"elapsed_seconds"`
	Release        string           `json:"release,omitempty"`
	Seeds          int64            `json:"seeds"`
	Pages          int64            `json:"pages"`
	Hosts          int64            `json:"hosts"`
	Discovered     int64            `json:"discovered"`
	Queued         int64            `json:"queued"`
	Requests       int64            `json:"requests"`
	Bytes          int64            `json:"bytes"`
	Archived       int64            `json:"archived_bytes"`
	Links          int64            `json:"links"`
	Duplicates     int64            `json:"duplicates"`
	PagesPerSecond float64          `json:"pages_per_second"`
	Statuses       map[int]int64    `json:"statuses,omitempty"`
	Failures       map[string]int64 `json:"failures,omitempty"`
	Skipped        map[string]int64 `json:"skipped,omitempty"`
	LastError      string           `json:"last_error,omitempty"`
	Known          *Known           `json:"known,omitempty"`   // if the config has known.sources
	Workers        []Worker         `json:"workers,omitempty"` // of a cluster, this folder's first
	Outage         *Outage          `json:"outage,omitempty"`
	ledger.Quality
	Gaps
}

// IsLive reports whether a process is running the crawl, paused or not.
func (s Status) IsLive() bool { return s.State == Running || s.State == Paused }

// StatusOf summarises a ledger from its totals alone, so it is cheap at any size.
func StatusOf(l *ledger.View, live *Live, now time.Time) Status {
	t := l.Whole(now)
	s := Status{
		State: cmp.Or(t.Stop, Killed), Began: t.Began, ElapsedSeconds: t.Elapsed.Seconds(), Release: t.Release,
		Seeds: t.Seeds, Pages: t.Pages, Hosts: t.Hosts, Discovered: t.Known, Queued: t.Queued + t.Due,
		Requests: t.Requests, Bytes: t.Bytes, Archived: t.Archived, Links: t.Links, Duplicates: t.Duplicates,
		Statuses: maps.Clone(t.Statuses), Failures: maps.Clone(t.Failures), Skipped: maps.Clone(t.Skipped), LastError: t.LastError,
		Quality: l.Quality(now), Workers: workersOf(t.Workers, live != nil),
	}
	s.Known = knownOf(l, t.Skipped, live)
	if s.ElapsedSeconds > 0 {
		s.PagesPerSecond = float64(s.Pages) / s.ElapsedSeconds
	}
	if live == nil {
		return s
	}
	s.State = Running
	s.Outage = live.Outage
	s.ElapsedSeconds = t.ElapsedAt(now).Seconds()
	if t.Steering.Paused || live.DiskIsLow {
		s.State = Paused
	}
	if first, last, ok := live.window(); ok {
		s.PagesPerSecond = float64(last.Pages-first.Pages) / last.Time.Sub(first.Time).Seconds()
	}
	return s
}

// window returns the ends of the last ten seconds, or of as much as there has been.
func (live *Live) window() (first, last Sample, ok bool) {
	if n := len(live.Samples); n > 1 {
		first = live.Samples[max(0, n-11)]
		last = live.Samples[n-1]
	}
	return first, last, last.Time.After(first.Time)
}

// Line returns the status as one line of progress, with a bar if it is for a terminal.
func (s Status) Line(withBar bool) string {
	const width = 12
	line := fmt.Sprintf("%s, %s queued, %.1f/s, %s", Count(s.Pages, "page"), humanize.Comma(s.Queued), s.PagesPerSecond, humanize.Bytes(uint64(s.Bytes)))
	if s.State != Running {
		line += ", " + s.State
	}
	if s.Outage != nil {
		line += ", outage: " + s.Outage.Cause
	}
	if !withBar {
		return line
	}
	filled := int(width * s.Pages / max(s.Pages+s.Queued, 1))
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled) + " " + line
}
