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
	pattern, standing := s.worst(s.patternsOf(link), link)
	if standing == Open {
		return Finding{}
	}
	e := s.Patterns[pattern]
	f := Finding{Standing: standing, Pattern: pattern, Evidence: e}
	f.KeepsBack = f.Standing == Closed && link.IsSuspect && !e.isSampleDue()
	switch {
	case link.IsSuspect:
	case standing == Closed: // it waits, but ahead of the suspects
		f.Standing = Doubted
	default:
		return Finding{}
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
		if counterpart, applies := rewrite.Apply(u); applies && isFetched(counterpart) {
			return Finding{Standing: Closed, Pattern: string(rewrite), Evidence: e, IsRewrite: true, KeepsBack: !e.isSampleDue()}
		}
	}
	return Finding{}
}

// worst returns the pattern that stands worst. Among equals that is the narrowest, but of the wide
// ones that with the most doubt: each is sampled apart, and a tree without end has countless small ones.
func (s *Site) worst(p Patterns, link Link) (pattern string, worst Standing) {
	if shape := s.Patterns[p.Shape]; shape != nil && shape.Content >= provenPages {
		p.Wide = nil
	}
	for _, name := range p.All() {
		standing := standingOf(s.Patterns[name], link)
		isWideRival := standing == worst && slices.Contains(p.Wide, pattern)
		if standing > worst || isWideRival && s.Patterns[name].Doubt > s.Patterns[pattern].Doubt {
			pattern, worst = name, standing
		}
	}
	return pattern, worst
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
