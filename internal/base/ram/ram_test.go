package ram

import (
	"runtime/debug"
	"testing"
)

func TestBudgetsShrinkOnlyBelowAGigabyte(t *testing.T) {
	if Available() < roomy {
		t.Fatalf("the tests need a gigabyte, and have %d bytes", Available())
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for limit, want := range map[int64]int64{roomy: 100, 4 * roomy: 100, roomy / 4: 25} {
		debug.SetMemoryLimit(limit)
		Respect()
		Respect()
		if got := Budget(100); got != want {
			t.Errorf("under a limit of %d, a budget of 100 became %d", limit, got)
		}
	}
}
