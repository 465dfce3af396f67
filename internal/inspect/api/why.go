package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/frontier"
	"github.com/sidecrawl/sidecrawl/internal/filter/scope"
	"github.com/sidecrawl/sidecrawl/internal/filter/trap"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
	"github.com/sidecrawl/sidecrawl/internal/schedule/seeds"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/state/locator"
	"github.com/sidecrawl/sidecrawl/parser"
)

// What can have become of a URL.
const (
	Fetched = "fetched"
	Queued  = "queued"
	Failed  = "failed"
	KeptOut = "kept-out"
	Unseen  = "unseen" // no seed or stored page names it
)

// Why explains one URL.
type Why struct {
	URL             parser.URL     `json:"url"`
	Fate            string         `json:"fate"`
	Summary         string         `json:"summary"`
	Cause           string         `json:"cause,omitempty"`   // that it failed of, or is still owed for
	Refusal         *scope.Refusal `json:"refusal,omitempty"` // that kept it out, or would
	Seed            *Seed          `json:"seed,omitempty"`
	Chain           []Step         `json:"chain,omitempty"` // from the seed to the URL
	Score           *Score         `json:"score,omitempty"` // nil if it was never queued
	NearDuplicateOf parser.URL     `json:"near_duplicate_of,omitempty"`
	Pattern         *trap.Doubt    `json:"pattern,omitempty"` // nil unless its site has cast doubt on one of its patterns
	Robots          *Robots        `json:"robots,omitempty"`  // nil unless its robots.txt has been read
	Visits          []Visit        `json:"visits,omitempty"`  // the latest, oldest first
	Next            *Next          `json:"next_visit,omitempty"`
	SeeAlso         []parser.URL   `json:"see_also,omitempty"` // visited under the other scheme, or with or without www.
}

// Seed is where a chain starts.
type Seed struct {
	URL     parser.URL `json:"url"`
	Rank    int64      `json:"rank,omitempty"`
	Release string     `json:"release,omitempty"`
}

// Step is a [ledger.Step].
type Step struct {
	URL  parser.URL `json:"url"`
	Hop  uint8      `json:"hop"`
	Via  string     `json:"via"`
	Text string     `json:"text,omitempty"`
}

// Score is what places a URL in its queue.
type Score struct {
	Order string `json:"order"`
	ledger.Score
	Boosted bool `json:"boosted,omitempty"`
}

// Robots is what the robots.txt in force says of a URL.
type Robots struct {
	URL     parser.URL `json:"url"`
	Read    time.Time  `json:"read"`
	Status  int        `json:"status"`
	Allowed bool       `json:"allowed"`
	Line    int        `json:"line,omitempty"`
	Rule    string     `json:"rule,omitempty"`
}

// Next is the earliest that a URL will be requested.
type Next struct {
	NotBefore time.Time `json:"not_before,omitzero"`
	Detail    string    `json:"detail"`
}

// Why explains a URL. One typed without a scheme is tried in each form that a seed would be.
func (c *Client) Why(ctx context.Context, typed string) (Why, error) {
	seed, err := seeds.Parse(typed)
	if err != nil {
		return Why{}, BadRequest("%v", err)
	}
	q := whyQuestion{Forms: ledger.SeedForms(seed)}
	why, err := ask(ctx, c, q)
	if err != nil || why.Fate != Unseen {
		return why, err
	}
	if file, isOne, err := c.explainRulesFile(q.Forms); err != nil || isOne {
		return file, err
	}
	// The search for links is done here, where it does not hold up a running crawl.
	q.Referrers, err = c.referrers(q.Forms)
	if err != nil || len(q.Referrers) == 0 {
		return why, err
	}
	return ask(ctx, c, q)
}

// maxReferrers bounds the linking pages that an explanation weighs. The first are taken.
const maxReferrers = 1000

// referrers returns pages that link to any of the forms of one URL.
func (c *Client) referrers(forms []parser.URL) (pages []parser.URL, err error) {
	var same parser.Equivalence
	wanted := map[string]bool{}
	for _, u := range forms {
		wanted[same.Key(u)] = true
	}
	for v, err := range locator.Referrers(c.dir, forms[0]) {
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(v.Links, func(link parser.Link) bool { return wanted[same.Key(link.URL)] }) {
			continue
		}
		source := v.URL
		if v.Purpose == journal.Robots { // its sitemaps are offered from the home page
			source = parser.URL(v.For + "/")
		}
		pages = append(pages, source)
		if len(pages) == maxReferrers {
			break
		}
	}
	return pages, nil
}

type whyQuestion struct{ Forms, Referrers []parser.URL }

func (whyQuestion) path() string { return "/why" }

func (q whyQuestion) answer(l *ledger.View, _ *Live, now time.Time) (first Why) {
	if i := slices.IndexFunc(q.Forms, func(u parser.URL) bool { page, _ := l.Page(u); return page.Answered != 0 }); i >= 0 {
		return whyOf(l, q.Forms[i], nil, now)
	}
	for i, u := range q.Forms {
		if why := whyOf(l, u, q.Referrers, now); why.Fate != Unseen {
			return why
		} else if i == 0 {
			first = why
		}
	}
	return first
}

