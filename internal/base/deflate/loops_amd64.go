//go:build !purego

package deflate

import "golang.org/x/sys/cpu"

func fastestLoops() loops {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		return loops{vectorMatch, bmiWritePairs}
	}
	return portableLoops()
}

// vectorMatch is [portableMatch] for processors with AVX2 and BMI.
//
//go:noescape
func vectorMatch(m *matcher, from, to int) int

// bmiWritePairs is [portableWritePairs] for processors with BMI2, whose shifts take one step.
//
//go:noescape
func bmiWritePairs(b *block, tokens []token)
