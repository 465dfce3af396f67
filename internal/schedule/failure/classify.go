package failure

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
)

// Owner is whose fault a failure is.
type Owner uint8

// The owners.
const (
	Nobody Owner = iota // it was answered, or the operator's own rules kept it out
	Ours
	TheirsForNow
	TheirsForGood
)

// The causes that are neither a status nor a [fetcher.Cause].
const (
	Challenge = "challenge" // a firewall answered with a test for browsers
	Forbidden = "forbidden" // a 403 where there was a page
	Truncated = "truncated"

	// These are also the rules under which a URL is not requested.
	Disallowed  = "robots"
	Unreachable = "robots-unreachable"
	HostDown    = "host-down"
)

const (
	// MostAttempts is as far as a URL's label counts.
	MostAttempts = 15
	// slowDownRetries is for a server that says only to slow down.
	slowDownRetries = MostAttempts - 1
)

// Class is what a visit came to.
type Class struct {
	Owner Owner
	Cause string // a status, a [fetcher.Cause], or one of the above
}

// Classify returns a visit's class.
func Classify(v *journal.Visit) Class {
	switch {
	case v.Rule == Disallowed, v.Rule == Unreachable, v.Rule == HostDown: // the last two only once it is given up
		return Class{TheirsForGood, v.Rule}
	case v.Rule != "":
		return Class{}
	case v.Cause != "":
		return Class{ownerOfCause(v), v.Cause}
	case v.IsTransient():
		return Class{TheirsForNow, strconv.Itoa(v.Status)}
	case v.Purpose == journal.Robots:
		return classifyRobots(v)
	case v.Status >= 400:
		return Class{TheirsForGood, strconv.Itoa(v.Status)}
	case v.Status/100 == 2 && brokeOff(v) && !v.IsWhole:
		return Class{TheirsForNow, Truncated}
	}
	return Class{}
}

func ownerOfCause(v *journal.Visit) Owner {
	switch cause := fetcher.Cause(v.Cause); {
	case v.Blame == journal.OnUs:
		return Ours
	case cause == fetcher.Interrupted, cause == fetcher.Stale, cause == fetcher.Exhausted, cause == fetcher.Proxy:
		return Ours
	case cause == fetcher.Private:
		return TheirsForGood
	case cause == fetcher.NoSuchHost && v.Blame != journal.InDoubt: // some resolvers say so of every name while they are offline
		return TheirsForGood
	}
	return TheirsForNow
}

// classifyRobots lets no server error pass for "there is none" (RFC 9309 §2.3.1.4), and no part for the whole.
func classifyRobots(v *journal.Visit) Class {
	switch {
	case v.Status >= 500:
		return Class{TheirsForNow, strconv.Itoa(v.Status)}
	case v.Status/100 == 2 && brokeOff(v):
		return Class{TheirsForNow, Truncated}
	}
	return Class{}
}

func brokeOff(v *journal.Visit) bool {
	return v.Truncated == wire.CutByTime || v.Truncated == wire.CutByDisconnect
}

// IsGuess reports whether a visit found nothing at one form of a bare seed. The seed has others, so that is no failure yet.
func IsGuess(v *journal.Visit) bool {
	isUnanswered := v.Purpose == journal.Robots && v.Cause != "" && v.Bytes == 0
	return v.Fallback > 0 && (isUnanswered || v.Rule == Unreachable)
}

// DeservesRetry reports whether a visit, after so many earlier tries, is soon followed by another.
// configured is network.retries.
func DeservesRetry(v *journal.Visit, attempts uint8, configured int) bool {
	class := Classify(v)
	allowed := retries(class.Cause, configured)
	switch {
	case class.Owner != TheirsForNow, IsGuess(v) && v.Cause == string(fetcher.Refused):
		return false
	case v.Purpose == journal.Robots:
		allowed = min(allowed, configured)
	case v.Truncated == wire.CutByTime && class.Cause == Truncated: // it may have no end
		allowed = min(allowed, 1)
	}
	return int(attempts) < allowed
}

func retries(cause string, configured int) int {
	switch cause {
	case strconv.Itoa(http.StatusTooManyRequests):
		return slowDownRetries
	case string(fetcher.TLS), string(fetcher.Protocol), string(fetcher.NoSuchHost): // which seconds do not mend
		return 0
	}
	return configured
}

// IsFinal reports whether a cause settles a URL at once. A URL that failed of any other was given up.
func IsFinal(cause string) bool {
	if status, err := strconv.Atoi(cause); err == nil {
		return Classify(&journal.Visit{Status: status}).Owner == TheirsForGood
	}
	return cause == Disallowed || Classify(&journal.Visit{Cause: cause}).Owner == TheirsForGood
}

// Describe says for people why a visit failed.
func Describe(v *journal.Visit) string {
	switch {
	case v.Rule != "" || v.Cause != "":
		return v.Detail
	case Classify(v).Cause == Truncated:
		return "the body broke off"
	}
	return fmt.Sprint("status ", v.Status)
}

// FindChallenge returns the header by which a firewall marks a response as its test for browsers, if it has one.
func FindChallenge(header http.Header) (line string, found bool) {
	for _, name := range [...]string{"X-Amzn-Waf-Action", "Cf-Mitigated", "X-Vercel-Mitigated"} {
		for _, value := range header[name] {
			if strings.EqualFold(value, "challenge") || strings.EqualFold(value, "captcha") {
				return strings.ToLower(name + ": " + value), true
			}
		}
	}
	return "", false
}

// IsAnswer reports whether a request was made and did not fail.
func IsAnswer(v *journal.Visit) bool { return v.Rule == "" && Classify(v).Owner == Nobody }
