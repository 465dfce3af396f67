package ledger

import (
	"net/http"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// maxAttempts bounds the tries of a URL whose server says only to slow down, and
// is the most that a label can count.
const maxAttempts = 15

func (l *Ledger) applyVisit(v *journal.Visit, offset int64, now time.Time) {
	if v.Purpose == journal.Robots {
		l.applyRobots(v, offset, now)
		return
	}
	item := frontier.Item{URL: v.URL, Key: l.Key(v.URL), Note: noteOf(v).pack()}
	label := l.frontier.Label(item.Key)
	l.noteContact(v, label.Attempts)
	key := l.pageKey(v.URL)
	page, _ := l.pages.Get(key)
	l.notePage(v, offset, &page, now)

	// An interrupted request is not the URL's fault, so it stays first in its queue.
	if isVoid(v) || l.deservesRetry(v, label.Attempts) {
		l.pages.Put(key, &page)
		if !isVoid(v) {
			label.Attempts++
			l.push(item, label, 0)
		}
		return
	}

	why := repeat
	if page.History.Checked.IsZero() && v.SetsLinks() {
		why = firstAnswer
		l.assess(v, offset, &page, label)
	}
	l.noteChange(v, &page, label.State == frontier.Due)
	l.pages.Put(key, &page)
	if l.settle(v, item, label, page.Answered != 0) == frontier.Excluded {
		return
	}

	l.breakLoop(v, label.Attempts)
	l.takeHints(v)
	if page.Answered != 0 && page.Answered != offset && label.State != frontier.Due { // an earlier try brought part of the page
		l.follow(l.Visit(page.Answered), page.Answered, why)
	} else {
		l.follow(v, offset, why)
	}
	if v.Fallback > 0 && (v.Cause != "" || v.Rule == unreachableRule && l.origins.Get(v.URL.Origin()).Cause != "") {
		l.fallBack(v, offset)
	}
}

// notePage adds a visit to its page's row.
func (l *Ledger) notePage(v *journal.Visit, offset int64, page *Page, now time.Time) {
	page.URL = v.URL
	page.Purpose = v.Purpose
	page.Chain = v.Chain
	page.Tried = now
	page.Visits = append(page.Visits[max(0, len(page.Visits)+1-keptVisits):], offset)
	if MayShare(v) && v.Original == nil && v.Stored.ResponseID != "" {
		l.originals.Put(xxh3.HashString(v.Digest), offset)
	}
	if v.SetsLinks() || page.Answered == 0 {
		page.Worker = v.Worker
	}
	if !v.SetsLinks() {
		return
	}
	if page.Answered == 0 && v.Purpose == journal.Page {
		host := l.hosts.Edit(v.URL.Host())
		host.Pages++
		if host.Pages == 1 {
			host.FirstHop, host.FirstEntry = v.Hop, offset
			l.totals.Hosts++
		}
		l.totals.Pages++
	}
	page.Answered = offset
}

// assess draws what a document's first answer tells of its site, its host and the topic.
func (l *Ledger) assess(v *journal.Visit, offset int64, page *Page, label frontier.Label) {
	if v.Purpose != journal.Asset {
		l.watchYield(v, label)
		l.findTwin(v, offset, page)
		l.learn(v)
		l.circulate(v, label)
	}
}

// settle ends a URL's wait, and returns its new state.
func (l *Ledger) settle(v *journal.Visit, item frontier.Item, label frontier.Label, isAnswered bool) frontier.State {
	if v.Rule == trapRule {
		l.report(v.URL, l.judge(v.URL, label))
	}
	if v.Rule == "" {
		l.takeTurn(v.URL.Host(), label.State)
	}
	votes := int64(scoreOf(label).inDegree)
	if label.State != frontier.Queued {
		votes = 0
	}
	l.totals.VotesWaiting -= votes
	switch {
	case isAnswered:
		label.State = frontier.Done
		l.totals.VotesCaptured += votes
	case v.Rule != "" && v.Rule != robotsRule && v.Rule != unreachableRule:
		label.State = frontier.Excluded
	default:
		label.State = frontier.Failed
	}
	label.Attempts, label.Boosted = 0, false
	l.frontier.Relabel(item, label, 0)
	return label.State
}

// deservesRetry reports whether a visit failed in a way that may pass, with tries left.
func (l *Ledger) deservesRetry(v *journal.Visit, attempts uint8) bool {
	switch cause := fetcher.Cause(v.Cause); {
	case v.Status == http.StatusTooManyRequests && v.Purpose != journal.Robots:
		return attempts < maxAttempts
	case int(attempts) >= l.rules.Network.Retries:
		return false
	case cause == fetcher.Private, cause == fetcher.TLS, cause == fetcher.Protocol:
		return false
	case cause == fetcher.NoSuchHost:
		return v.Purpose != journal.Robots // the host existed when its robots.txt was read
	case cause == fetcher.Refused && v.Fallback > 0:
		return false // a bare seed has other forms to try
	}
	return isFailure(v)
}

// isVoid reports whether a visit was cut short through no fault of the server's.
func isVoid(v *journal.Visit) bool {
	return v.Cause == string(fetcher.Interrupted) || v.Cause == string(fetcher.Stale)
}

// isFailure reports whether a request was tried and brought no usable answer.
func isFailure(v *journal.Visit) bool {
	// For robots.txt, no server error may pass for "there is none" (RFC 9309 §2.3.1.4).
	broken := v.Purpose == journal.Robots && (v.Status >= 500 || v.Truncated != "" && v.Truncated != "length")
	return v.Cause != "" || v.IsTransient() || broken || v.Truncated == "disconnect"
}

// breakLoop requeues, once, the target of a redirect that would otherwise be dropped
// as seen: the same page under another spelling, or a page that itself redirected and
// now has a cookie to present.
func (l *Ledger) breakLoop(v *journal.Visit, attempts uint8) {
	target, ok := v.Redirect()
	if !ok || !target.IsWeb() {
		return
	}
	item := frontier.Item{URL: target, Key: l.Key(target), Note: noteOf(v).pack()}
	label := l.frontier.Label(item.Key)
	if label.State != frontier.Done {
		return
	}
	isRespelt := item.Key == l.Key(v.URL) && target != v.URL && attempts < 3
	if !isRespelt {
		page, _ := l.Page(target)
		earlier := l.Visit(page.linksEntry())
		cookie, o := v.Cookie, l.origins.Get(target.Origin())
		if cookie == "" || target.Host() != v.URL.Host() {
			cookie = earlier.Cookie
		}
		if _, redirected := earlier.Redirect(); !redirected || cookie == "" || o.Cookie != "" {
			return
		}
		l.origins.Edit(target.Origin()).Cookie = cookie
	}
	label.State = frontier.Queued
	label.Attempts = attempts + 1
	l.totals.VotesWaiting += int64(scoreOf(label).inDegree)
	l.push(item, label, 0)
}
