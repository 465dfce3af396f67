//go:build !purego

package sha1pair

import (
	"crypto/sha1"
	"encoding"
	"encoding/binary"

	"github.com/klauspost/cpuid/v2"
)

// state has the words of RFC 3174 §6.1 in the order of the processor's two vectors.
type state struct {
	d, c, b, a uint32
	_          [3]uint32
	e          uint32
}

// Sum returns the digests of a and b.
func Sum(a, b []byte) (_, _ Digest) {
	paired := min(len(a), len(b)) &^ (sha1.BlockSize - 1)
	if paired == 0 || !cpuid.CPU.Has(cpuid.SHA) || !cpuid.CPU.Has(cpuid.AVX) {
		return portableSum(a, b)
	}
	first := state{a: 0x67452301, b: 0xefcdab89, c: 0x98badcfe, d: 0x10325476, e: 0xc3d2e1f0}
	second := first
	blocks(&first, &second, &a[0], &b[0], paired)
	return first.finish(a, paired), second.finish(b, paired)
}

// blocks adds size bytes of each text to its state. size is a positive number of whole blocks.
//
//go:noescape
func blocks(first, second *state, a, b *byte, size int)

// finish hands the rest of a text to the standard library, whose saved states keep their format.
func (s *state) finish(text []byte, done int) (digest Digest) {
	saved := append(make([]byte, 0, 96), "sha\x01"...)
	for _, word := range [...]uint32{s.a, s.b, s.c, s.d, s.e} {
		saved = binary.BigEndian.AppendUint32(saved, word)
	}
	saved = binary.BigEndian.AppendUint64(saved[:len(saved)+sha1.BlockSize], uint64(done))
	h := sha1.New()
	if err := h.(encoding.BinaryUnmarshaler).UnmarshalBinary(saved); err != nil {
		panic(err)
	}
	h.Write(text[done:])
	h.Sum(digest[:0])
	return digest
}
