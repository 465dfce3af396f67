package ledger

import (
	"net/http"
	"net/netip"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/filter/pattern"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/budget"
	"github.com/sidecrawl/sidecrawl/internal/schedule/cookie"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/focus"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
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

	Spell     *failure.Spell // of the URL or, for a robots.txt, its origin
	IsWary    bool           // a 403 would be a failure, and not an answer
	CutDigest string         // of the last try, if its body broke off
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
	rounds  map[line]*round
}

// next returns a host's next job, with the rule that forbids it if one does.
func (p *Planner) next(host string, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	if !p.router.Serves(host) {
		return nil, scope.Refusal{}
	}
	if origin, u, ok := p.robots.Pending(host); ok {
		job, refusal := p.robotsJob(origin, u, addr, now)
		if p.isAbandoned(origin, host) {
			refusal = seedRemoved()
		}
		return job, refusal
	}
	item, label, ok := p.head(host, now)
	row := p.hosts.Get(host)
	isGivenUp := p.hosts.IsGivenUp(row, now)
	probe := row.Probe(!ok)
	isProbe := probe != 0 && !isGivenUp
	if isProbe {
		earlier := p.visitAt(probe)
		item = p.rules.item(earlier.URL, provenanceOf(earlier))
		label = p.queue.Label(item.Key)
	} else if !ok {
		return nil, scope.Refusal{}
	}
	found := unpackProvenance(item.Provenance)
	job := &Job{Visit: found.visit(item.URL, label.Hop)}
	job.Visit.IsProbe = isProbe
	if refusal := p.rules.refuse(item.URL, label, found, addr); refusal.Rule != "" {
		return job, refusal
	}
	if isGivenUp {
		return job, scope.Refusal{Rule: failure.HostDown, Detail: "its host has failed in every run since " + row.Spell.Since.UTC().Format(time.DateOnly) + ": " + row.Spell.Cause}
	}
	asKnown, isLookedUp := p.checkKnown(job, item, label)
	if !isLookedUp {
		return nil, scope.Refusal{}
	}
	if asKnown.Rule != "" {
		return job, asKnown
	}
	origin := p.robots.Origin(item.URL.Origin())
	hasRules := p.robots.IsCurrent(origin, now)
	job.IsBudgeted = label.State == frontier.Queued && label.Hop != AssetHop
	isDetour := job.IsBudgeted && (!hasRules || isListing(found.Purpose))
	if isDetour && !p.budget.AllowsDetour(p.rules.Politeness.HostDelay.Duration, now) {
		return nil, scope.Refusal{}
	}
	if !hasRules {
		return p.seekRobots(job, origin, addr, now)
	}
	if first := p.tdmrepJob(job, addr, now); first != nil {
		return first, scope.Refusal{}
	}

	job.Header = http.Header{}
	p.addCookies(job, now)
	job.IsFirst = label.State == frontier.Queued
	job.IsWary = row.IsWalled || isProbe
	if !job.IsFirst || label.Attempts > 0 {
		p.recall(job, row)
	}
	if job.Visit.Purpose == journal.Page {
		job.Topic = p.learner.Topic()
		job.WantsTerms = p.learner.WantsTerms(&job.Visit)
	}
	return job, p.robots.Refusal(item.URL)
}

// seekRobots starts the search for the robots.txt that a job waits for, or sees that it goes on.
func (p *Planner) seekRobots(waiting *Job, origin *robots.Origin, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	v := &waiting.Visit
	name := v.URL.Origin()
	switch {
	case origin.Next == "":
		job, refusal := p.robotsJob(name, parser.URL(name+"/robots.txt"), addr, now)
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
func (p *Planner) robotsJob(origin string, u parser.URL, addr netip.Addr, now time.Time) (*Job, scope.Refusal) {
	job := &Job{Visit: journal.Visit{URL: u, Purpose: journal.Robots, For: origin}, Header: http.Header{}}
	known := p.robots.Origin(origin)
	job.Spell = known.Spell
	job.IsWary = p.hosts.Get(u.Host()).IsWalled || known.Entry != 0 && p.visitAt(known.Entry).Status/100 == 2
	p.addCookies(job, now)
	if target, ok := p.rules.scope().Blocked.MatchHost(u.Host(), addr); ok {
		return job, scope.Refusal{Rule: "block", Detail: "it redirects to " + target + ", which is blocked"}
	}
	return job, scope.Refusal{}
}

func (p *Planner) addCookies(job *Job, now time.Time) {
	if field := p.cookies.Field(job.Visit.URL, now); field != "" {
		job.Header.Set("Cookie", field)
		job.Visit.SentCookies = cookie.Hash(field)
	}
}

// recall tells a job what its URL's earlier visits have shown, and makes a revisit conditional.
func (p *Planner) recall(job *Job, host *polite.Host) {
	page, _ := p.pages.Get(job.Visit.URL)
	job.Spell = page.Spell
	if page.Answered == 0 {
		return
	}
	earlier := p.visitAt(page.Answered)
	if earlier.Truncated == wire.CutByDisconnect {
		job.CutDigest = earlier.Digest
	}
	if job.IsFirst {
		return
	}
	// A 403 for what was a page is believed the second time, if the host has served another in between.
	isConfirmed := page.Spell != nil && page.Spell.Cause == failure.Forbidden && host.LastPage > page.LastVisit()
	job.IsWary = job.IsWary || earlier.Status < http.StatusBadRequest && host.LastPage != 0 && !isConfirmed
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
	if due, dueLabel, isDue := p.ready(host, frontier.Due, now); isDue {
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
		item, label, ok := p.ready(host, frontier.Queued, now)
		switch {
		case !ok:
			p.queue.wake(p.listings.NoteShort(host)...)
			return item, label, false
		case label.Hop == AssetHop:
			return item, label, p.budget.AllowsAssets(now)
		case isSpent || p.guard.Holds(item.URL):
			return item, label, false
		}
		band, present := p.reassess(item, label)
		if band <= item.Band {
			return item, label, item.Band < ListingBand || p.goesWhenShort(item, host)
		}
		if present != label {
			p.queue.Relabel(item, present, 0) // so that a later link can raise it again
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

// reassess returns the band and the label of a URL in the light of what has been learnt since it was queued.
func (p *Planner) reassess(item frontier.Item, label frontier.Label) (uint8, frontier.Label) {
	const slack = 6 // bands; an order that learns moves a little with every page
	found := unpackProvenance(item.Provenance)
	if match := p.rules.judge(item.URL, label, found, true); match.Standing != pattern.Open {
		return doubtedBand + uint8(match.Standing), label
	}
	if isListing(found.Purpose) {
		return p.queue.place(item, label), label
	}
	priority, ok := p.queue.order.Reassess(linkOf(item))
	if !ok {
		return item.Band, label
	}
	score, present := order.ScoreOf(label), label
	score.Priority = priority
	present.Score = score.Pack()
	if band := p.queue.band(item.Key, present); int(band) > int(item.Band)+slack {
		return band, present
	}
	return item.Band, label
}
