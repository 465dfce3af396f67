package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/schedule/order"
	"github.com/sidecrawl/sidecrawl/internal/schedule/robots"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// SeedForms returns the URLs under which a seed may have been tried, in order. A bare one's are
// https, http, and both again with www., which older releases strip from their names.
func SeedForms(seed journal.Seed) []parser.URL {
	if !seed.Bare {
		return []parser.URL{seed.URL}
	}
	return formsOf(seed.URL, 1)
}

// formsOf returns all the forms of the bare seed whose so-manieth is u.
func formsOf(u parser.URL, form uint8) []parser.URL {
	rest := u.Authority() + u.Target()
	if form > 2 {
		rest = strings.TrimPrefix(rest, "www.")
	}
	forms := []parser.URL{parser.URL("https://" + rest), parser.URL("http://" + rest)}
	www, err := parser.ParseURL("https://www." + rest) // fails for an IP address
	if err != nil || strings.HasPrefix(rest, "www.") {
		return forms
	}
	return append(forms, www, parser.URL("http://"+www.Authority()+www.Target()))
}

// fallsBack reports whether a URL is the form of a bare seed that gives way to the next, since its
// origin did not answer. It does so once for each search for robots.txt, and after that it rests.
func (p *parts) fallsBack(item frontier.Item, origin *robots.Origin) bool {
	if unpackProvenance(item.Provenance).Fallback == 0 || origin.Cause == "" {
		return false
	}
	page, _ := p.pages.Get(item.URL)
	return page.URL != item.URL || page.Tried.Before(origin.Checked)
}

// fallBack offers the next form of a bare seed whose origin could not be reached. After the last, the
// seed is owed in the first form that may yet answer; if none may, it has failed.
func (l *Ledger) fallBack(v *journal.Visit, source int64) {
	forms := formsOf(v.URL, v.Fallback)
	next := int(v.Fallback)
	if next >= len(forms) {
		telling := l.tellingForm(forms)
		origin := l.robots.Origin(telling.Origin())
		increment(&l.totals.Failures, origin.FailedOf())
		l.totals.LastError = string(telling) + ": " + origin.Problem
		next = slices.IndexFunc(forms, func(u parser.URL) bool { return l.robots.Origin(u.Origin()).IsAwaited() })
		if next < 0 {
			l.failSeed(forms[0], origin.FailedOf())
			return
		}
	}
	rank := l.queue.order.Describe(order.ScoreOf(l.labelOf(v.URL)).Priority).Rank
	o := offer{provenance: provenance{Fallback: uint8(next + 1)}, URL: forms[next], IsRetry: true, Rank: rank, source: source}
	if !l.discovery.route(&o, v.URL) { // www. makes another site of a public suffix
		l.discovery.offerAll(o)
	}
}

// tellingForm returns the first form whose name exists, or else the first.
func (p *parts) tellingForm(forms []parser.URL) parser.URL {
	i := slices.IndexFunc(forms, func(u parser.URL) bool {
		origin := p.robots.Origin(u.Origin())
		return origin.Problem != "" && origin.Cause != string(fetcher.NoSuchHost)
	})
	return forms[max(i, 0)]
}

func (l *Ledger) failSeed(first parser.URL, cause string) {
	item := l.rules.item(first, provenance{})
	label := l.queue.Label(item.Key)
	page, ok := l.pages.Get(first)
	if !ok || label.State != frontier.Excluded {
		return
	}
	label.State = frontier.Failed
	l.queue.Relabel(item, label, 0)
	l.setOutcome(&page, standingOf(&page), cause)
	l.pages.Put(&page)
}

// SeedForm returns the form of a seed that says most of its fate: the one that was answered,
// or else the one that is owed, or else the one that shows why it failed.
func (w *View) SeedForm(seed journal.Seed) parser.URL {
	forms := SeedForms(seed)
	var owed parser.URL
	for _, form := range forms {
		if page, _ := w.pages.Get(form); page.Answered != 0 {
			return page.URL
		} else if page.Spell != nil || page.IsDisallowed || w.robots.Origin(form.Origin()).IsAwaited() {
			isReached := w.robots.Origin(form.Origin()).Cause == ""
			if owed == "" || isReached {
				owed = form
			}
		}
	}
	return cmp.Or(owed, w.tellingForm(forms))
}
