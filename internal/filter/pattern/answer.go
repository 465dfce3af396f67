package pattern

import (
	"iter"

	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/parser"
)

// outcome is why an answer is not content. The values index what is stored.
type outcome uint8

const (
	noindex outcome = iota
	canonical
	redirect // to a known URL
	duplicate
	dead
	barren
	outcomes
)

const (
	// chainLinks is the most new links that a page of a chain has: the one before and the one after.
	chainLinks = 2
	// A page with nothing new, and more new links than this, is likely a grid of dates or filters.
	crowdLinks = 8
)

// Link is a URL, with how it was found.
type Link struct {
	URL        parser.URL
	IsSuspect  bool // no page with something new links to it in words of its own
	IsOnBarren bool // it is a suspect that was first found on a page with nothing new
}

// Answer is the first answer to a link.
type Answer struct {
	Link
	Visit *journal.Visit
	// NewLinks yields the links that it adds to the crawl.
	NewLinks iter.Seq[Link]
	// IsFetched reports whether another URL has had its answer.
	IsFetched func(parser.URL) bool
}

// counterpart returns the URL that the answer points to as the real page, if there is one.
func (a *Answer) counterpart() (parser.URL, outcome) {
	target, isRedirect := a.Visit.Redirect()
	switch {
	case isRedirect:
		return target, redirect
	case a.Visit.Canonical != "":
		return a.Visit.Canonical, canonical
	case a.Visit.Original != nil:
		return a.Visit.Original.URL, duplicate
	}
	return "", barren
}

// hasNews reports whether the answer itself is new to the site. What a list has is in its links.
func (a *Answer) hasNews() bool {
	v := a.Visit
	return v.Status/100 == 2 && v.Purpose == journal.Page && !v.IsBarren && v.Original == nil
}

// leads is what an answer's new links promise.
type leads struct {
	count     int
	isOnward  bool // one has the page's own shape
	isOpen    bool // one has no closed pattern
	isContent bool
	detours   uint8
}

func (l leads) isChain() bool { return l.isOnward && l.count <= chainLinks }

// differsFaintly reports whether a page that is too like others to be news may be content all the
// same. Traps have such differences too, in their counters and in what they echo of the URL, so
// those count only where the page cannot be one of a tree without end.
func (a *Answer) differsFaintly(l leads, figures change) bool {
	trace := a.Visit.Trace
	hasOtherFigures := figures == changed
	switch {
	case figures == counted:
		return false
	case trace.Likeness == journal.OtherNumbers && (!a.IsOnBarren || l.count == 0 && hasOtherFigures):
		return true
	case trace.HasOtherName && a.URL.Query() == "" && l.count <= 1:
		return true
	}
	isOneOfSeries := trace.Likeness == journal.OtherNumbers || trace.Likeness == journal.OtherDates
	return isOneOfSeries && l.isChain() && hasOtherFigures
}

// doubtOf weighs an answer that is not content.
func (a *Answer) doubtOf(o outcome, l leads) uint32 {
	hasQuery := a.URL.Query() != ""
	// Versions and translations of a manual repeat each other's pages, under paths and not queries.
	isView := o == noindex || o == canonical || o == redirect || o == duplicate && hasQuery
	switch {
	case l.isChain() && a.IsOnBarren: // which has no other URLs to sample
		return faintDoubt
	case isView && !l.isOnward:
		return viewDoubt
	case l.count > crowdLinks:
		return crowdDoubt
	case isView, hasQuery, l.count > 0:
		return plainDoubt
	}
	return faintDoubt
}
