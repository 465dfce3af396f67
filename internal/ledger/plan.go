package ledger

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/journal"
	"github.com/sidecrawl/sidecrawl/internal/scope"
	"github.com/sidecrawl/sidecrawl/parser"
)

// skipsPerPlan bounds the time that one host's refused URLs can hold up the others.
const skipsPerPlan = 1000

// Job is a request that may be made.
type Job struct {
	Visit  journal.Visit // with what is known beforehand
	Header http.Header
	// Unchanged is the response that a 304 would stand for.
	Unchanged *journal.Original
	// IsNewPage says that an answer would count towards the page budget.
	IsNewPage bool
}

// Plan returns a host's next request, or nil if it has none for now; the host is then
// woken when it has. URLs that may not be requested are recorded as skipped on the
// way. Planning again before the visit is stored gives the same job.
func (l *Ledger) Plan(host string, addr netip.Addr, now time.Time) (*Job, error) {
	for range skipsPerPlan {
		job, refusal := l.next(host, addr, now)
		if job == nil || refusal.Rule == "" {
			return job, l.db.Err()
		}
		job.Visit.Rule, job.Visit.Detail = refusal.Rule, refusal.Detail
		if err := l.Store(&job.Visit, nil, now); err != nil {
			return nil, err
		}
	}
	l.wake(host)
	return nil, nil
}

func (l *Ledger) next(host string, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	if errands := l.hosts.Get(host).Errands; len(errands) > 0 {
		return l.robotsJob(errands[0], l.origins.Get(errands[0]).Next, addr)
	}
	item, label, ok := l.head(host, now)
	if !ok {
		return nil, scope.Refusal{}
	}
	n := unpackNote(item.Note)
	job := &Job{Visit: journal.Visit{URL: item.URL, Purpose: n.purpose, Hop: label.Hop, Chain: n.chain, Fallback: n.fallback}}
	if label.Hop == AssetHop {
		job.Visit.Purpose = journal.Asset
	}
	if refusal := l.refuse(item.URL, label.Hop, n.purpose, addr); refusal.Rule != "" {
		return job, refusal
	}

	name := item.URL.Origin()
	o := l.origins.Get(name)
	switch {
	case l.isCurrent(o, now):
	case o.Next != "":
		l.wake(o.Next.Host()) // which, after a restart, may have no other reason to wake
		return nil, scope.Refusal{}
	default:
		job, refusal := l.robotsJob(name, parser.URL(name+"/robots.txt"), addr)
		job.Visit.Fallback = n.fallback
		return job, refusal
	}
	if o.Cookie != "" {
		job.Header = http.Header{"Cookie": {o.Cookie}}
	}
	job.IsNewPage = job.Visit.Purpose == journal.Page && label.State == frontier.Queued
	return job, l.robotsRefusal(item.URL)
}

// robotsJob is outside scope and patterns, which are about pages, but a blocked host
// is not contacted even for another's robots.txt.
func (l *Ledger) robotsJob(origin string, u parser.URL, addr netip.Addr) (*Job, scope.Refusal) {
	job := &Job{Visit: journal.Visit{URL: u, Purpose: journal.Robots, For: origin}}
	if target, ok := l.scope().Blocked.MatchHost(u.Host(), addr); ok {
		return job, scope.Refusal{Rule: "block", Detail: "it redirects to " + target + ", which is blocked"}
	}
	return job, scope.Refusal{}
}

// head returns the URL whose turn it is, unless a budget holds it back.
func (l *Ledger) head(host string, now time.Time) (frontier.Item, frontier.Label, bool) {
	item, label, ok := l.frontier.Peek(host, frontier.Queued)
	spent, limit := l.Spent(now), l.rules.Scope.MaxPagesPerHost
	if label.Hop == AssetHop {
		return item, label, ok && (spent == "" || spent == PageBudget)
	}
	return item, label, ok && spent == "" && (limit == 0 || l.hosts.Get(host).Pages < limit)
}