func whyOf(l *ledger.View, u parser.URL, referrers []parser.URL, now time.Time) Why {
	e := l.Explain(u, referrers, now)
	w := Why{URL: u, SeeAlso: visitedVariants(l, u), Pattern: l.Doubt(u)}
	if e.Refusal.Rule != "" {
		w.Refusal = &e.Refusal
	}
	if e.Label.State != frontier.Unknown {
		w.Score = &Score{cmp.Or(l.Config().Discovery.Order, "breadth-first"), l.Score(l.Key(u), e.Label), e.Label.Boosted}
	}
	if e.Seed != nil {
		w.Seed = (&Seed{URL: e.Seed.URL, Rank: e.Seed.Rank})
		if e.Seed.Rank > 0 {
			w.Seed.Release = l.Totals().Release
		}
	}
	for _, step := range e.Chain {
		w.Chain = append(w.Chain, Step(step))
	}
	if verdict, entry := l.Robots(u); entry != 0 {
		file := l.Visit(entry)
		w.Robots = &Robots{file.URL, file.Start, file.Status, verdict.Allowed, verdict.Line, verdict.Rule}
	}
	page, _ := l.Page(u)
	for _, entry := range page.Visits {
		w.Visits = append(w.Visits, visitOf(l.Entry(entry)))
	}
	if page.NearDuplicateOf != 0 {
		w.NearDuplicateOf = l.Visit(page.NearDuplicateOf).URL
	}
	switch state := e.Label.State; {
	case w.Refusal != nil:
	case state == frontier.Queued, state == frontier.Due:
		w.Next = nextOf(l, u.Host(), state, now)
	case state == frontier.Done:
		w.Next = &Next{l.NextVisit(&page), "by sidecrawl refresh; it is thought to change about every " + Span(1/l.Rate(&page))}
	case state == frontier.Failed:
		w.Next = &Next{l.NextVisit(&page), "by sidecrawl refresh"}
	}
	w.conclude(e.Label, page.Answered != 0)
	if spell := l.Spell(u); spell != nil && (e.Label.State == frontier.Queued || e.Label.State == frontier.Due) {
		w.Cause = spell.Cause
		w.Summary += " It is owed: " + describeDelay(l, u, spell) + "."
	} else {
		w.Cause = page.Outcome
	}
	return w
}

func (w *Why) conclude(label frontier.Label, wasAnswered bool) {
	where := fmt.Sprintf("at hop %d", label.Hop)
	if label.Hop == ledger.AssetHop {
		where = "as an asset of a page"
	} else if w.Refusal != nil && w.Refusal.Rule == ledger.SeedRemoved {
		where = "earlier"
	}
	switch {
	case wasAnswered:
		w.Fate, w.Summary = Fetched, "Fetched "+where+"."
		if w.Refusal != nil {
			w.Summary += " It is now kept out by " + DescribeRefusal(*w.Refusal) + "."
		}
	case len(w.Chain) == 0:
		w.Fate = Unseen
		w.Summary = "Never seen: it is not a seed, and no fetched page links to it."
		if w.Refusal != nil {
			w.Summary += " A link would be kept out by " + DescribeRefusal(*w.Refusal) + "."
		}
	case w.Refusal != nil && (w.Refusal.Rule == failure.Unreachable || w.Refusal.Rule == failure.HostDown):
		w.Fate, w.Summary = Failed, "Given up: "+DescribeRefusal(*w.Refusal)+"."
	case w.Refusal != nil:
		w.Fate, w.Summary = KeptOut, "Kept out by "+DescribeRefusal(*w.Refusal)+"."
	case label.State == frontier.Failed && len(w.Visits) > 0:
		w.Fate, w.Summary = Failed, "Given up: "+w.Visits[len(w.Visits)-1].Outcome()+"."
	case w.Next != nil:
		w.Fate, w.Summary = Queued, "Queued "+where+"."
	default:
		w.Fate = KeptOut
		w.Summary = "Kept out by a rule that has since been lifted. It is queued when the crawl next goes through its links."
	}
}

// describeDelay says what keeps a waiting URL from being fetched.
func describeDelay(l *ledger.View, u parser.URL, spell *failure.Spell) string {
	if problem := l.RobotsProblem(u); problem != "" {
		return "robots.txt could not be read: " + problem
	}
	if page, _ := l.Page(u); page.Spell != nil {
		return "its last try ended in " + visitOf(l.Entry(page.LastVisit())).Outcome()
	}
	return "its host fails with " + spell.Cause
}

// DescribeRefusal names a rule, with what it saw or what it means.
func DescribeRefusal(r scope.Refusal) string {
	detail := cmp.Or(r.Detail, map[string]string{
		"max_hops": "it lies beyond scope.max_hops",
		"nofollow": "the link asks not to be followed",
	}[r.Rule])
	if detail == "" {
		return r.Rule
	}
	return r.Rule + " (" + detail + ")"
}

func nextOf(l *ledger.View, name string, state frontier.State, now time.Time) *Next {
	switch h := hostOf(l, name, now); {
	case state == frontier.Queued && l.Spent(now) != "":
		return &Next{Detail: "not until scope." + l.Spent(now) + " is raised"}
	case h.turns == 0:
		return &Next{Detail: "not until " + h.LimitedBy + " is raised"}
	default:
		return &Next{h.NotBefore, fmt.Sprintf("within about %s of crawling: its host has %s, and a pause of %s (%s)",
			Span(h.SecondsLeft), Count(h.Queued, "queued URL"), Span(h.WaitSeconds), h.WaitRule)}
	}
}

// visitedVariants finds the spellings that a person takes for the same URL.
func visitedVariants(l *ledger.View, u parser.URL) (variants []parser.URL) {
	rest := strings.TrimPrefix(u.Authority(), "www.") + u.Target()
	for _, start := range []string{"https://", "http://", "https://www.", "http://www."} {
		variant := parser.URL(start + rest)
		if page, _ := l.Page(variant); page.Answered != 0 && l.Key(variant) != l.Key(u) && !slices.Contains(variants, page.URL) {
			variants = append(variants, page.URL)
		}
	}
	return variants
}
