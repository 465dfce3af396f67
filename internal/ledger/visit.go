package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

func (l *Ledger) applyVisit(v *journal.Visit, offset int64, now time.Time) {
	gainedCookie := l.cookies.Take(v)
	if v.Purpose == journal.Robots {
		l.actOnSearch(l.robots.Apply(v, offset, now), v)
		return
	}
	item := l.rules.item(v.URL, provenanceOf(v))
	label := l.queue.Label(item.Key)
	mayBeBan := l.noteContact(v, offset, label.Attempts)
	if v.IsProbe && !failure.IsAnswer(v) { // it was about the host, and its page stands
		return
	}
	l.known.Apply(item.Key, v)
	page := l.notePage(v, offset, now)
	if l.staysOwed(v, &page, item, label) {
		l.pages.Put(&page)
		return
	}

	standing := standingOf(&page)
	why := repeat
	var unread []parser.URL
	if page.History.Checked.IsZero() && v.SetsLinks() {
		why = firstAnswer
		unread = l.assess(v, offset, &page, label)
	}
	if label.State != frontier.Done || !v.IsProbe { // which is no part of a pass
		l.tracker.NoteChange(v, &page, label.State == frontier.Due)
	}
	l.setOutcome(&page, standing, l.outcomeOf(v, &page, standing))
	l.pages.Put(&page)
	if l.settle(v, item, label, page.Answered != 0) == frontier.Excluded {
		if failure.IsGuess(v) {
			l.fallBack(v, offset)
		}
		return
	}

	if mayBeBan { // whose links would not be the site's
		return
	}

	l.discovery.breakLoop(v, offset, label.Attempts, gainedCookie)
	l.takeHints(v)
	hasEarlierPart := page.Answered != 0 && page.Answered != offset && label.State != frontier.Due
	if hasEarlierPart { // a try that broke off brought more than this one
		l.discovery.follow(l.Log.Visit(page.Answered), page.Answered, why)
	} else {
		l.discovery.follow(v, offset, why)
	}
	l.discovery.reread(unread)
}

// noteContact tells a host of a visit, and acts on what that shows of the 403s before it. It reports
// whether the visit is itself a 403 that may turn out to be a ban.
func (l *Ledger) noteContact(v *journal.Visit, offset int64, attempts uint8) (mayBeBan bool) {
	before := l.hosts.Get(v.URL.Host()).Refusals
	isBan := l.hosts.NoteContact(v, offset, attempts)
	if after := l.hosts.Get(v.URL.Host()).Refusals; len(after) > 0 {
		return after[len(after)-1] == offset
	}
	for _, entry := range before {
		refusal := l.Log.Visit(entry)
		if isBan {
			page, _ := l.pages.Get(refusal.URL)
			l.reopen(&page)
		} else {
			l.discovery.follow(refusal, entry, repeat)
		}
	}
	return false
}

// staysOwed reports whether a visit failed and leaves its URL waiting. One that is out of tries
// stays queued all the same, and the [Planner] lets it rest.
func (l *Ledger) staysOwed(v *journal.Visit, page *pages.Page, item frontier.Item, label frontier.Label) bool {
	class := failure.Classify(v)
	switch {
	case class.Owner == failure.Ours: // so it stays first in its queue
		return true
	case class.Owner != failure.TheirsForNow:
		page.Spell = nil
		return false
	}
	before := page.Spell
	page.Spell = before.With(v, l.totals.Moment)
	hasTries := failure.DeservesRetry(v, label.Attempts, l.rules.Network.Retries)
	if !hasTries && (class.Cause == failure.Truncated || page.Spell.IsHopeless()) { // of a truncated one, the part is kept
		page.Spell = nil
		return false
	}
	hasRestedInPass := before != nil && !before.HasTriesLeft(label.Attempts, l.rules.Network.Retries) && before.Last.After(l.totals.Pass.Began)
	if !hasTries && !hasRestedInPass && label.State == frontier.Due {
		l.tracker.NoteChange(v, page, true)
	}
	// A new count is what moves it to the back.
	if label.Attempts == failure.MostAttempts {
		label.Attempts -= 2
	}
	label.Attempts++
	l.queue.push(item, label, 0)
	if !hasTries && page.Answered != 0 && label.State == frontier.Queued { // the links in a part need not wait for the whole
		l.discovery.follow(l.Log.Visit(page.Answered), page.Answered, repeat)
	}
	return true
}

// actOnSearch does what follows from v, a step in the search for a robots.txt.
func (l *Ledger) actOnSearch(out robots.Outcome, v *journal.Visit) {
	l.queue.wake(out.Wake...)
	if out.IsRemote {
		l.router.SendAnswer(v)
	}
}

// notePage returns a page's row with a visit added, and counts the page if it is new.
func (l *Ledger) notePage(v *journal.Visit, offset int64, now time.Time) pages.Page {
	l.duplicates.NoteStored(v, offset)
	page, _ := l.pages.Get(v.URL)
	isFirstAnswer := page.Note(v, offset, now)
	if isFirstAnswer && v.Purpose == journal.Page {
		l.totals.Pages++
		if l.hosts.NotePage(v, offset) {
			l.totals.Hosts++
		}
	}
	return page
}

// assess draws what a document's first answer tells of its site, its host and the topic.
// It returns the pages whose links are to be read again in that light.
func (l *Ledger) assess(v *journal.Visit, offset int64, page *pages.Page, label frontier.Label) (unread []parser.URL) {
	if v.Purpose == journal.Asset {
		return nil
	}
	score := order.ScoreOf(label)
	l.discovery.observe(v, label)
	l.findDuplicate(v, offset, page)
	l.totals.countRelevance(v)
	unread = l.learner.Learn(v)
	l.queue.order.Visited(v, score, uint64(l.totals.Applied))
	return unread
}

// settle ends a URL's wait, and returns its new state.
func (l *Ledger) settle(v *journal.Visit, item frontier.Item, label frontier.Label, isAnswered bool) frontier.State {
	switch v.Rule {
	case trapRule:
		l.discovery.recordTrap(item, l.rules.judge(v.URL, label, provenanceOf(v), true))
	case "":
		l.hosts.NoteTurn(v.URL.Host(), l.rules.Refresh.Share, label.State == frontier.Due)
	}
	var waited int64
	if label.State == frontier.Queued {
		waited = inLinksOf(label)
	}
	l.totals.InLinksWaiting -= waited

	isOurRule := v.Rule != "" && failure.Classify(v).Owner == failure.Nobody
	switch {
	case isAnswered:
		label.State = frontier.Done
		l.totals.InLinksCaptured += waited
	case isOurRule, failure.IsGuess(v):
		label.State = frontier.Excluded
	default:
		label.State = frontier.Failed
	}
	label.Attempts, label.Boosted = 0, false
	l.queue.Relabel(item, label, 0)
	return label.State
}

func (l *Ledger) takeHints(v *journal.Visit) {
	isDone := func(u parser.URL) bool { return l.labelOf(u).State == frontier.Done }
	for _, page := range l.tracker.TakeHints(v, isDone) {
		l.discovery.makeDue(&page, 0)
	}
}
