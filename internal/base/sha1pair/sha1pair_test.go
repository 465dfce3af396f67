package sha1pair

import (
	"crypto/sha1"
	"math/rand/v2"
	"testing"
)

func check(t *testing.T, a, b []byte) {
	t.Helper()
	first, second := Sum(a, b)
	if first != sha1.Sum(a) || second != sha1.Sum(b) {
		t.Fatalf("texts of %d and %d bytes give %x and %x", len(a), len(b), first, second)
	}
}

func TestDigestsAreThoseOfTheStandardLibrary(t *testing.T) {
	text := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text) // it never fails
	for size := range 4 * sha1.BlockSize {
		for skipped := range size + 1 {
			check(t, text[:size], text[skipped:size])
		}
		check(t, text[size:], text)
	}
}

func FuzzSum(f *testing.F) {
	f.Add(make([]byte, 200), []byte("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopqopqrpqrsqrstrstu"))
	f.Fuzz(check)
}
