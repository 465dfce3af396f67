package ledger

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/schedule/refresh"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// Job is a request that may be made.
type Job struct {
	Visit  journal.Visit // with what is known beforehand
	Header http.Header
	// Unchanged is the response that a 304 would stand for.
	Unchanged *journal.Original
	IsFirst   bool // and not a revisit
	// IsBudgeted says that it is for a new page, or on the way to one.
	IsBudgeted bool

	Topic      *focus.Topic // to score the page against, if any
	WantsTerms bool
}

// Planner says which hosts have work, when they may have a turn (turns.go), and what each is to be asked.
type Planner struct {
	*parts
	visitAt journal.VisitAt
	budget  *budget.Account
}

// next returns a host's next job, with the rule that forbids it if one does.
func (p *Planner) next(host string, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	if !p.router.Serves(host) {
		return nil, scope.Refusal{}
	}
	if origin, u, ok := p.robots.Pending(host); ok {
		return p.robotsJob(origin, u, addr)
	}
	item, label, ok := p.head(host, now)
	if !ok {
		return nil, scope.Refusal{}
	}
	found := unpackProvenance(item.Provenance)
	job := &Job{Visit: found.visit(item.URL, label.Hop)}
	if refusal := p.rules.refuse(item.URL, label, found.Purpose, addr); refusal.Rule != "" {
		return job, refusal
	}
	origin := p.robots.Origin(item.URL.Origin())
	hasRules := p.robots.IsCurrent(origin, now)
	job.IsBudgeted = label.State == frontier.Queued && label.Hop != AssetHop
	isDetour := job.IsBudgeted && (!hasRules || isListing(found.Purpose))
	if isDetour && !p.budget.AllowsDetour(p.rules.Politeness.HostDelay.Duration, now) {
		return nil, scope.Refusal{}
	}
	if !hasRules {
		return p.seekRobots(job, origin, addr)
	}

	job.Header = http.Header{}
	if origin.Cookie != "" {
		job.Header.Set("Cookie", origin.Cookie)
	}
	job.IsFirst = label.State == frontier.Queued
	if !job.IsFirst {
		p.askIfChanged(job)
	}
	if job.Visit.Purpose == journal.Page {
		job.Topic = p.learner.Topic()
		job.WantsTerms = p.learner.WantsTerms(&job.Visit)
	}
	return job, p.robots.Refusal(item.URL)
}

// seekRobots starts the search for the robots.txt that a job waits for, or sees that it goes on.
func (p *Planner) seekRobots(waiting *Job, origin *robots.Origin, addr netip.Addr) (*Job, scope.Refusal) {
	v := &waiting.Visit
	name := v.URL.Origin()
	switch {
	case origin.Next == "":
		job, refusal := p.robotsJob(name, parser.URL(name+"/robots.txt"), addr)
		job.Visit.Fallback = v.Fallback
		job.IsBudgeted = waiting.IsBudgeted
		return job, refusal
	case p.router.IsRemote(v.URL.Host(), origin.Next.Host()):
		p.router.SendRedirect(journal.RobotsRedirect{For: name, URL: origin.Next})
	default:
		p.queue.wake(origin.Next.Host()) // which, after a restart, may have no other reason to wake
	}
	return nil, scope.Refusal{}
}

// robotsJob is outside scope and patterns, which are about pages, but a blocked host
// is not contacted even for another's robots.txt.
func (p *Planner) robotsJob(origin string, u parser.URL, addr netip.Addr) (*Job, scope.Refusal) {
	job := &Job{Visit: journal.Visit{URL: u, Purpose: journal.Robots, For: origin}}
	if target, ok := p.rules.scope().Blocked.MatchHost(u.Host(), addr); ok {
		return job, scope.Refusal{Rule: "block", Detail: "it redirects to " + target + ", which is blocked"}
	}
	return job, scope.Refusal{}
}

// askIfChanged makes a revisit conditional.
func (p *Planner) askIfChanged(job *Job) {
	page, _ := p.pages.Get(job.Visit.URL)
	if page.Answered == 0 {
		return
	}
	earlier := p.visitAt(page.Answered)
	job.Visit.IsBarren = earlier.IsBarren // a page is judged only once, and a trap must not open at each pass
	if refresh.AskIfChanged(job.Header, earlier) {
		job.Unchanged = earlier.AsOriginal(page.Answered)
	}
}

// head returns the URL whose turn it is. While both of a host's queues have one,
// revisits get their share of its turns.
func (p *Planner) head(host string, now time.Time) (frontier.Item, frontier.Label, bool) {
	item, label, ok := p.firstQueued(host, now)
	if ok && (item.Band < firstBand || p.hosts.Get(host).Owed < 1-p.rules.Refresh.Share) {
		return item, label, true
	}
	if due, dueLabel, isDue := p.queue.Head(host, frontier.Due); isDue {
		return due, dueLabel, true
	}
	return item, label, ok
}

// firstQueued returns the best URL waiting for its first visit, unless a budget holds it
// back. A URL's priority is raised at once, but lowered only here, when it comes first.
func (p *Planner) firstQueued(host string, now time.Time) (frontier.Item, frontier.Label, bool) {
	limit := p.rules.Scope.MaxPagesPerHost
	isSpent := p.budget.Spent(now) != "" || limit > 0 && p.hosts.Get(host).Pages >= limit
	for {
		item, label, ok := p.queue.Head(host, frontier.Queued)
		switch {
		case !ok:
			p.queue.wake(p.listings.NoteShort(host)...)
			return item, label, false
		case label.Hop == AssetHop:
			return item, label, p.budget.AllowsAssets(now)
		case isSpent || p.guard.Holds(item.URL):
			return item, label, false
		}
		band := p.presentBand(item, label)
		if band <= item.Band {
			return item, label, item.Band < ListingBand || p.goesWhenShort(item, host)
		}
		p.queue.Postpone(item, band)
	}
}

// goesWhenShort reports whether a URL that stands behind all its host's pages may go, now that they have.
func (p *Planner) goesWhenShort(item frontier.Item, host string) bool {
	p.queue.wake(p.listings.NoteShort(host)...)
	if !isListing(unpackProvenance(item.Provenance).Purpose) {
		return true
	}
	return p.listings.Allows(host, p.hasPagesQueued) && p.budget.AllowsListing(p.listings.Requests())
}

func (p *Planner) hasPagesQueued(host string) bool {
	item, _, ok := p.queue.Head(host, frontier.Queued)
	return ok && item.Band < ListingBand && p.router.Serves(host)
}

// presentBand is the band of a URL in the light of what has been learnt since it was queued.
func (p *Planner) presentBand(item frontier.Item, label frontier.Label) uint8 {
	const slack = 6 // bands; an order that learns moves a little with every page
	if p.rules.judge(item.URL, label).Verdict == trap.Demote {
		return DemotedBand
	}
	if isListing(unpackProvenance(item.Provenance).Purpose) {
		return p.queue.place(item, label)
	}
	band := firstBand + p.queue.order.Reassess(linkOf(item))
	if !label.Boosted && int(band) > int(item.Band)+slack {
		return band
	}
	return item.Band
}
