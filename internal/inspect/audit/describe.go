package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sidecrawl/sidecrawl/internal/base/listing"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
)

// hostsShown bounds the hosts that are described. JSON has them all.
const hostsShown = 20

// Describe puts a report into words that a site's owner can read.
func Describe(out listing.Facts, r Report) {
	out.Add("Audit of", "%s", cmp.Or(r.Subject, "the whole crawl"))
	if !r.From.IsZero() {
		out.Add("From", "%s", api.Stamp(r.From))
	}
	if !r.To.IsZero() {
		out.Add("Before", "%s", api.Stamp(r.To))
	}
	if r.Requests == 0 {
		out.Add("Requests", "none")
	} else {
		describeTraffic(out, r)
	}
	for _, c := range r.Commands {
		what := c.Action + " " + c.Target
		if c.Action == "slow" {
			what += " to " + Pause(c.Delay)
		}
		out.Add("Operator", "%s, at %s", what, api.Stamp(c.Time))
	}
	for _, b := range r.Breaches {
		out.Add("Breach", "%s: %s at %s", b.Rule, b.URL, api.Stamp(b.Time))
		out.Add("", "  %s (%s, offset %d)", b.Detail, b.File, b.Offset)
	}
	for _, problem := range r.Unread {
		out.Add("Incomplete", "%s", problem)
	}
	switch {
	case r.BreachCount > 0:
		listing.AddCounts(out, "Breaches", r.Broken)
	case len(r.Unread) > 0:
		out.Add("Breaches", "none in what could be read")
	default:
		out.Add("Breaches", "none")
	}
	describeRobotsFiles(out, r.Robots)
}

func describeTraffic(out listing.Facts, r Report) {
	out.Add("Requests", "%s to %s, from %s to %s", humanize.Comma(r.Requests), api.Count(r.HostCount, "host"), api.Stamp(r.First), api.Stamp(r.Last))
	out.Add("Received", "%s", humanize.Bytes(uint64(r.Bytes)))
	listing.AddCounts(out, "Purposes", r.Purposes)
	listing.AddCounts(out, "Statuses", r.Statuses)
	if r.Unanswered > 0 {
		out.Add("Unanswered", "%s", humanize.Comma(r.Unanswered))
	}
	if r.LeastGap != nil {
		out.Add("Gaps", "least %s, median %s, from an answer's end to the next request to that host", Pause(*r.LeastGap), Pause(*r.MedianGap))
	}
	out.Add("Busiest minute", "%s from %s", api.Count(r.BusiestMinute.Requests, "request"), api.Stamp(r.BusiestMinute.Start))
	for _, agent := range r.UserAgents {
		out.Add("User agent", "%s", agent)
	}
	for _, p := range r.Promises {
		out.Add("Promised", "%s a host, %s an address, and %g times an answer's duration, since %s", Pause(p.HostDelay), Pause(p.IPDelay), p.LatencyFactor, api.Stamp(p.Since))
	}
	if len(r.Promises) == 0 {
		out.Add("Promised", "unknown, as this folder has no state; only what the servers asked for is checked")
	}
	hosts := slices.SortedStableFunc(slices.Values(r.Hosts), func(a, b Host) int { return cmp.Compare(b.Requests, a.Requests) })
	for _, h := range hosts[:min(len(hosts), hostsShown)] {
		where := h.Host
		if len(h.Addresses) > 0 {
			where += " at " + strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Addresses), "[]"), " ", ", ")
		}
		out.Add("Host", "%s: %s, %s", where, api.Count(h.Requests, "request"), humanize.Bytes(uint64(h.Bytes)))
	}
	if len(hosts) > hostsShown {
		out.Add("", "and %d more, which --json lists", len(hosts)-hostsShown)
	}
}

func describeRobotsFiles(out listing.Facts, all []Robots) {
	shown := map[string]bool{}
	for _, r := range all {
		period := "from " + api.Stamp(r.Since)
		if !r.Until.IsZero() {
			period += " to " + api.Stamp(r.Until)
		}
		out.Add("robots.txt", "%s, %s (%s)", r.Origin, period, api.Count(int64(r.Reads), "request"))
		if string(r.URL) != r.Origin+"/robots.txt" {
			out.Add("", "  redirected to %s", r.URL)
		}
		switch {
		case r.Failed && r.Status == 0:
			out.Add("", "  no answer: earlier rules stood, and without any nothing was allowed")
		case r.Failed:
			out.Add("", "  status %d, unusable: earlier rules stood, and without any nothing was allowed", r.Status)
		case r.Text == "":
			out.Add("", "  status %d and no rules: everything was allowed", r.Status)
		case shown[r.Text]:
			out.Add("", "  the same text as one above")
		default:
			shown[r.Text] = true
			for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(r.Text)) {
				out.Add("", "  | %s", strings.TrimSuffix(line, "\n"))
			}
		}
	}
}

// Pause writes seconds with the milliseconds that api.Span would round away.
func Pause(seconds float64) string {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond).String()
}
