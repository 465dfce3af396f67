//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

func fastestSymbols() func(*stream) bool {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		return vectorSymbols
	}
	return portableSymbols
}

// vectorSymbols is [portableSymbols] for processors with AVX2 and BMI2.
func vectorSymbols(s *stream) bool {
	// A follower's value is a second literal, if its code fits the index, above the number of literals.
	for index, e := range s.literals[:len(s.followers)] {
		s.followers[index] = newEntry(1, 0)
		if e&isLiteral != 0 && e.width() <= distanceBits {
			s.followers[index] = newEntry(e.value()<<8|2, 0).coded(int(e.width()))
		}
	}
	return vectorSteps(s)
}

//go:noescape
func vectorSteps(s *stream) bool
