package shingle

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	sampled    = 64
	sampleSize = 2 * sampled
	levels     = 1 << 15
	mantissa   = 11 // bits of a level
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

// addShingles adds each word together with the two before it. Shingles keep within
// a phrase, so that each is of one set.
func (s *levelSet) addShingles(words []uint64) {
	var shingle uint64
	for _, word := range words {
		shingle = shingle<<22 + word>>1 // which shifts the fourth word out
		s.add(levelOf(shingle * prime))
		shingle &= word&flag - 1
	}
}

// appendSample appends the set's sample.
func (s *levelSet) appendSample(out []byte) []byte {
	end := len(out) + sampleSize
	for i := 0; i < len(s) && len(out) < end; i++ {
		for word := s[i]; word != 0 && len(out) < end; word &= word - 1 {
			out = binary.LittleEndian.AppendUint16(out, uint16(64*i+bits.TrailingZeros64(word)))
		}
	}
	for len(out) < end {
		out = binary.LittleEndian.AppendUint16(out, levels)
	}
	return out
}

// A sample is the least levels of a set, in order, filled up with the value levels. So it
// holds all of the set that lies under its last value, and all of a small set.
type sample [sampled]level

func readSample(b []byte) (s sample) {
	for i := range s {
		s[i] = level(binary.LittleEndian.Uint16(b[2*i:]))
	}
	return s
}

func (s *sample) limit() level { return s[sampled-1] }

// size estimates how many shingles the set has.
func (s *sample) size() float64 {
	count, _ := slices.BinarySearch(s[:], s.limit())
	return float64(count) / s.limit().below()
}

// overlap counts the sampled shingles that another text has and lacks.
type overlap struct {
	kept, lost float64
	each       float64 // how many shingles one of those stands for
}

// within looks for the levels under limit in the two samples of another text.
func (s *sample) within(other *samples, limit level) overlap {
	limit = min(limit, s.limit())
	o := overlap{each: 1 / limit.below()}
	for i, inOwn, inTemplate := 0, 0, 0; s[i] < limit; i++ {
		if other.own.seek(&inOwn, s[i]) || other.template.seek(&inTemplate, s[i]) {
			o.kept++
		} else {
			o.lost++
		}
	}
	return o
}

// seek moves a cursor on to l, and reports whether the sample has it.
func (s *sample) seek(cursor *int, l level) bool {
	for *cursor < sampled-1 && s[*cursor] < l {
		*cursor++
	}
	return s[*cursor] == l
}
