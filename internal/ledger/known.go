package ledger

import (
	"cmp"
	"path/filepath"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/urlindex"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/schedule/known"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// mayBeKnown reports whether a waiting URL is to be spared if a source holds it. One that
// has been asked for by name, or requested before, is not.
func (r *rules) mayBeKnown(item frontier.Item, label frontier.Label) bool {
	if len(r.Known.Sources) == 0 || int(label.Hop) != r.Scope.MaxHops {
		return false
	}
	isFirstTry := label.State == frontier.Queued && label.Attempts == 0
	return isFirstTry && !label.Boosted && unpackProvenance(item.Provenance).Purpose == journal.Page
}

// checkKnown is [known.Pages.Check] for the URL whose turn it is.
func (p *Planner) checkKnown(job *Job, item frontier.Item, label frontier.Label) (refusal scope.Refusal, ok bool) {
	if job.Visit.IsProbe || !p.rules.mayBeKnown(item, label) {
		return scope.Refusal{}, true
	}
	return p.known.Check(item.URL.Host(), item.Key)
}

// WantedLookups returns, once, the hosts that can go on only when [Planner.LookedUp] is called.
func (p *Planner) WantedLookups() []string { return p.known.Wanted() }

// ToLookUp returns the waiting URLs of a host that the sources are to be asked about.
func (p *Planner) ToLookUp(host string) (urls []parser.URL) {
	isWanted := func(item frontier.Item, label frontier.Label) bool {
		return p.rules.mayBeKnown(item, label) && !p.known.HasAnswer(item.Key)
	}
	if item, label, ok := p.queue.Head(host, frontier.Queued); ok && isWanted(item, label) {
		urls = append(urls, item.URL)
	}
	// New URLs come first in each band, so a long queue need not be read whole for each few that join it.
	const mostPassed = 1000
	passed := 0
	for item, label := range p.queue.Items(host) {
		if isWanted(item, label) {
			urls = append(urls, item.URL)
			continue
		}
		passed++
		if passed == mostPassed {
			break
		}
	}
	return urls
}

// LookedUp takes, for each URL, the source that holds it or "", and lets their host go on.
func (p *Planner) LookedUp(host string, urls []parser.URL, holders []string) {
	for i, u := range urls {
		p.known.Answer(p.rules.key(u), holders[i])
	}
	p.queue.wake(host)
}

// staysKnown reports whether an offer changes nothing for a URL that was skipped as known.
// It is queued again only if it has come nearer, so that its links count, or under new rules.
func (d *Discovery) staysKnown(key uint64, old frontier.Label, o *offer) bool {
	return old.State == frontier.Excluded && o.Hop >= old.Hop && !o.IsRetry && d.known.WasSkipped(key)
}

// uncountKnown takes back the request that was counted as saved, when its URL has another turn.
func (l *Ledger) uncountKnown(v *journal.Visit) {
	if v.Purpose == journal.Robots || !l.known.WasSkipped(l.rules.key(v.URL)) {
		return
	}
	l.totals.Skipped = sum(l.totals.Skipped, map[string]int64{known.Rule: -1})
	if l.totals.Skipped[known.Rule] == 0 {
		delete(l.totals.Skipped, known.Rule)
	}
}

// storedSources returns known.sources with paths as seen from the crawl folder, so that they
// are the same from any working folder, and without passwords.
func storedSources(sources []string, output string) (stored []string) {
	for _, source := range sources {
		if urlindex.IsPath(source) {
			from, _ := filepath.Abs(output) // without a working folder the path stays as it is
			to, _ := filepath.Abs(source)
			relative, _ := filepath.Rel(from, to)
			source = filepath.ToSlash(cmp.Or(relative, source))
		}
		stored = append(stored, urlindex.WithoutPassword(source))
	}
	return stored
}
