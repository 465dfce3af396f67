package focus

import (
	"math"
	"strings"
)

// A Profile says how much some pages have of each keyword. A page counts up to 1,
// under each keyword and under pagesKey.
//
// A page seldom has every keyword, and many on other subjects have one or two. But some
// pages on the topic have them all between them, and a neighbouring subject never has the rest.
type Profile map[string]float32

const (
	// A page counts fully from so many bytes outside its links, and at least by leastWeight.
	fullPage, leastWeight = 2000, 0.05
	// profileMemory is about how many pages a profile goes by, so that it follows a trail onto new ground.
	profileMemory = 30
	// hostPages is how many pages a host's profile is worth at most, beside a trail's.
	hostPages = 3
)

// newProfile returns that of a page with so many bytes outside its links, and no keyword yet.
func newProfile(prose int) Profile {
	return Profile{pagesKey: min(float32(max(prose, 0))/fullPage+leastWeight, 1)}
}

// note gives a page a keyword, to a degree from 0 to 1.
func (p Profile) note(word string, degree float64) {
	if degree > 0 {
		p[strings.Clone(word)] = p[pagesKey] * float32(degree)
	}
}

// add returns p with a page added.
func (p Profile) add(page Profile) Profile {
	if p == nil {
		p = Profile{}
	}
	kept := 1 - page[pagesKey]/profileMemory
	for word := range p {
		p[word] *= kept
	}
	for word, weight := range page {
		p[word] += weight
	}
	return p
}

// evidence is the log-odds that a trail is on the topic: positive for keywords that it has more
// than other subjects do, and negative for those that it lacks. Its host stands in where it has few pages.
type evidence struct{ present, lacking float64 }

func evidenceOf(keywords []string, trail, host Profile) (e evidence) {
	const (
		usualShare = 0.08 // of pages on other subjects that have a keyword
		smoothing  = 0.05
		worth      = 4 // of all the keywords together
	)
	if len(keywords) == 0 {
		return evidence{present: math.Inf(1)}
	}
	borrowed := hostPages / max(host[pagesKey], hostPages)
	count := func(word string) float64 { return float64(trail[word] + borrowed*host[word]) }
	usual := usualShare*count(pagesKey) + smoothing
	for _, word := range keywords {
		odds := math.Log((count(word)+smoothing)/usual) * worth / float64(len(keywords))
		e.present += max(odds, 0)
		e.lacking += min(odds, 0)
	}
	return e
}

// fit is how well a trail fits the keywords, from 0 to 1. strictness, also from 0 to 1, is how much what it lacks counts.
func (e evidence) fit(strictness float64) float64 {
	const halfFit = 2
	return chanceOf(e.present + strictness*e.lacking - halfFit)
}
