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
//
//go:noescape
func vectorSymbols(s *stream) bool
