package polite

import (
	"net/http"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// maxAttempts bounds the tries of a URL whose server says only to slow down, and
// is the most that a label can count.
const maxAttempts = 15

// DeservesRetry reports whether a visit failed in a way that may pass, with tries left.
func DeservesRetry(v *journal.Visit, attempts uint8, retries int) bool {
	switch cause := fetcher.Cause(v.Cause); {
	case v.Status == http.StatusTooManyRequests && v.Purpose != journal.Robots:
		return attempts < maxAttempts
	case int(attempts) >= retries:
		return false
	case cause == fetcher.Private, cause == fetcher.TLS, cause == fetcher.Protocol:
		return false
	case cause == fetcher.NoSuchHost:
		return v.Purpose != journal.Robots // the host existed when its robots.txt was read
	case cause == fetcher.Refused && v.Fallback > 0:
		return false // a bare seed has other forms to try
	}
	return IsFailure(v)
}

// IsInterrupted reports whether a visit was cut short through no fault of the server's.
func IsInterrupted(v *journal.Visit) bool {
	return v.Cause == string(fetcher.Interrupted) || v.Cause == string(fetcher.Stale)
}

// IsFailure reports whether a request was tried and brought no usable answer.
func IsFailure(v *journal.Visit) bool {
	// For robots.txt, no server error may pass for "there is none" (RFC 9309 §2.3.1.4).
	broken := v.Purpose == journal.Robots && (v.Status >= 500 || v.Truncated != "" && v.Truncated != "length")
	return v.Cause != "" || v.IsTransient() || broken || v.Truncated == "disconnect"
}
