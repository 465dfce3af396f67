package ledger

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/pages"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// ParseRetry returns the one spelling of what a retry is for: a cause, a status, all, or a place as block takes it.
func ParseRetry(typed string) (string, error) {
	if cause := strings.ToLower(strings.TrimSpace(typed)); failure.IsCause(cause) {
		return cause, nil
	}
	place, err := scope.ParseTarget(typed)
	if err != nil {
		return "", fmt.Errorf("%q is neither a host nor a cause: give all, a host or the start of a URL, a status such as 404 or 5xx, or one of %s",
			typed, strings.Join(failure.Causes(), ", "))
	}
	return place, nil
}

// retry is the targets of that command, compiled.
type retry struct {
	causes []string
	places scope.Targets
}

func (l *Ledger) compileRetry(targets []string) *retry {
	r := new(retry)
	for _, target := range targets {
		if failure.IsCause(target) {
			r.causes = append(r.causes, target)
		} else {
			l.Log.Fail(r.places.Add(target))
		}
	}
	return r
}

func (l *Ledger) covers(r *retry, u parser.URL, cause string) bool {
	isNamed := func(cause string) bool {
		return slices.ContainsFunc(r.causes, func(target string) bool { return failure.Covers(target, cause) })
	}
	isUnread := isNamed(failure.Unreachable) && !l.wasReached(u)
	return isNamed(cause) || isUnread || r.places.Covers(u, l.hosts.Get(u.Host()).Addr)
}

// retry reopens the URLs that had failed when it was asked for, ends the rest of those that are
// owed, and returns how many there are of both.
func (l *Ledger) retry(targets []string, asked time.Time) (urls int64) {
	steering := &l.totals.Steering
	if steering.Retried == nil {
		steering.Retried = map[string]time.Time{}
	}
	for _, target := range targets {
		steering.Retried[target] = asked
	}
	r := l.compileRetry(targets)
	for host := range l.queue.AllHosts() {
		urls += l.endRest(r, host)
	}
	var chosen []parser.URL
	for page := range l.pages.Of("") {
		if l.isToRetry(r, &page) && !page.Tried.After(asked) {
			chosen = append(chosen, page.URL)
		}
	}
	for _, u := range chosen {
		if l.retryURL(u) {
			urls++
		}
	}
	clear(l.Planner.rounds)
	return urls
}

func (l *Ledger) isToRetry(r *retry, page *pages.Page) bool {
	if page.Spell != nil && l.covers(r, page.URL, page.Spell.Cause) {
		return true
	}
	return page.Outcome != "" && l.covers(r, page.URL, page.Outcome)
}

func (l *Ledger) retryURL(u parser.URL) (isReopened bool) {
	page, _ := l.pages.Get(u)
	if page.Spell != nil {
		page.Spell = nil
		l.pages.Put(&page)
	}
	forms := []parser.URL{u}
	if v := l.Log.Visit(page.LastVisit()); v.Fallback > 0 {
		forms = formsOf(v.URL, v.Fallback)
	}
	for _, form := range forms {
		l.robots.Expire(form.Origin())
		l.hosts.Excuse(form.Host())
	}
	l.queue.wake(u.Host())
	return l.reopen(&page)
}

// endRest lets a host that failures hold up go on, and returns how many URLs it has waiting.
func (l *Ledger) endRest(r *retry, host string) (urls int64) {
	if l.queue.Waiting(host) == 0 {
		return 0
	}
	spell, _ := l.Planner.spellOf(host)
	if spell == nil {
		return 0
	}
	for item := range l.queue.Items(host) {
		if l.covers(r, item.URL, spell.Cause) {
			l.robots.Expire(item.URL.Origin())
			urls++
		}
	}
	if urls > 0 {
		l.hosts.Excuse(host)
		l.queue.wake(host)
	}
	return min(urls, l.queue.Waiting(host))
}

// reopen makes a URL that was settled owed again, and reports whether it was. One that
// has had nothing but errors starts afresh, and one that has had a page keeps it meanwhile.
func (l *Ledger) reopen(page *pages.Page) bool {
	item := l.rules.item(page.URL, provenanceOf(l.Log.Visit(page.LastVisit())))
	label := l.queue.Label(item.Key)
	if label.State != frontier.Done && label.State != frontier.Failed {
		return false
	}
	hadPage := slices.ContainsFunc(page.Visits, func(entry int64) bool {
		status := l.Log.Visit(entry).Status
		return status != 0 && status < http.StatusBadRequest && status != http.StatusAccepted
	})
	if hadPage {
		l.discovery.makeDue(page, 0)
		return true
	}
	l.setOutcome(page, standingOf(page), "")
	if page.Answered != 0 {
		l.forgetAnswer(page)
		l.totals.InLinksCaptured -= inLinksOf(label)
	}
	l.pages.Put(page)
	l.totals.InLinksWaiting += inLinksOf(label)
	label.State = frontier.Queued
	l.queue.push(item, label, 0)
	return true
}

// forgetAnswer undoes the counting of a page's answer. Another worker's is in that worker's totals.
func (l *Ledger) forgetAnswer(page *pages.Page) {
	l.tracker.Forget(page)
	page.Answered = 0
	if page.Purpose != journal.Page {
		return
	}
	wasOnly := l.hosts.ForgetPage(page.URL.Host())
	if page.Worker == "" {
		l.totals.Pages--
		if wasOnly {
			l.totals.Hosts--
		}
	}
}

// RetryIfAsked applies, to a visit that has come from another worker, the retries that were asked for since it was made.
func (p Port) RetryIfAsked(v *journal.Visit) {
	var targets []string
	for target, asked := range p.totals.Steering.Retried {
		if v.End().Before(asked) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 || v.Purpose == journal.Robots {
		return
	}
	if page, _ := p.pages.Get(v.URL); p.isToRetry(p.compileRetry(targets), &page) {
		p.retryURL(v.URL)
	}
}
