package ledger

import (
	"iter"
	"slices"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/frontier"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	trapRule    = "trap"
	maxSprouts  = 30
	keptSamples = 3
	deepIndex   = 2  // a sitemap index under so many others is barren
	relentEvery = 50 // fertile pages
)

// Trap is a pattern of URLs that has been stopped.
type Trap struct {
	// Name is the site and pattern, which `control allow` and traps.allow take.
	Name string `cbor:"1,keyasint" json:"name"`
	// Rule is yield, sprouting-hosts, site-budget, or a rule on the URL alone.
	Rule    string       `cbor:"2,keyasint" json:"rule"`
	URLs    int64        `cbor:"3,keyasint" json:"urls"` // that it kept out
	Samples []parser.URL `cbor:"4,keyasint" json:"samples"`
	Since   time.Time    `cbor:"5,keyasint" json:"since"`
	Allowed bool         `cbor:"-" json:"allowed"`
}

// TrapName joins a site and a pattern or rule. No other target has a space in it.
func TrapName(site, pattern string) string { return site + " " + pattern }

// Traps yields the stopped patterns, by name.
func (l *Ledger) Traps() iter.Seq[Trap] {
	return func(yield func(Trap) bool) {
		for name, t := range l.traps.Scan("") {
			t.Allowed = l.rules.allowedTraps[name] || l.isAllowed(t.Samples[0], nil)
			if !yield(t) {
				return
			}
		}
	}
}

// snare is why a URL is taken for part of a trap.
type snare struct {
	verdict       trap.Verdict
	rule, pattern string
}

func (l *Ledger) refusalOf(u parser.URL, s snare) scope.Refusal {
	if s.verdict != trap.Stop {
		return scope.Refusal{}
	}
	return scope.Refusal{Rule: trapRule, Detail: s.rule + ": " + TrapName(l.siteOf(u.Host()), s.pattern)}
}

// judge applies the guards against traps. What the operator asked for by name is spared.
func (l *Ledger) judge(u parser.URL, label frontier.Label) (s snare) {
	if !l.rules.Traps.Enabled || label.Hop == 0 && !scoreOf(label).isSuspect || label.Hop == AssetHop || label.Boosted || label.State == frontier.Due {
		return snare{}
	}
	var patterns []string
	if rule := trap.Check(u); rule != "" {
		s = snare{trap.Stop, rule, rule}
		patterns = []string{rule}
	} else if row := l.sites.Get(l.siteOf(u.Host())); row.Yield.IsWary() || row.Sprouts >= maxSprouts {
		isSuspect := scoreOf(label).isSuspect
		s.rule, patterns = "yield", trap.Patterns(u)
		s.verdict, s.pattern = row.Yield.Judge(patterns, isSuspect)
		if isSuspect && row.Sprouts >= maxSprouts && l.isNewHost(u.Host()) {
			s = snare{trap.Stop, "sprouting-hosts", "sprouting-hosts"}
			patterns = []string{"sprouting-hosts"}
		}
	}
	if s.verdict == trap.Follow || l.isAllowed(u, patterns) {
		return snare{}
	}
	return s
}

func (l *Ledger) isNewHost(host string) bool {
	return l.frontier.Waiting(host) == 0 && l.hosts.Get(host).LastEnd.IsZero()
}

// report counts a URL that a trap rule kept out.
func (l *Ledger) report(u parser.URL, s snare) {
	name := TrapName(l.siteOf(u.Host()), s.pattern)
	t := l.traps.Edit(name)
	if t.Name == "" {
		t.Name = name
		t.Rule = s.rule
		t.Since = l.totals.Last
		l.totals.Traps++
	}
	if s.rule != budgetRule { // which holds URLs, and drops none
		t.URLs++
	}
	if len(t.Samples) < keptSamples {
		t.Samples = append(t.Samples, u)
	}
}

// watchYield counts a page's first answer for its site, before its links are offered.
func (l *Ledger) watchYield(v *journal.Visit, label frontier.Label) {
	name := l.siteOf(v.URL.Host())
	row := l.sites.Edit(name)
	row.Pages++
	if l.isOverBudget(v.URL) {
		l.report(v.URL, snare{trap.Stop, budgetRule, trap.WholeSite})
	}
	isSuspect := scoreOf(label).isSuspect
	isListing := v.Purpose == journal.Sitemap || v.Purpose == journal.Feed
	listsPages := isListing && slices.ContainsFunc(v.Links, func(link parser.Link) bool { return link.Kind == parser.Listed })
	switch {
	case isListing && !listsPages && v.Chain >= deepIndex:
		v.IsBarren = true // which makes suspects of its links
		row.Yield.Barren(trap.Patterns(v.URL), isSuspect, nil)
	case v.IsBarren:
		row.Yield.Barren(trap.Patterns(v.URL), isSuspect, l.bredBy(v, label.Hop, name))
	case (v.Text != 0 || listsPages) && (len(row.Yield) > 0 || row.Sprouts > 0):
		row.Yield.Fertile(trap.Patterns(v.URL), isSuspect)
		if isSuspect {
			row.Sprouts = 0
		}
		if row.Pages%relentEvery == 0 {
			row.Yield.Relent()
		}
	}
}

// bredBy returns the patterns of the unknown URLs of its own site that a page leads to.
func (l *Ledger) bredBy(v *journal.Visit, hop uint8, site string) map[string]bool {
	bred := map[string]bool{}
	for i := range v.Links {
		link := &v.Links[i]
		if o, refusal := l.step(v, hop, link); refusal.Rule != "" || o.Hop == AssetHop {
			continue
		}
		if l.frontier.Label(l.Key(link.URL)).State == frontier.Unknown && l.siteOf(link.URL.Host()) == site {
			for _, pattern := range trap.Patterns(link.URL) {
				bred[pattern] = true
			}
		}
	}
	return bred
}
