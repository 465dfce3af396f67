package pattern

import (
	"fmt"
	"math"
	"strings"
)

// Doubt is counted in these units. Four views close a pattern; so do sixteen pages with
// nothing new, or 48 if they are of a kind that real sites have in runs.
const (
	patience   = 48
	viewDoubt  = patience / 4
	crowdDoubt = patience / 8
	plainDoubt = patience / 16
	faintDoubt = 1
	// widestShare is the most that one shape adds to a wide pattern, which so takes three to close.
	widestShare = patience/2 - 1
	// contentWorth is the further doubt that a pattern bears for each page of content.
	contentWorth = patience / 8

	// A closed pattern lets one URL through after gapGrowth others, and each later gap is so many times longer.
	gapGrowth = 3
	// maxDetours is how many patterns of empty pages may stand between a page and the content that it is credited with.
	maxDetours = 3
	// byName stands for the detours of a page that is content only because a link names it.
	byName = maxDetours + 1
)

// Evidence is what the pages of one pattern have answered.
type Evidence struct {
	Content uint32 `cbor:"1,keyasint,omitempty"` // pages, ever
	Detours uint8  `cbor:"2,keyasint,omitempty"` // between the last of those and a page with something new
	Misses  uint32 `cbor:"3,keyasint,omitempty"` // other pages, ever

	// Since the last content:
	Answers [outcomes]uint16 `cbor:"4,keyasint,omitzero"`
	Doubt   uint32           `cbor:"5,keyasint,omitempty"`
	Grows   bool             `cbor:"6,keyasint,omitempty"` // a page with nothing new has linked to new URLs
	Samples uint8            `cbor:"7,keyasint,omitempty"`
	Gap     uint32           `cbor:"8,keyasint,omitempty"` // URLs kept back since the last sample
	HasKept bool             `cbor:"9,keyasint,omitempty"`
}

// limit is the doubt that closes the pattern. Past content raises it. For what empty pages
// add to each other that takes a clear majority, since a trap's first pages always have something new.
func (e *Evidence) limit(isOnBarren bool) uint32 {
	if isOnBarren && e.Grows && e.Content < 2*e.Misses {
		return patience
	}
	return patience + contentWorth*min(e.Content, math.MaxUint16)
}

// isPaying reports whether a link of this pattern is likely to lead to content. One page is no proof:
// a site with sessions has one of every shape.
func (e *Evidence) isPaying() bool { return (e.Content > 1 || e.Detours > 0) && e.Doubt < viewDoubt }

func (e *Evidence) isSampleDue() bool {
	return float64(e.Gap) >= math.Pow(gapGrowth, float64(e.Samples)+1)
}

// credit counts a page of content, and reports whether the pattern had kept URLs back.
func (e *Evidence) credit(detours uint8) (hadKept bool) {
	hadKept = e.HasKept
	*e = Evidence{Content: e.Content, Detours: detours, Misses: e.Misses}
	if detours == 0 || detours == byName {
		e.Content++
	}
	return hadKept
}

func (e *Evidence) doubt(o outcome, doubt uint32) {
	e.Answers[o] = min(e.Answers[o], math.MaxUint16-1) + 1
	e.Doubt += doubt
	e.Misses++
	if e.isSampleDue() {
		e.Samples++
		e.Gap = 0
	}
}

// IsOfViews reports whether the doubt rests more on what the site says than on pages with nothing new.
func (e *Evidence) IsOfViews() bool {
	views := int(e.Answers[noindex]) + int(e.Answers[canonical]) + int(e.Answers[redirect]) + int(e.Answers[duplicate])
	return views > int(e.Answers[dead])+int(e.Answers[barren])
}

// String gives the evidence in words: "4 noindex and 1 duplicate, and no page of content".
func (e *Evidence) String() string {
	words := [outcomes]string{"noindex", "canonical elsewhere", "redirected", "duplicate", "dead", "with nothing new"}
	var parts []string
	for o, count := range e.Answers {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words[o]))
		}
	}
	if e.Content == 0 {
		return strings.Join(parts, ", ") + ", and none with content"
	}
	return fmt.Sprintf("%s, since the last of %d with content", strings.Join(parts, ", "), e.Content)
}
