package ledger

import (
	"slices"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/cookie"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// breakLoop queues again what a redirect leads back to, and would otherwise be dropped as seen:
// the same page under another spelling, or the pages that a cookie wall has turned away.
func (l *Ledger) breakLoop(v *journal.Visit, offset int64, attempts uint8, gainedCookie bool) {
	target, ok := v.Redirect()
	if !ok {
		if attempts > 0 && v.SentCookies != 0 {
			l.cookies.NotePassage(v.URL)
		}
		return
	}
	if !target.IsWeb() {
		return
	}
	const mostRespellings = 3
	item := l.rules.item(target, provenanceOf(v))
	if item.Key == l.rules.key(v.URL) && target != v.URL && attempts < mostRespellings {
		if label, ok := l.requeued(item.Key, attempts+1); ok {
			l.queue.push(item, label, 0)
		}
	} else if staysOnSite(v) {
		l.passWall(v, offset, item, gainedCookie)
	}
}

func staysOnSite(v *journal.Visit) bool {
	target, ok := v.Redirect()
	return ok && target.IsWeb() && (target.Host() == v.URL.Host() || parser.Site(target.Host()) == parser.Site(v.URL.Host()))
}

// requeued returns the label under which a URL that is done waits again, and counts it as waiting.
func (l *Ledger) requeued(key uint64, attempts uint8) (frontier.Label, bool) {
	label := l.queue.Label(key)
	if label.State != frontier.Done {
		return label, false
	}
	label.State, label.Attempts = frontier.Queued, attempts
	l.totals.InLinksCaptured -= inLinksOf(label)
	l.totals.InLinksWaiting += inLinksOf(label)
	return label, true
}

// passWall acts on a redirect within a site. All that it queues goes first, so that few other
// pages are turned away meanwhile.
func (l *Ledger) passWall(v *journal.Visit, offset int64, target frontier.Item, gainedCookie bool) {
	before, isCrowded := l.cookies.Bounce(v.URL, offset, l.rules.key(v.URL), target.Key)
	if label := l.queue.Label(target.Key); isCrowded && label.State == frontier.Queued {
		l.queue.hurry(target, label)
	}

	var again []*journal.Visit
	if earlier := l.redirectOf(target.URL); earlier != nil && l.mayLeadElsewhere(earlier, v) {
		again = append(again, earlier)
	}
	if gainedCookie {
		for _, entry := range before {
			if earlier := l.redirectOf(l.Log.Visit(entry).URL); earlier != nil && l.hasOtherCookies(earlier, v) {
				again = append(again, earlier)
			}
		}
	}
	if len(again) == 0 || !l.cookies.Retry(v.URL) {
		return
	}
	for _, earlier := range again {
		item := l.rules.item(earlier.URL, provenanceOf(earlier))
		if label, ok := l.requeued(item.Key, 1); ok {
			l.queue.hurry(item, label)
		}
	}
}

// redirectOf returns u's answer, if that is a redirect within its site.
func (l *Ledger) redirectOf(u parser.URL) *journal.Visit {
	if !l.totals.HasCookies || l.labelOf(u).State != frontier.Done {
		return nil
	}
	page, _ := l.pages.Get(u)
	if page.Answered == 0 {
		return nil
	}
	if answer := l.Log.Visit(page.Answered); staysOnSite(answer) {
		return answer
	}
	return nil
}

func (l *Ledger) hasOtherCookies(earlier, v *journal.Visit) bool {
	return cookie.Hash(l.cookies.Field(earlier.URL, v.End())) != earlier.SentCookies
}

// mayLeadElsewhere reports whether the target of v, which redirected earlier, is worth another request.
// It is if its redirects came round to v and it has new cookies to be sent; or if they set a
// cookie, which may since have run out.
func (l *Ledger) mayLeadElsewhere(earlier, v *journal.Visit) bool {
	const longestWall = 4
	var steps []*journal.Visit
	for step := earlier; step != nil && len(steps) < longestWall; {
		steps = append(steps, step)
		next, _ := step.Redirect()
		step = l.redirectOf(next)
	}
	isLoop := slices.ContainsFunc(steps, func(step *journal.Visit) bool { return step.URL == v.URL })
	setsCookie := slices.ContainsFunc(steps, func(step *journal.Visit) bool { return len(step.SetCookies) > 0 })
	if l.hasOtherCookies(earlier, v) {
		return isLoop || setsCookie
	}
	page, _ := l.pages.Get(earlier.URL)
	hasServedSince := l.hosts.Get(v.URL.Host()).LastPage > page.Answered
	return setsCookie && hasServedSince
}
