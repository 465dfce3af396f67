package ledger

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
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
	IsFirst   bool // and not a revisit

	Topic      *focus.Topic // to score the page against, if any
	WantsTerms bool
}

// IsNewPage reports whether an answer would count towards the page budget.
func (j *Job) IsNewPage() bool { return j.IsFirst && j.Visit.Purpose == journal.Page }

// Plan returns a host's next request, or nil if it has none for now; the host is then
// woken when it has. URLs that may not be requested are recorded as skipped on the
// way. Planning again before the visit is stored gives the same job.
func (l *Ledger) Plan(host string, addr netip.Addr, now time.Time) (*Job, error) {
	for range skipsPerPlan {
		job, refusal := l.next(host, addr, now)
		if job == nil || refusal.Rule == "" {
			return job, l.db.Err()
		}
		job.Visit.Rule = refusal.Rule
		job.Visit.Detail = refusal.Detail
		if err := l.Store(&job.Visit, nil, now); err != nil {
			return nil, err
		}
	}
	l.wake(host)
	return nil, nil
}

func (l *Ledger) next(host string, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	if !l.serves(host) {
		return nil, scope.Refusal{}
	}
	if errands := l.hosts.Get(host).Errands; len(errands) > 0 {
		return l.robotsJob(errands[0], l.origins.Get(l.searchRow(errands[0], host)).Next, addr)
	}
	item, label, ok := l.head(host, now)
	if !ok {
		return nil, scope.Refusal{}
	}
	n := unpackNote(item.Note)
	job := &Job{Visit: journal.Visit{URL: item.URL, Purpose: n.Purpose, Hop: label.Hop, Chain: n.Chain, Fallback: n.Fallback, Cue: uint8(n.Cue), IsExample: n.IsExample}}
	if label.Hop == AssetHop {
		job.Visit.Purpose = journal.Asset
	}
	if refusal := l.refuse(item.URL, label, n.Purpose, addr); refusal.Rule != "" {
		return job, refusal
	}

	name := item.URL.Origin()
	o := l.origins.Get(name)
	switch {
	case l.isCurrent(o, now):
	case o.Next != "" && l.areApart(host, o.Next.Host()):
		l.postErrand(name, o.Next)
		return nil, scope.Refusal{}
	case o.Next != "":
		l.wake(o.Next.Host()) // which, after a restart, may have no other reason to wake
		return nil, scope.Refusal{}
	default:
		job, refusal := l.robotsJob(name, parser.URL(name+"/robots.txt"), addr)
		job.Visit.Fallback = n.Fallback
		return job, refusal
	}
	job.Header = (http.Header{})
	if o.Cookie != "" {
		job.Header.Set("Cookie", o.Cookie)
	}
	job.IsFirst = label.State == frontier.Queued
	if !job.IsFirst {
		l.askIfChanged(job)
	}
	if job.Visit.Purpose == journal.Page {
		job.Topic, job.WantsTerms = l.topic(), l.wantsTerms(&job.Visit)
	}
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

// head returns the URL whose turn it is. While both of a host's queues have one,
// revisits get their share of its turns.
func (l *Ledger) head(host string, now time.Time) (frontier.Item, frontier.Label, bool) {
	item, label, ok := l.firstQueued(host, now)
	if ok && (item.Band < firstBand || l.hosts.Get(host).Owed < 1-l.rules.Refresh.Share) {
		return item, label, true
	}
	if due, dueLabel, isDue := l.frontier.Peek(host, frontier.Due); isDue {
		return due, dueLabel, true
	}
	return item, label, ok
}

// takeTurn keeps the account by which a host's turns are shared between its queues.
func (l *Ledger) takeTurn(host string, queue frontier.State) {
	h := l.hosts.Edit(host)
	h.Owed += l.rules.Refresh.Share
	if queue == frontier.Due {
		h.Owed--
	}
	h.Owed = min(max(h.Owed, 0), 1)
}

// firstQueued returns the best URL waiting for its first visit, unless a budget holds it
// back. A URL's priority is raised at once, but lowered only here, when it comes first.
func (l *Ledger) firstQueued(host string, now time.Time) (frontier.Item, frontier.Label, bool) {
	spent := l.Spent(now)
	limit := l.rules.Scope.MaxPagesPerHost
	for {
		item, label, ok := l.frontier.Peek(host, frontier.Queued)
		switch {
		case !ok:
			return item, label, false
		case label.Hop == AssetHop:
			return item, label, spent == "" || spent == PageBudget
		case spent != "" || limit > 0 && l.hosts.Get(host).Pages >= limit || l.holds(item.URL):
			return item, label, false
		}
		band := l.presentBand(item, label)
		if band <= item.Band {
			return item, label, true
		}
		l.frontier.Postpone(item, band)
	}
}

// presentBand is the band of a URL in the light of what has been learnt since it was queued.
func (l *Ledger) presentBand(item frontier.Item, label frontier.Label) uint8 {
	const slack = 6 // bands; the model moves a little with every page
	if l.judge(item.URL, label).verdict == trap.Demote {
		return DemotedBand
	}
	if l.rules.Discovery.Order == "best-first" {
		label.Score = score{priority: l.promise(item.URL, unpackNote(item.Note).Cue)}.pack()
		if band := l.band(item, label); band-min(band, slack) > item.Band {
			return band
		}
	}
	return item.Band
}
