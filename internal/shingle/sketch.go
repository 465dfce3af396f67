package shingle

import (
	"encoding/binary"
	"math"
)

const (
	bins = 128
	keys = 4
	// SketchSize is the length of every sketch.
	SketchSize = bins + 8*keys + 8

	// leastShingles is the fewest from which similarity can be told.
	leastShingles = 12
	// nearEnough is the least share of shingles that near-duplicates have in common.
	nearEnough = 0.72
)

// Sketch stands for a page's text: a MinHash of its shingles outside the template, by
// one permutation with a byte for each bin; the least hash of each quarter of the bins,
// under which it is indexed; and a hash of the whole text but for its numbers. It is
// nil for a page of only a few words.
type Sketch []byte

func (t *Text) sketch() Sketch {
	if len(t.words) < 2*leastShingles {
		return nil
	}
	var least [bins]uint64
	for i := range least {
		least[i] = math.MaxUint64
	}
	var whole, before, last uint64
	start, shingles := 0, 0
	for _, p := range t.phrases {
		if whole = (whole + p.hash) * prime; !p.isTemplate {
			for _, word := range t.words[start:p.end] {
				hash := mix(before*3 + last*5 + word*7)
				least[hash%bins], before, last = min(least[hash%bins], hash), last, word
			}
			shingles += p.end - start
		}
		start = p.end
	}

	s := make(Sketch, bins, SketchSize)
	quarters := [keys]uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	for i, hash := range least {
		if hash != math.MaxUint64 && shingles >= leastShingles {
			s[i], quarters[i%keys] = 1+byte(hash/bins%255), min(quarters[i%keys], hash)
		}
	}
	for _, hash := range quarters {
		s = binary.LittleEndian.AppendUint64(s, hash+1) // zero for none
	}
	return binary.LittleEndian.AppendUint64(s, whole)
}

// key returns the i-th of the keys+1 hashes that a sketch is indexed under, or zero.
func (s Sketch) key(i int) uint64 { return mix(binary.LittleEndian.Uint64(s[bins+8*i:])) }

// similarity estimates the share of shingles that two texts have in common.
func (s Sketch) similarity(other Sketch) float64 {
	if s.key(keys) == other.key(keys) {
		return 1
	}
	var both, either int
	for i, b := range s[:bins] {
		if b != 0 || other[i] != 0 {
			if either++; b == other[i] {
				both++
			}
		}
	}
	return float64(both) / float64(max(either, 1))
}
