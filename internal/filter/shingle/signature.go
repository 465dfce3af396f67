package shingle

import "math"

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

func (s *signature) at(bin int) byte { return s[bin/2] >> (bin % 2 * 4) & binValues }

// compare estimates the similarity of two sets, and the size of the smaller, up to some two thousand.
func (s *signature) compare(other *signature) (jaccard, size float64) {
	var equal, onlyOurs, onlyTheirs, both float64
	for bin := range bins {
		switch ours, theirs := s.at(bin), other.at(bin); {
		case ours != 0 && theirs != 0:
			both++
			equal += float64(bit(ours == theirs))
		case ours != 0:
			onlyOurs++
		case theirs != 0:
			onlyTheirs++
		}
	}
	byChance := (both - equal) / (binValues - 1)
	filled := both + min(onlyOurs, onlyTheirs)
	return (equal - byChance) / max(both+onlyOurs+onlyTheirs, 1), -bins * math.Log(1-filled/(bins+1))
}
