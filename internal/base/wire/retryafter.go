package wire

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns the wait that a response asks for (RFC 9110 §10.2.3), from zero
// to longest. A date is measured from now, which is the caller's time or [Date].
func RetryAfter(header http.Header, now time.Time, longest time.Duration) time.Duration {
	value := header.Get("Retry-After")
	if value == "" {
		return 0
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	return min(max(until.Sub(now), 0), longest)
}

// Date returns the time by the server's own clock, or received if it does not tell.
func Date(header http.Header, received time.Time) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return received
	}
	return date
}
