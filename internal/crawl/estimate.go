package crawl

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/schedule/estimate"
)

// Estimate is what can be said of a crawl from its config alone.
type Estimate struct {
	UserAgent string `json:"user_agent"`
	estimate.Estimate
}

// Estimate forecasts the crawl, as if it had not begun. sites are those of a [Prepared.Probe], if there was one.
func (p *Prepared) Estimate(sites ...estimate.Site) Estimate {
	seeds := len(p.Listed)
	if cc := p.Config.Seeds.CommonCrawl; cc != nil {
		seeds += cc.Top
	}
	return Estimate{p.opening.UserAgent, estimate.Of(&p.Config, int64(seeds), sites...)}
}

// lengthWatch tells the operator, once, that a run is going to be long.
type lengthWatch struct {
	next    time.Time
	hasTold bool
}

// watchLength looks at the forecast now and then. That reads every host's row, so it is
// kept to a small share of the time.
func (lp *loop) watchLength(now time.Time) {
	const long, lookEvery = 24 * time.Hour, 10 * time.Second
	w := &lp.monitor.length
	if w.hasTold || now.Before(w.next) || lp.options.Log == io.Discard {
		return
	}
	isFirst := w.next.IsZero()
	w.next = now.Add(lookEvery)
	if isFirst { // there is no pace to go by yet
		return
	}
	o := api.OverviewOf(lp.ledger.View, lp.live(), now)
	w.next = w.next.Add(200 * time.Since(now))
	if o.SecondsLeft > long.Seconds() {
		w.hasTold = true
		lp.notify("%s", describeLength(o, long))
	}
}

func describeLength(o api.Overview, long time.Duration) string {
	var text strings.Builder
	fmt.Fprintf(&text, "This crawl will take over a day: %s.\n", o.Forecast())
	named := 0
	for _, h := range o.LastHosts {
		if h.SecondsLeft > long.Seconds() {
			named++
			fmt.Fprintf(&text, "  %s needs %s, at a pause of %s (%s)\n", h.Name, api.Span(h.SecondsLeft), api.Span(h.WaitSeconds), h.LimitedBy)
		}
	}
	if named == 0 {
		fmt.Fprintf(&text, "  No one host causes it: %s have work.\n", api.Count(int64(o.ActiveHosts), "host"))
	}
	text.WriteString("To end it sooner, set scope.max_pages_per_host or another budget and start it again, or block a host with sidecrawl control.")
	return text.String()
}
