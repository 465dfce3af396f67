package ordered

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

var errTooLarge = errors.New("too large")

// doubler takes longer over some numbers than over those that follow.
type doubler struct{}

func (doubler) Do(n int) (int, error) {
	time.Sleep(time.Duration(n%7) * time.Second)
	if n >= 100 {
		return 0, errTooLarge
	}
	return 2 * n, nil
}

// The virtual clock's test also fails if a goroutine is left behind.
func TestResultsKeepTheirOrderUpToAnErrorOrABreak(t *testing.T) {
	errInput := errors.New("unreadable")
	for _, c := range []struct {
		unreadable, breakAt, want int
		wantErr                   error
	}{{-1, -1, 100, errTooLarge}, {50, -1, 50, errInput}, {-1, 10, 10, nil}} {
		synctest.Test(t, func(t *testing.T) {
			endless := func(yield func(int, error) bool) {
				for n := 0; n != c.unreadable; n++ {
					if !yield(n, nil) {
						return
					}
				}
				yield(0, errInput)
			}
			var count int
			var last error
			for doubled, err := range Map(endless, 4, func() doubler { return doubler{} }) {
				last = err
				if count == c.breakAt {
					break
				}
				if err == nil && doubled == 2*count {
					count++
				}
			}
			if count != c.want || !errors.Is(last, c.wantErr) {
				t.Errorf("%+v: %d in order, then %v", c, count, last)
			}
		})
	}
}
