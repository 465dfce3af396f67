package shingle_test

import (
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/filter/shingle"
)

// FuzzText checks that a page's fingerprint does not depend on the page read before it.
func FuzzText(f *testing.F) {
	f.Add([]byte("Monday, 3 March 2031"), []byte("Névé and firn.\n氷河の上 \xe9\xff 12:30"))
	f.Fuzz(func(t *testing.T, before, page []byte) {
		fresh, used := shingle.NewText(), shingle.NewText()
		used.Read(before)
		used.Read(page)
		fresh.Read(page)
		if fresh.Hash != used.Hash {
			t.Errorf("%x alone, and %x after %q", fresh.Hash, used.Hash, before)
		}
	})
}
