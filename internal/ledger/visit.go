package ledger

import (
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/duplicate"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/polite"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/pages"
	"github.com/sidecrawl/sidecrawl/parser"
)

func (l *Ledger) applyVisit(v *journal.Visit, offset int64, now time.Time) {
	if v.Purpose == journal.Robots {
		l.actOnSearch(l.robots.Apply(v, offset, now), v)
		return
	}
	item := l.rules.item(v.URL, provenanceOf(v))
	label := l.queue.Label(item.Key)
	if label.State == frontier.Unknown { // an earlier release followed the link to it, or damage took that link
		label = frontier.Label{State: frontier.Queued, Hop: v.Hop}
		l.queue.push(item, label, 0)
	}
	l.hosts.NoteContact(v, label.Attempts)
	page := l.notePage(v, offset, now)

	switch {
	case polite.IsInterrupted(v): // which is not the URL's fault, so it stays first in its queue
		l.pages.Put(&page)
		return
	case polite.DeservesRetry(v, label.Attempts, l.rules.Network.Retries):
		l.pages.Put(&page)
		label.Attempts++
		l.queue.push(item, label, 0)
		return
	}

	why := repeat
	var unread []parser.URL
	if page.History.Checked.IsZero() && v.SetsLinks() {
		why = firstAnswer
		unread = l.assess(v, offset, &page, label)
	}
	l.tracker.NoteChange(v, &page, label.State == frontier.Due)
	l.pages.Put(&page)
	if l.settle(v, item, label, page.Answered != 0) == frontier.Excluded {
		return
	}

	l.breakLoop(v, label.Attempts)
	l.takeHints(v)
	hasEarlierPart := page.Answered != 0 && page.Answered != offset && label.State != frontier.Due
	if hasEarlierPart { // a try that broke off brought more than this one
		l.discovery.follow(l.Log.Visit(page.Answered), page.Answered, why)
	} else {
		l.discovery.follow(v, offset, why)
	}
	l.discovery.reread(unread)
	if v.Fallback > 0 && l.isUnreachable(v) {
		l.discovery.fallBack(v, offset)
	}
}

// actOnSearch does what follows from v, a step in the search for a robots.txt.
func (l *Ledger) actOnSearch(out robots.Outcome, v *journal.Visit) {
	l.queue.wake(out.Wake...)
	if out.IsRemote {
		l.router.SendAnswer(v)
	}
	if out.Problem != "" {
		l.totals.LastError = out.Problem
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
	l.guard.Observe(v, score.IsSuspect, l.discovery.newLinks(v, label.Hop))
	if match, isSpent := l.guard.CheckBudget(v.URL); isSpent {
		l.discovery.recordTrap(v.URL, match)
	}
	l.findDuplicate(v, offset, page)
	l.totals.countRelevance(v)
	unread = l.learner.Learn(v)
	l.queue.order.Visited(v, score, uint64(l.totals.Applied))
	return unread
}

func (l *Ledger) findDuplicate(v *journal.Visit, offset int64, page *pages.Page) {
	found := l.duplicates.Add(v, offset, func(name string) duplicate.HostSize {
		host := l.hosts.Get(name)
		return duplicate.HostSize{Pages: host.Pages, FirstHop: host.FirstHop, FirstEntry: host.FirstEntry}
	})
	if found.NearDuplicateOf != 0 {
		page.NearDuplicateOf = found.NearDuplicateOf
		l.totals.NearDuplicates++
	}
	if m := found.Mirror; m != nil {
		l.hosts.SetCopyOf(m.Copy, m.Original)
		l.totals.Mirrors++
		l.queue.wake(m.Copy)
	}
}

// settle ends a URL's wait, and returns its new state.
func (l *Ledger) settle(v *journal.Visit, item frontier.Item, label frontier.Label, isAnswered bool) frontier.State {
	switch v.Rule {
	case trapRule:
		l.discovery.recordTrap(v.URL, l.rules.judge(v.URL, label))
	case "":
		l.hosts.NoteTurn(v.URL.Host(), l.rules.Refresh.Share, label.State == frontier.Due)
	}
	var waited int64
	if label.State == frontier.Queued {
		waited = inLinksOf(label)
	}
	l.totals.InLinksWaiting -= waited

	isOurRule := v.Rule != "" && v.Rule != robots.Forbidden && v.Rule != robots.Unreachable
	switch {
	case isAnswered:
		label.State = frontier.Done
		l.totals.InLinksCaptured += waited
	case isOurRule:
		label.State = frontier.Excluded
	default:
		label.State = frontier.Failed
	}
	label.Attempts, label.Boosted = 0, false
	l.queue.Relabel(item, label, 0)
	return label.State
}

// isUnreachable reports whether a visit ended without any answer from its origin.
func (l *Ledger) isUnreachable(v *journal.Visit) bool {
	return v.Cause != "" || v.Rule == robots.Unreachable && l.robots.Origin(v.URL.Origin()).Cause != ""
}

func (l *Ledger) takeHints(v *journal.Visit) {
	isDone := func(u parser.URL) bool { return l.labelOf(u).State == frontier.Done }
	for _, page := range l.tracker.TakeHints(v, isDone) {
		l.discovery.makeDue(&page, 0)
	}
}

// breakLoop requeues, once, the target of a redirect that would otherwise be dropped
// as seen: the same page under another spelling, or a page that itself redirected and
// now has a cookie to present.
func (l *Ledger) breakLoop(v *journal.Visit, attempts uint8) {
	target, ok := v.Redirect()
	if !ok || !target.IsWeb() {
		return
	}
	item := l.rules.item(target, provenanceOf(v))
	label := l.queue.Label(item.Key)
	if label.State != frontier.Done {
		return
	}
	isRespelt := item.Key == l.rules.key(v.URL) && target != v.URL && attempts < 3
	if !isRespelt && !l.keepCookie(v, target) {
		return
	}
	label.State = frontier.Queued
	label.Attempts = attempts + 1
	l.totals.InLinksWaiting += inLinksOf(label)
	l.queue.push(item, label, 0)
}

// keepCookie reports whether target, which v redirects back to, has a first cookie to be sent.
func (l *Ledger) keepCookie(v *journal.Visit, target parser.URL) bool {
	page, _ := l.pages.Get(target)
	earlier := l.Log.Visit(page.LinksEntry())
	cookie := v.Cookie
	if cookie == "" || target.Host() != v.URL.Host() {
		cookie = earlier.Cookie
	}
	_, hasRedirected := earlier.Redirect()
	if !hasRedirected || cookie == "" || l.robots.Origin(target.Origin()).Cookie != "" {
		return false
	}
	l.robots.SetCookie(target.Origin(), cookie)
	return true
}
