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
func (d *Discovery) breakLoop(v *journal.Visit, offset int64, attempts uint8, gainedCookie bool) {
	target, ok := v.Redirect()
	if !ok {
		if attempts > 0 && v.SentCookies != 0 {
			d.cookies.NotePassage(v.URL)
		}
		return
	}
	if !target.IsWeb() {
		return
	}
	const mostRespellings = 3
	item := d.rules.item(target, provenanceOf(v))
	if item.Key == d.rules.key(v.URL) && target != v.URL && attempts < mostRespellings {
		if label, ok := d.requeued(item.Key, attempts+1); ok {
			d.queue.push(item, label, 0)
		}
	} else if staysOnSite(v) {
		d.passWall(v, offset, item, gainedCookie)
	}
}

func staysOnSite(v *journal.Visit) bool {
	target, ok := v.Redirect()
	return ok && target.IsWeb() && (target.Host() == v.URL.Host() || parser.Site(target.Host()) == parser.Site(v.URL.Host()))
}

// requeued returns the label under which a URL that is done waits again, and counts it as waiting.
func (d *Discovery) requeued(key uint64, attempts uint8) (frontier.Label, bool) {
	label := d.queue.Label(key)
	if label.State != frontier.Done {
		return label, false
	}
	label.State, label.Attempts = frontier.Queued, attempts
	d.totals.InLinksCaptured -= inLinksOf(label)
	d.totals.InLinksWaiting += inLinksOf(label)
	return label, true
}

// passWall acts on a redirect within a site. All that it queues goes first, so that few other
// pages are turned away meanwhile.
func (d *Discovery) passWall(v *journal.Visit, offset int64, target frontier.Item, gainedCookie bool) {
	before, isCrowded := d.cookies.Bounce(v.URL, offset, d.rules.key(v.URL), target.Key)
	if label := d.queue.Label(target.Key); isCrowded && label.State == frontier.Queued {
		d.queue.hurry(target, label)
	}

	var again []*journal.Visit
	if earlier := d.redirectOf(target.URL); earlier != nil && d.mayLeadElsewhere(earlier, v) {
		again = append(again, earlier)
	}
	if gainedCookie {
		for _, entry := range before {
			if earlier := d.redirectOf(d.visitAt(entry).URL); earlier != nil && d.hasOtherCookies(earlier, v) {
				again = append(again, earlier)
			}
		}
	}
	if len(again) == 0 || !d.cookies.Retry(v.URL) {
		return
	}
	for _, earlier := range again {
		item := d.rules.item(earlier.URL, provenanceOf(earlier))
		if label, ok := d.requeued(item.Key, 1); ok {
			d.queue.hurry(item, label)
		}
	}
}

// redirectOf returns u's answer, if that is a redirect within its site.
func (d *Discovery) redirectOf(u parser.URL) *journal.Visit {
	if !d.totals.HasCookies || d.labelOf(u).State != frontier.Done {
		return nil
	}
	page, _ := d.pages.Get(u)
	if page.Answered == 0 {
		return nil
	}
	if answer := d.visitAt(page.Answered); staysOnSite(answer) {
		return answer
	}
	return nil
}

func (d *Discovery) hasOtherCookies(earlier, v *journal.Visit) bool {
	return cookie.Hash(d.cookies.Field(earlier.URL, v.End())) != earlier.SentCookies
}

// mayLeadElsewhere reports whether the target of v, which redirected earlier, is worth another request.
// It is if its redirects came round to v and it has new cookies to be sent; or if they set a
// cookie, which may since have run out.
func (d *Discovery) mayLeadElsewhere(earlier, v *journal.Visit) bool {
	const longestWall = 4
	var steps []*journal.Visit
	for step := earlier; step != nil && len(steps) < longestWall; {
		steps = append(steps, step)
		next, _ := step.Redirect()
		step = d.redirectOf(next)
	}
	isLoop := slices.ContainsFunc(steps, func(step *journal.Visit) bool { return step.URL == v.URL })
	setsCookie := slices.ContainsFunc(steps, func(step *journal.Visit) bool { return len(step.SetCookies) > 0 })
	if d.hasOtherCookies(earlier, v) {
		return isLoop || setsCookie
	}
	page, _ := d.pages.Get(earlier.URL)
	hasServedSince := d.hosts.Get(v.URL.Host()).LastPage > page.Answered
	return setsCookie && hasServedSince
}
