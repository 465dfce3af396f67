package shingle

import (
	"encoding/binary"
	"math"
	"sort"
)

// The first release's sketch begins with two samples, and ends in keys to a table that is no longer read.
const (
	firstSize   = 296
	samplesSize = 256
)

// What those samples must show.
const (
	leastSampled   = 32  // shingles, counted in both samples
	leastOwnSize   = 100 // so that the own text is not one sentence that two pages share
	leastOwnShared = 0.9 // Jaccard similarities
	leastAllShared = 0.5
)

// Refutes reports whether a page that the first release marked as a near-duplicate of
// another is none, by a stricter look at their sketches. Its marks are often wrong on short pages.
func (s Sketch) Refutes(original Sketch) bool {
	isOldMark := len(s) == firstSize && len(original) == firstSize
	return isOldMark && !s.samples().repeat(original.samples())
}

// samples are what a sketch of the first layout has of a page's own shingles, and of its template's.
type samples struct{ own, template sample }

func (s Sketch) samples() samples {
	return samples{own: sample(s[:samplesSize/2]), template: sample(s[samplesSize/2 : samplesSize])}
}

func (a samples) repeat(b samples) bool {
	// One page's own shingles may be the other's template, so they are sought in both its samples.
	limit := min(a.own.limit(), b.own.limit())
	own := a.own.within(b, limit).plus(b.own.within(a, limit))
	limit = min(limit, a.template.limit(), b.template.limit())
	whole := a.own.within(b, limit).plus(a.template.within(b, limit)).plus(b.own.within(a, limit)).plus(b.template.within(a, limit))
	return min(a.own.size(), b.own.size()) >= leastOwnSize && own.kept >= leastSampled &&
		own.jaccard() >= leastOwnShared && whole.jaccard() >= leastAllShared
}

// A level is a shingle's hash as a small floating-point number.
type level uint16

// below returns the share of all hashes whose level is under l.
func (l level) below() float64 {
	const mantissa = 11 // bits
	return min(math.Ldexp(1+float64(l%(1<<mantissa))/(1<<mantissa), int(l>>mantissa))-1, 1<<16) / (1 << 16)
}

// A sample is the least levels of a set, in order and in two bytes each, filled up with the value
// 1<<15. So it holds all of the set that lies under its last value, and all of a small set.
type sample []byte

func (s sample) len() int { return len(s) / 2 }

func (s sample) at(i int) level { return level(binary.LittleEndian.Uint16(s[2*i:])) }

func (s sample) limit() level { return s.at(s.len() - 1) }

// rank counts the levels under l.
func (s sample) rank(l level) int {
	return sort.Search(s.len(), func(i int) bool { return s.at(i) >= l })
}

// size estimates how many shingles the set has.
func (s sample) size() float64 { return float64(s.rank(s.limit())) / s.limit().below() }

func (s sample) has(l level) bool { return l <= s.limit() && s.at(s.rank(l)) == l }

// retention counts the sampled shingles that another text has and lacks.
type retention struct{ kept, lost float64 }

func (o retention) plus(other retention) retention {
	return retention{kept: o.kept + other.kept, lost: o.lost + other.lost}
}

// jaccard is the similarity of two sets, from the retention of each with the other.
func (o retention) jaccard() float64 { return o.kept / max(o.kept+2*o.lost, 1) }

// within looks for the levels under limit in the two samples of another text.
func (s sample) within(other samples, limit level) (o retention) {
	for i := range s.rank(min(limit, s.limit())) {
		if other.own.has(s.at(i)) || other.template.has(s.at(i)) {
			o.kept++
		} else {
			o.lost++
		}
	}
	return o
}
