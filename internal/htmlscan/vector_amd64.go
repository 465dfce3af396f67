//go:build !purego

package htmlscan

import "golang.org/x/sys/cpu"

func hasVectors() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

func (s *Set) search(text string, wantsMember bool) int {
	if hasVectors() {
		return vectorSearch(s, text, wantsMember)
	}
	return portableSearch(s, text, wantsMember)
}

func (k *Skimmer) skim(in []byte, from, to int, out []byte, marks []mark) (stop, written, marked int) {
	if hasVectors() {
		return vectorSkim(k, in, from, to, out, marks)
	}
	return portableSkim(k, in, from, to, out, marks)
}

//go:noescape
func vectorSearch(s *Set, text string, wantsMember bool) int

//go:noescape
func vectorSkim(k *Skimmer, in []byte, from, to int, out []byte, marks []mark) (stop, written, marked int)
