package cluster

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestADroppedCallIsRepeatedSoonerWhileAWorkerStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &broker{timeout: time.Second, since: time.Now(), complain: func(error) {}}
		for _, want := range []time.Duration{b.timeout / 10, b.timeout} {
			began, tries := time.Now(), 0
			err := b.ask(t.Context(), func(ctx context.Context) error {
				tries++
				if tries == 1 {
					<-ctx.Done()
				}
				return ctx.Err()
			})
			if took := time.Since(began); err != nil || took != want+retryPause {
				t.Errorf("the call took %v and gave %v, want %v", took, err, want+retryPause)
			}
			time.Sleep(b.timeout)
		}
	})
}
