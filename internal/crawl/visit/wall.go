package visit

import (
	"bytes"
	"fmt"
	"net/http"
	"time"

	"github.com/sidecrawl/sidecrawl/fetcher"
	"github.com/sidecrawl/sidecrawl/internal/base/wire"
	"github.com/sidecrawl/sidecrawl/internal/ledger"
	"github.com/sidecrawl/sidecrawl/internal/schedule/failure"
)

const longestRetryAfter = 365 * 24 * time.Hour

// meetsWall reports whether a response is a firewall's and not the site's, and if so makes the
// visit a failure. Such a response is not archived, so no reader can take it for the page.
func meetsWall(job *ledger.Job, x *fetcher.Exchange) bool {
	v := &job.Visit
	if mark, ok := failure.FindChallenge(x.Header); ok {
		v.Cause = failure.Challenge
		v.Detail = fmt.Sprintf("a firewall's test for browsers: status %d, %s", x.Status, mark)
	} else if job.IsWary && x.Status == http.StatusForbidden {
		v.Cause = failure.Forbidden
		v.Detail = "status 403 where there were pages, which may be a ban"
	} else {
		return false
	}
	v.Bytes = int64(len(x.Response))
	v.RetryAfter = retryAfter(x, v.End())
	return true
}

// retryAfter measures a date against the server's own clock and ours, and takes the longer wait.
func retryAfter(x *fetcher.Exchange, now time.Time) time.Duration {
	if x.Status < 300 || x.Header["Retry-After"] == nil {
		return 0
	}
	return max(wire.RetryAfter(x.Header, now, longestRetryAfter), wire.RetryAfter(x.Header, wire.Date(x.Header, now), longestRetryAfter))
}

// isWhole reports whether a body that ended before its declared length is all there is: a server may
// overstate that. It is if it ends as HTML does, or if the last try brought the very same bytes.
func isWhole(job *ledger.Job, body []byte) bool {
	const ending = "</html>"
	v := &job.Visit
	if v.Truncated != wire.CutByDisconnect || len(body) == 0 {
		return false
	}
	body = bytes.TrimSpace(body)
	return v.Digest == job.CutDigest || bytes.EqualFold(body[max(0, len(body)-len(ending)):], []byte(ending))
}
