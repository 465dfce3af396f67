package api

import (
	"fmt"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// A summary looks at the first examinedSeeds, and names namedSeeds of those that gave no page. The report has all.
const examinedSeeds, namedSeeds = 10_000, 20

// Outage is a failure on the crawler's own side, which it is waiting out.
type Outage struct {
	Cause  string    `json:"cause"` // resolver, network, clock, machine or nats
	Since  time.Time `json:"since"`
	Detail string    `json:"detail"`
}

func (o *Outage) String() string {
	what := map[string]string{
		"resolver": "names do not resolve",
		"network":  "the network seems to be down",
		"clock":    "this machine's clock seems to be wrong",
		"machine":  "no request can leave this machine",
		"nats":     "NATS fails",
	}[o.Cause]
	return fmt.Sprintf("%s (%s)", what, o.Detail)
}

// Gaps says where a crawl's missing pages are. It takes a look at hosts and seeds, so [StatusOf] leaves it empty.
type Gaps struct {
	OwedBy map[string]int64 `json:"owed_by_cause,omitempty"` // URLs on hosts that failures hold up
	// PagelessSeeds have been tried or kept out. A crawl that runs does not count them.
	PagelessSeeds int64      `json:"pageless_seeds,omitempty"`
	FirstPageless []SeedFate `json:"first_pageless_seeds,omitempty"`
}

// SummaryOf is [StatusOf] for a crawl that is not running, with its gaps.
func SummaryOf(l *ledger.View, now time.Time) Status { return OverviewOf(l, nil, now).Status }

func (g *Gaps) countOwed(hosts []Host) {
	for _, h := range hosts {
		if h.Cause == "" {
			continue
		}
		if g.OwedBy == nil {
			g.OwedBy = map[string]int64{}
		}
		g.OwedBy[h.Cause] += h.Queued
	}
}

func (g *Gaps) findPageless(l *ledger.View) {
	examined := 0
	for seed := range SeedFates(l) {
		if seed.IsPageless() {
			g.PagelessSeeds++
			if len(g.FirstPageless) < namedSeeds {
				g.FirstPageless = append(g.FirstPageless, seed)
			}
		}
		examined++
		if examined == examinedSeeds {
			return
		}
	}
}
