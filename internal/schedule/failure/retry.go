package failure

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/sidecrawl/sidecrawl/fetcher"
)

// All is the target of a retry that covers every cause.
const All = "all"

// Causes returns the causes that a retry can name, besides statuses.
func Causes() []string {
	return []string{
		Challenge, Forbidden, Truncated, Disallowed, Unreachable, HostDown,
		string(fetcher.NoSuchHost), string(fetcher.DNS), string(fetcher.Private), string(fetcher.Refused), string(fetcher.Unreachable),
		string(fetcher.Timeout), string(fetcher.TLS), string(fetcher.Protocol), string(fetcher.Network),
	}
}

// IsCause reports whether the target of a retry is [All], a cause, a status or a class such as 5xx.
func IsCause(target string) bool {
	status, err := strconv.Atoi(strings.Replace(target, "xx", "00", 1))
	isStatus := err == nil && len(target) == 3 && status >= 200 && status < 600
	return isStatus || target == All || slices.Contains(Causes(), target)
}

// Covers reports whether the target of a retry names a cause. A challenge or a ban that an earlier
// release took for an answer shows only by its status.
func Covers(target, cause string) bool {
	switch target {
	case All, cause:
		return true
	case Challenge:
		return cause == strconv.Itoa(http.StatusAccepted)
	case Forbidden:
		return cause == strconv.Itoa(http.StatusForbidden)
	}
	return len(cause) == 3 && target == cause[:1]+"xx"
}
