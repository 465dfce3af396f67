package shingle

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sort"
)

const (
	levels   = 1 << 15
	mantissa = 11 // bits of a level
)

// A level is a shingle's hash as a small floating-point number. The least few of a set
// then stay apart from each other, whether it has ten shingles or a million.
type level uint16

func levelOf(hash uint64) level {
	const least = 1 << mantissa
	return level((math.Float64bits(float64(int64(hash>>37)+least)) - math.Float64bits(least)) >> (52 - mantissa))
}

// below returns the share of all hashes whose level is under l.
func (l level) below() float64 {
	return min(math.Ldexp(1+float64(l%(1<<mantissa))/(1<<mantissa), int(l>>mantissa))-1, 1<<16) / (1 << 16)
}

// levelSet has a bit for each level, up to and including the value levels.
type levelSet [levels/64 + 1]uint64

func (s *levelSet) add(l level) { s[l/64] |= 1 << (l % 64) }

// addShingles adds each word, together with the two before it, to the first set or, in the
// template, to the second. Shingles keep within a phrase, so that each is of one set. Phrases
// are too short and too mixed for a processor to foresee, so there is no branch at their ends.
func addShingles(sets *[2]levelSet, words []uint64, phrases []phrase) {
	var shingle, phrase uint64
	for _, word := range words {
		shingle = shingle<<22 + word>>1 // which shifts the fourth word out
		sets[bit(phrases[phrase].isTemplate)].add(levelOf(shingle * prime))
		shingle &= word&flag - 1
		phrase += word & flag
	}
}

// putSample fills out with the set's sample.
func (s *levelSet) putSample(out sample) {
	for i := 0; i < len(s) && len(out) > 0; i++ {
		for word := s[i]; word != 0 && len(out) > 0; word &= word - 1 {
			binary.LittleEndian.PutUint16(out, uint16(64*i+bits.TrailingZeros64(word)))
			out = out[2:]
		}
	}
	for ; len(out) > 0; out = out[2:] {
		binary.LittleEndian.PutUint16(out, levels)
	}
}

// A sample is the least levels of a set, in order and in two bytes each, filled up with the value
// levels. So it holds all of the set that lies under its last value, and all of a small set.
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

// overlap counts the sampled shingles that another text has and lacks.
type overlap struct{ kept, lost float64 }

func (o overlap) plus(other overlap) overlap {
	return overlap{kept: o.kept + other.kept, lost: o.lost + other.lost}
}

// jaccard is the similarity of two sets, from the overlap of each with the other.
func (o overlap) jaccard() float64 { return o.kept / max(o.kept+2*o.lost, 1) }

// within looks for the levels under limit in the two samples of another text.
func (s sample) within(other samples, limit level) (o overlap) {
	for i := range s.rank(min(limit, s.limit())) {
		if other.own.has(s.at(i)) || other.template.has(s.at(i)) {
			o.kept++
		} else {
			o.lost++
		}
	}
	return o
}
