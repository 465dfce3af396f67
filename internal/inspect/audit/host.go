package audit

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/parser"
)

// tolerance covers the rounding of the times in the records.
const tolerance = time.Millisecond

// host replays the requests to one host, in order of time.
type host struct {
	*auditor
	summary  Host
	origins  map[string]*origin
	previous *request
}

func (h *host) origin(name string) *origin {
	if h.origins[name] == nil {
		h.origins[name] = new(origin)
	}
	return h.origins[name]
}

func (h *host) replay(r *request) {
	if !r.IsContext {
		if r.Robots == nil {
			o := h.origin(r.URL.Origin())
			o.delay = o.crawlDelay(r.agent())
		}
		if h.overlaps(r.Start, r.Start) {
			h.judge(r)
		}
		h.previous = r
	}
	if r.Robots == nil {
		return
	}
	if parser.URL(r.Robots.For).Host() == h.summary.Host {
		h.origin(r.Robots.For).learn(r.Robots.For, r, true)
	}
	if own := r.URL.Origin(); own != r.Robots.For && r.URL.Host() == h.summary.Host && r.URL.Target() == "/robots.txt" && r.Status/100 != 3 {
		h.origin(own).learn(own, r, false)
	}
}

func (h *host) judge(r *request) {
	promised := h.promises.at(r.Start)
	var gap *time.Duration
	if h.previous != nil {
		gap = new(r.Start.Sub(h.previous.end()))
		if rule, owed := h.owed(r, promised); *gap < -tolerance {
			h.breach(r, "overlap", "it began %s before the answer to %s had ended", brief(-*gap), h.previous.URL)
		} else if *gap < owed-tolerance {
			h.breach(r, rule, "it came %s after the answer to %s, and %s was owed", brief(*gap), h.previous.URL, brief(owed))
		}
	}
	if target, ok := promised.blocks(r); ok {
		h.breach(r, "block", "%s was blocked", target)
	}
	if want := promised.latest().userAgent; want != "" && r.UserAgent != want {
		h.breach(r, "user-agent", "it was sent as %q, not %q", r.UserAgent, want)
	}
	if o := h.origin(r.URL.Origin()); r.Robots == nil && h.isKnown(o, r) {
		if len(o.files) == 0 {
			h.breach(r, "robots-unread", "no robots.txt of %s had been read", r.URL.Origin())
		} else if verdict := o.check(r, promised.latest().alsoObey); !verdict.Allowed {
			h.breach(r, "robots", "line %d of robots.txt says %s", verdict.Line, verdict.Rule)
		}
	}
	h.count(&h.summary, r, gap)
}

// owed returns the longest pause that any rule called for before a request.
func (h *host) owed(r *request, promised promises) (rule string, owed time.Duration) {
	atLeast := func(name string, pause time.Duration) {
		if pause > owed {
			rule, owed = name, pause
		}
	}
	now := promised.latest()
	before := h.promises.at(h.previous.Start).latest()
	atLeast("host_delay", now.HostDelay.Duration)
	for _, o := range h.origins {
		if h.isKnown(o, r) {
			atLeast("crawl-delay", o.delay)
		}
	}
	atLeast("slow", min(promised.slows(h.summary.Host, h.previous.Addr), promised.slows(h.summary.Host, r.Addr)))
	atLeast("latency", time.Duration(min(now.LatencyFactor, before.LatencyFactor)*float64(h.previous.Took)))
	atLeast("retry-after", h.previous.RetryAfter)
	return rule, owed
}

// isKnown is false if a newer robots.txt could be among the records that were not read.
func (h *host) isKnown(o *origin, r *request) bool {
	i, _ := slices.BinarySearch(h.blind, o.readAt+1)
	return i == len(h.blind) || h.blind[i] > r.Position
}

func (h *host) finish() {
	if h.summary.Requests == 0 {
		return
	}
	h.report.HostCount++
	if h.Subject.isEveryone() {
		return
	}
	h.report.Hosts = append(h.report.Hosts, h.summary)
	for _, name := range slices.Sorted(maps.Keys(h.origins)) {
		for _, read := range h.origins[name].history {
			if (read.Until.IsZero() || read.Until.After(h.From)) && (h.To.IsZero() || read.Since.Before(h.To)) {
				h.report.Robots = append(h.report.Robots, read)
			}
		}
	}
}

func (a *auditor) breach(r *request, rule, format string, args ...any) {
	b := Breach{r.Start, r.URL, rule, fmt.Sprintf(format, args...), r.File, r.Offset}
	r.breaches = append(r.breaches, b)
	a.report.Broken[rule]++
	if len(a.report.Breaches) < maxBreaches {
		a.report.Breaches = append(a.report.Breaches, b)
	}
	a.report.BreachCount++
}

func brief(d time.Duration) time.Duration { return d.Round(100 * time.Microsecond) }
