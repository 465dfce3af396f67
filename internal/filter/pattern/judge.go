package pattern

import (
	"maps"
	"slices"

	"github.com/sidecrawl/sidecrawl/parser"
)

// Standing is how far the doubt on a pattern has gone.
type Standing uint8

// The standings. URLs wait in this order, so that patterns in doubt take turns, and all have had
// their chance to lead to content before any URL is kept back.
const (
	Open Standing = iota
	Doubted
	NearlyClosed
	Closed
)

// provenPages of content put a shape beyond the doubt on wider patterns.
const provenPages = 8

// Finding is what a site's evidence says of one URL.
type Finding struct {
	Standing  Standing
	Pattern   string // or rewrite
	Evidence  *Evidence
	IsRewrite bool
	// KeepsBack is set if the pattern is closed, and the URL is neither a sample nor vouched for.
	KeepsBack bool
}

// Judge returns the worst that is known of a link. isFetched reports whether another URL has had its answer.
func (s *Site) Judge(link Link, isFetched func(parser.URL) bool) Finding {
	if f := s.judgeRewrites(link.URL, isFetched); f.Standing != Open || !s.IsWary {
		return f
	}
	pattern := s.accuser(Of(link.URL), link)
	if pattern == "" {
		return Finding{}
	}
	e := s.Patterns[pattern]
	f := Finding{Standing: standingOf(e, link), Pattern: pattern, Evidence: e}
	f.KeepsBack = f.Standing == Closed && link.IsSuspect && !e.isSampleDue()
	if !link.IsSuspect { // which waits only if its pattern is closed, and then ahead of suspects
		f.Standing = f.Standing / Closed * Doubted
	}
	return f
}

// judgeRewrites keeps back any link, since the page that it leads to is in the crawl.
func (s *Site) judgeRewrites(u parser.URL, isFetched func(parser.URL) bool) Finding {
	if len(s.Rewrites) == 0 {
		return Finding{}
	}
	for _, rewrite := range slices.Sorted(maps.Keys(s.Rewrites)) {
		e := s.Rewrites[rewrite]
		if e.Doubt < e.limit(false) {
			continue
		}
		if twin, applies := rewrite.Apply(u); applies && isFetched(twin) {
			return Finding{Standing: Closed, Pattern: string(rewrite), Evidence: e, IsRewrite: true, KeepsBack: !e.isSampleDue()}
		}
	}
	return Finding{}
}

// accuser returns the narrowest of the patterns that stand worst, or "" if all are open.
func (s *Site) accuser(p Patterns, link Link) (pattern string) {
	if shape := s.Patterns[p.Shape]; shape != nil && shape.Content >= provenPages {
		p.Wide = nil
	}
	worst := Open
	for _, name := range p.All() {
		if standing := standingOf(s.Patterns[name], link); standing > worst {
			pattern, worst = name, standing
		}
	}
	return pattern
}

func standingOf(e *Evidence, link Link) Standing {
	if e == nil {
		return Open
	}
	switch limit := e.limit(link.IsOnBarren); {
	case e.Doubt >= limit:
		return Closed
	case e.Doubt >= limit*3/4:
		return NearlyClosed
	case e.Doubt >= limit/2:
		return Doubted
	}
	return Open
}

// KeepBack counts a URL that a pattern or rewrite has kept back, which brings its next sample nearer.
func (s *Site) KeepBack(pattern string) {
	e := s.Patterns[pattern]
	if e == nil {
		e = s.Rewrites[Rewrite(pattern)]
	}
	e.Gap++
	e.HasKept = true
}
