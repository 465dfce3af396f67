package shingle

import "math"

const (
	counters = 82
	// perWord scales a tally, so that the roots of small counts keep some precision as integers.
	perWord = 4
)

// A tally measures how much two texts differ, whatever they share (Alon, Matias and Szegedy,
// 1996). Each phrase adds the root of its length to one counter, with a sign. What both texts
// hold then cancels, template and all, and the squares of what is left add up to its length,
// give or take a sixth. Counters wrap, which their differences do not show.
type tally [counters]byte

// add counts a phrase or a number by its hash.
func (t *tally) add(hash uint32, weight byte) {
	sign := -byte(hash >> 8 & 1)
	t[hash>>16*counters>>16] += (weight ^ sign) - sign
}

// addNumbers counts each number as one word, together with the one before it, so that their order
// matters. The repeats that it notices are told apart, or they would count as their square.
func (t *tally) addNumbers(numbers []uint64, w *weights) {
	var recent [128]struct{ hash, repeats uint32 }
	var previous uint64
	for _, n := range numbers {
		hash := uint32((n + previous*otherPrime) * prime >> 32)
		slot := &recent[hash%uint32(len(recent))]
		slot.repeats = (slot.repeats + 1) * uint32(bit(slot.hash == hash))
		slot.hash = hash
		t.add(uint32(mix(uint64(slot.repeats)<<32|uint64(hash))), w.of(1))
		previous = n
	}
}

// weights are what a phrase adds to a tally, by its length in words.
type weights [64]byte

func newWeights() (w weights) {
	for words := range w {
		w[words] = byte(math.Round(math.Sqrt(perWord * float64(words))))
	}
	return w
}

func (w *weights) of(words int32) byte { return w[min(uint32(words), uint32(len(w)-1))] }

// distance estimates how many words are in phrases that only one of two texts has.
func (t *tally) distance(other *tally) float64 {
	var sum int
	for i := range t {
		difference := int(int8(t[i] - other[i]))
		sum += difference * difference
	}
	return float64(sum) / perWord
}
