package shingle

import (
	"encoding/binary"
	"math/bits"
)

const (
	bins      = 304
	binValues = 15 // besides zero, which is an empty bin
)

// A signature measures the Jaccard similarity of two sets of three-word shingles, to within
// about 0.02. It is a one-permutation minhash (Li, Owen and Zhang, 2012) that keeps four bits of each bin.
type signature [bins / 2]byte

// set signs some words. numbers are what those that are numbers stand for, in order.
func (s *signature) set(words, numbers []uint64) {
	var (
		greatest [bins]uint32
		shingle  uint64
	)
	for i, word := range words {
		if word&^flag == number {
			word, numbers = numbers[0], numbers[1:]
		}
		shingle = shingle<<22 + word>>1 // which shifts the fourth word out
		if i >= 2 {
			hash := mix(shingle)
			bin := hash >> 32 * bins >> 32
			greatest[bin] = max(greatest[bin], uint32(hash))
		}
	}
	for i, hash := range greatest {
		s[i/2] |= byte(bit(hash != 0)) * byte(1+hash%binValues) << (i % 2 * 4)
	}
}

func (s *signature) similarity(other *signature) float64 {
	var ours, theirs, either, unequal int // bins
	for i := 0; i < len(s); i += 8 {
		a, b := binary.LittleEndian.Uint64(s[i:]), binary.LittleEndian.Uint64(other[i:])
		ours += filledBins(a)
		theirs += filledBins(b)
		either += filledBins(a | b)
		unequal += filledBins(a ^ b)
	}
	equal, both := float64(either-unequal), float64(ours+theirs-either)
	byChance := (both - equal) / (binValues - 1)
	return (equal - byChance) / float64(max(either, 1))
}

// filledBins counts those of sixteen bins that are not zero.
func filledBins(sixteen uint64) int {
	sixteen |= sixteen >> 2
	return bits.OnesCount64((sixteen | sixteen>>1) & (eachByte * 0x11))
}
