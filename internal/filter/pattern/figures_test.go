package pattern

import "testing"

func TestFiguresThatAlternateAreNoNews(t *testing.T) {
	var f Figures
	for i, figures := range []uint32{700, 90_000, 700, 90_000, 5_000} {
		if got, want := f.next(figures, true) == unchanged, i == 2 || i == 3; got != want {
			t.Errorf("page %d: unchanged is %t", i, got)
		}
	}
}
