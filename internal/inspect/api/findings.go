package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
)

// Findings are the traps and mirrors that a crawl has met, the largest first.
type Findings struct {
	Stopped []trap.Trap        `json:"stopped_patterns,omitempty"`
	Copies  []duplicate.Mirror `json:"mirrored_hosts,omitempty"`
}

// Findings returns up to limit of each kind.
func (c *Client) Findings(ctx context.Context, limit int) (Findings, error) {
	return ask(ctx, c, findingsQuestion{limit})
}

type findingsQuestion struct{ Limit int }

func (findingsQuestion) path() string { return "/findings" }

func (q findingsQuestion) answer(l *ledger.View, _ *Live, _ time.Time) Findings {
	return FindingsOf(l, q.Limit)
}

// FindingsOf is [Client.Findings] for an open ledger.
func FindingsOf(l *ledger.View, limit int) (f Findings) {
	f.Stopped = slices.SortedStableFunc(l.Traps(), func(a, b trap.Trap) int { return cmp.Compare(b.URLs, a.URLs) })
	if l.Totals().Mirrors > 0 { // else the scan would pass over every pair of hosts with one page alike
		f.Copies = slices.SortedStableFunc(l.Mirrors(), func(a, b duplicate.Mirror) int { return cmp.Compare(b.SameLinks, a.SameLinks) })
	}
	limit = max(limit, 0)
	return Findings{f.Stopped[:min(len(f.Stopped), limit)], f.Copies[:min(len(f.Copies), limit)]}
}
