package journal

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
)

func TestDamageCostsOnlyTheEntryThatItTouches(t *testing.T) {
	content, ends := sample(t)
	path := filepath.Join(t.TempDir(), "journal")
	for at := range content {
		content[at] ^= 0x41
		f := create(t, path, content)
		content[at] ^= 0x41
		var got []int
		lost := -1
		for e, err := range f.Survivors() {
			if errors.Is(err, ErrTorn) && lost < 0 {
				lost = len(got)
			} else if err != nil {
				t.Fatal(err)
			}
			got = append(got, int(e.End))
		}
		if want, _ := slices.BinarySearch(ends, at+1); lost != want || !slices.Equal(got, ends) || f.Close() != nil {
			t.Errorf("with byte %d changed, entry %d is lost, and the stretches end at %v", at, lost, got)
		}
	}
}
