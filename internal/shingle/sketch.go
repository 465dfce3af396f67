package shingle

import (
	"encoding/binary"
	"math"
)

// A sketch is two views and the hash of the whole text but for its numbers. A view is a
// MinHash by one permutation, with a byte for each bin and zero for an empty one; then
// three of its phrases, chosen by hash, under which it is indexed.
const (
	bins        = 96
	keysPerView = 3
	viewSize    = bins + 8*keysPerView
	sketchSize  = 2*viewSize + 8
	keys        = 2*keysPerView + 1
)

const (
	leastText = 20 // words
	leastKey  = 4  // words; a shorter phrase is on too many pages to find one by
	leastOwn  = 4  // bins
	// Near-duplicates share this much of all their shingles, and the one with fewer of its
	// own has this much of those in the other. The first alone would join short pages in a
	// heavy template. The second is not a plain ratio, because what counts as template grows
	// as a site is crawled and differs between sites.
	leastShared    = 0.66
	leastContained = 0.75
)

// Sketch stands for a page's text: for its shingles outside the template, and for all of
// them. It is nil for a page of only a few words.
type Sketch []byte

type view struct {
	bins [bins]uint64
	keys [keysPerView]uint64
}

func (t *Text) sketch() Sketch {
	if len(t.words) < leastText {
		return nil
	}
	// Greatest hashes are kept, not least, so that zero can mean none.
	var own, rest view
	var whole uint64
	start := 0
	for _, p := range t.phrases {
		v := &own
		if p.isTemplate {
			v = &rest
		}
		var before, last uint64 // shingles keep within a phrase, so that each is of one view
		for _, word := range t.words[start:p.end] {
			hash := mix(before*3 + last*5 + word*7)
			bin := uint64(uint32(hash)) * bins >> 32
			v.bins[bin], before, last = max(v.bins[bin], hash), last, word
		}
		if hash := mix(p.hash); p.end-start >= leastKey {
			v.keys[hash%keysPerView] = max(v.keys[hash%keysPerView], hash)
		}
		whole, start = (whole+p.hash)*prime, p.end
	}
	s := own.appendWith(make(Sketch, 0, sketchSize), &own)
	return binary.LittleEndian.AppendUint64(own.appendWith(s, &rest), whole)
}

// appendWith appends the view of the union of two sets.
func (v *view) appendWith(s Sketch, other *view) Sketch {
	for i := range bins {
		var b byte
		if hash := max(v.bins[i], other.bins[i]); hash != 0 {
			b = 1 + byte(hash%255)
		}
		s = append(s, b)
	}
	for i := range keysPerView {
		s = binary.LittleEndian.AppendUint64(s, max(v.keys[i], other.keys[i]))
	}
	return s
}

// key returns the i-th hash that a sketch is indexed under, or zero.
func (s Sketch) key(i int) uint64 {
	if i == keys-1 {
		return mix(binary.LittleEndian.Uint64(s[2*viewSize:]))
	}
	return mix(binary.LittleEndian.Uint64(s[i/keysPerView*viewSize+bins+i%keysPerView*8:]))
}

// nearness is above zero for near-duplicates, and greater the nearer they are.
func (s Sketch) nearness(other Sketch) float64 {
	if s.key(keys-1) == other.key(keys-1) {
		return 3
	}
	ownShared, fewer, more := compare(s[:bins], other[:bins])
	shared, _, _ := compare(s[viewSize:][:bins], other[viewSize:][:bins])
	if fewer < leastOwn || shared < leastShared {
		return 0
	}
	// Where nearly all bins are full, sizes cannot be told from them, and the plain ratio stands.
	size := func(filled int) float64 { return -bins * math.Log(1-float64(min(filled, bins-4))/bins) }
	contained := ownShared * (size(fewer) + size(more)) / (1 + ownShared) / size(fewer)
	if contained < leastContained && (shared < 0.85 || ownShared < 0.3 || more < bins/2) {
		return 0
	}
	return shared + ownShared
}

// compare estimates the Jaccard similarity of two views, and counts the bins that each fills.
func compare(a, b []byte) (shared float64, fewer, more int) {
	var both, either int
	for i := range a {
		fewer, more = fewer+int(min(a[i], 1)), more+int(min(b[i], 1))
		if a[i]|b[i] != 0 {
			if either++; a[i] == b[i] {
				both++
			}
		}
	}
	return float64(both) / float64(max(either, 1)), min(fewer, more), max(fewer, more)
}
