package ledger

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// tdmrepJob returns the request for tdmrep.json that must go before a page's job, or nil.
// Were it queued behind the page, a crawl could end with pages whose reservations it never read.
func (p *Planner) tdmrepJob(page *Job, addr netip.Addr, now time.Time) *Job {
	if !p.rules.Discovery.TDMRep || page.Visit.Purpose != journal.Page {
		return nil
	}
	u, isDue := p.robots.NextTDMRep(page.Visit.URL.Origin())
	if !isDue || p.robots.Refusal(page.Visit.URL).Rule != "" || p.rules.scope().Blocked.Covers(u, addr) {
		return nil
	}
	job := &Job{Visit: journal.Visit{URL: u, Purpose: journal.Robots, IsTDMRep: true}, Header: http.Header{}, IsBudgeted: page.IsBudgeted}
	p.addCookies(job, now)
	return job
}
