package wire_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/wire"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"":                              0,
		"120":                           2 * time.Minute,
		"1.5":                           1500 * time.Millisecond,
		"-3":                            0,
		"NaN":                           0,
		"soon":                          0,
		"99999999999999999999":          time.Hour,
		"Sun, 01 Mar 2026 12:10:00 GMT": 10 * time.Minute,
		"Sun, 01 Mar 2026 11:00:00 GMT": 0,
		"Fri, 31 Dec 9999 23:59:59 GMT": time.Hour,
	} {
		if got := wire.RetryAfter(http.Header{"Retry-After": {value}}, now, time.Hour); got != want {
			t.Errorf("Retry-After: %s asks for %s, want %s", value, got, want)
		}
	}

	slow := http.Header{"Date": {"Sun, 01 Mar 2026 11:00:00 GMT"}, "Retry-After": {"Sun, 01 Mar 2026 11:05:00 GMT"}}
	if got := wire.RetryAfter(slow, wire.Date(slow, now), time.Hour); got != 5*time.Minute {
		t.Errorf("by the clock of a server that is an hour slow, the wait is %s, want 5m", got)
	}
}
