package api

import (
	"fmt"

	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/known"
)

// Known is what known.sources have spared a crawl.
type Known struct {
	Saved int64 `json:"requests_saved"` // for pages; a host with no other is spared its robots.txt too
	Lookups
}

// Lookups is how a running crawl fares with its sources.
type Lookups struct {
	WaitingHosts int    `json:"waiting_hosts,omitempty"`
	Problem      string `json:"problem,omitempty"` // why a source cannot be reached
}

func knownOf(l *ledger.View, skipped map[string]int64, live *Live) *Known {
	if len(l.Config().Known.Sources) == 0 {
		return nil
	}
	k := &Known{Saved: skipped[known.Rule]}
	if live != nil {
		k.Lookups = live.Lookups
	}
	return k
}

func (k Known) String() string {
	text := Count(k.Saved, "request") + " saved"
	if k.WaitingHosts > 0 || k.Problem != "" {
		text += "; " + k.Lookups.String()
	}
	return text
}

func (l Lookups) String() string {
	text := fmt.Sprintf("%s waiting for known.sources", Count(int64(l.WaitingHosts), "host"))
	if l.Problem != "" {
		text += ", which cannot be reached: " + l.Problem
	}
	return text
}
