package pattern

import (
	"maps"
	"slices"
	"strings"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

const (
	maxPatterns = 400 // watched on one site
	// quietPages of a site are not counted while all are content. Most sites of a broad crawl
	// have no more, and so have no patterns to store.
	quietPages = 8
)

// Site is what has been learnt of one site. The zero value has learnt nothing.
type Site struct {
	Patterns map[string]*Evidence  `cbor:"1,keyasint,omitempty"`
	Rewrites map[Rewrite]*Evidence `cbor:"2,keyasint,omitempty"`
	// Indexable counts, up to quietPages, the pages with something new and without noindex.
	// On a site that has none, noindex says nothing of any one page.
	Indexable uint8 `cbor:"3,keyasint,omitempty"`
	// IsWary is set once any pattern is in doubt. Until then, judging a URL costs nothing.
	IsWary  bool    `cbor:"4,keyasint,omitempty"`
	Figures Figures `cbor:"5,keyasint,omitzero"`
}

// Learn counts an answer. It returns the patterns and rewrites that had kept URLs back and are open again.
func (s *Site) Learn(a *Answer) (reopened []string) {
	if a.Visit.Purpose == journal.Sitemap && !a.IsSuspect { // it was announced, and says nothing of URLs like its own
		return nil
	}
	reopened = s.learnRewrite(a)
	isPlainContent := a.hasNews() && !a.Visit.Noindex
	if isPlainContent && s.Indexable < quietPages {
		s.Indexable++
		if s.Patterns == nil {
			return reopened
		}
	}
	patterns := s.patternsOf(a.Link)
	if isPlainContent {
		return append(reopened, s.credit(patterns, 0)...)
	}

	o := s.outcomeOf(a)
	l := s.leadsOf(a, patterns.Shape)
	figures := s.Figures.next(a.Visit.Trace.Figures, l.count > 0)
	isFaint := o == barren && a.differsFaintly(l, figures)
	switch {
	case a.hasNews() && (o != noindex || l.isChain()), isFaint:
		reopened = append(reopened, s.credit(patterns, 0)...)
	case l.isContent:
		reopened = append(reopened, s.credit(patterns, l.detours)...)
	case (o == barren || o == duplicate) && !a.IsSuspect: // its name is all that is new, which speaks only for pages very like it
		patterns.Wide = nil
		reopened = append(reopened, s.credit(patterns, byName)...)
	case o == redirect && l.isOpen: // its target's answer will tell
	default:
		s.doubt(patterns, o, a.doubtOf(o, l), l.count > 0)
	}
	return reopened
}

// patternsOf adds, to those of a link on a barren page, the depths above it that have been
// sampled in vain. Or else each sample of a tree without end would open a new level.
func (s *Site) patternsOf(link Link) Patterns {
	p := Of(link.URL)
	if !link.IsOnBarren || link.URL.Query() != "" {
		return p
	}
	for above := "/*/"; len(above) < 2*strings.Count(p.Shape, "/")-1; above += "*/" {
		if e := s.Patterns[above]; e != nil && e.HasKept {
			p.Wide = append(p.Wide, above)
		}
	}
	return p
}

func (s *Site) outcomeOf(a *Answer) outcome {
	v := a.Visit
	counterpart, kind := a.counterpart()
	// Many sites name their home page as canonical everywhere, and many lists their first page.
	isCanonicalTrue := v.IsBarren && v.Trace.Likeness != journal.OtherNumbers && counterpart.Target() != "/"
	switch {
	case kind == redirect:
		return redirect
	case v.Status/100 != 2:
		return dead
	case v.Noindex && s.Indexable > 0:
		return noindex
	case kind == canonical && isCanonicalTrue:
		return canonical
	case v.Original != nil, v.Trace.Likeness == journal.Same:
		return duplicate
	}
	return barren
}

// leadsOf takes a new link for content if it is no suspect, or if its pattern has been paying.
func (s *Site) leadsOf(a *Answer, shape string) leads {
	l := leads{detours: maxDetours}
	_, isRedirect := a.Visit.Redirect()
	for link := range a.NewLinks {
		l.count++
		if !link.IsSuspect && !isRedirect {
			return leads{count: l.count, isContent: true}
		}
		patterns := s.patternsOf(link)
		_, standing := s.worst(patterns, link)
		l.isOpen = l.isOpen || standing != Closed
		e := s.Patterns[patterns.Shape]
		if patterns.Shape == shape {
			l.isOnward = true
		} else if e != nil && e.isPaying() && e.Detours < l.detours && standing == Open {
			l.isContent = true
			l.detours = e.Detours
		}
	}
	l.detours++
	return l
}

func (s *Site) credit(p Patterns, detours uint8) (reopened []string) {
	for _, pattern := range p.All() {
		isEnding := strings.HasPrefix(pattern, "**") // of which a site without file names has one a page
		if isEnding && s.Patterns[pattern] == nil {
			continue
		}
		if s.evidence(pattern).credit(detours) {
			reopened = append(reopened, pattern)
		}
	}
	s.forget(p)
	return reopened
}

// doubt counts an answer against its patterns. A shape adds little to the wide ones, which so
// close only if several shapes agree.
func (s *Site) doubt(p Patterns, o outcome, doubt uint32, grows bool) {
	wideShare := min(doubt, widestShare-min(s.evidence(p.Shape).Doubt, widestShare))
	for i, pattern := range p.All() {
		e, share := s.evidence(pattern), doubt
		if i > len(p.Keywords) {
			share = wideShare
		}
		e.doubt(o, share)
		e.Grows = e.Grows || grows
		s.IsWary = s.IsWary || e.Doubt >= patience/2
	}
	s.forget(p)
}

func (s *Site) evidence(pattern string) *Evidence {
	e := s.Patterns[pattern]
	if e == nil {
		if s.Patterns == nil {
			s.Patterns = map[string]*Evidence{}
		}
		e = new(Evidence)
		s.Patterns[strings.Clone(pattern)] = e
	}
	return e
}

// forget halves a full table, by dropping the patterns with the least evidence. That errs towards
// crawling. Those of the present page stay, and so do those with URLs to give back.
func (s *Site) forget(present Patterns) {
	if len(s.Patterns) <= maxPatterns {
		return
	}
	weight := func(e *Evidence) uint32 { return viewDoubt*min(e.Content, patience) + e.Doubt }
	var weights []uint32
	for _, e := range s.Patterns {
		weights = append(weights, weight(e))
	}
	slices.Sort(weights)
	median, kept := weights[len(weights)/2], present.All()
	maps.DeleteFunc(s.Patterns, func(pattern string, e *Evidence) bool {
		return weight(e) <= median && !e.HasKept && !slices.Contains(kept, pattern)
	})
}

// learnRewrite counts an answer that points to a respelling of its own URL. One that has
// something new, though its respelling was fetched, shows that the two can differ.
func (s *Site) learnRewrite(a *Answer) (reopened []string) {
	counterpart, o := a.counterpart()
	var found Rewrite
	if counterpart != "" {
		found = RewriteBetween(a.URL, counterpart)
	}
	if found != "" {
		if s.Rewrites == nil {
			s.Rewrites = map[Rewrite]*Evidence{}
		}
		if s.Rewrites[found] == nil {
			s.Rewrites[found] = new(Evidence)
		}
		s.Rewrites[found].doubt(o, viewDoubt)
		return nil
	}
	if len(s.Rewrites) == 0 || !a.hasNews() {
		return nil
	}
	for _, rewrite := range slices.Sorted(maps.Keys(s.Rewrites)) {
		other, applies := rewrite.Apply(a.URL)
		if applies && a.IsFetched(other) && s.Rewrites[rewrite].credit(0) {
			reopened = append(reopened, string(rewrite))
		}
	}
	return reopened
}
