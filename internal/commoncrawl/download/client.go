package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/base/progress"
	"github.com/sidecrawl/sidecrawl/internal/base/version"
)

// ErrForbidden reports a 403, which Common Crawl sends to clients that it has blocked.
var ErrForbidden = errors.New("the server answered 403 Forbidden; it may be limiting or blocking this address, and retrying would prolong that. Wait some hours, or use a mirror")

// Client downloads files. It is safe for concurrent use.
type Client struct {
	HTTP     *http.Client
	CacheDir string
	Progress io.Writer // for notices and progress; nil for none
	// Pause is the first wait before a retry; each next one doubles, up to 60 times this.
	Pause time.Duration

	bar *progress.Bar // shared by all files, if not nil
}

const (
	busyRetries   = 200 // for 503 and 429: three hours at the default pause
	brokenRetries = 4   // for other failures in a row
	stallTimeout  = 2 * time.Minute
)

// New returns a client that caches in the user's cache folder, or in $SIDECRAWL_CACHE.
func New(progress io.Writer) *Client {
	dir := os.Getenv("SIDECRAWL_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			base = os.TempDir()
		}
		dir = filepath.Join(base, "sidecrawl")
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, ResponseHeaderTimeout: stallTimeout, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second}
	return &Client{HTTP: &http.Client{Transport: transport}, CacheDir: dir, Progress: progress, Pause: time.Second}
}

// IsURL tells a URL from a local path.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// Size returns a file's length, or -1 if its server does not say. A missing file is
// [fs.ErrNotExist], here and in every other method.
func (c *Client) Size(ctx context.Context, location string) (int64, error) {
	if !IsURL(location) {
		info, err := os.Stat(location)
		if err != nil {
			return 0, err
		}
		return info.Size(), nil
	}
	if known, ok := readVersion(c.CachePath(location)); ok && known.Size >= 0 {
		return known.Size, nil
	}
	resp, err := c.Do(ctx, http.MethodHead, location, nil)
	if err != nil {
		return 0, err
	}
	return resp.ContentLength, resp.Body.Close()
}

// Do makes a request until it succeeds, fails for good, or patience runs out.
func (c *Client) Do(ctx context.Context, method, url string, header http.Header) (*http.Response, error) {
	for tries, broken := 0, 0; ; tries++ {
		req, err := http.NewRequestWithContext(ctx, method, url, nil)
		if err != nil {
			return nil, err
		}
		if header != nil {
			req.Header = header.Clone()
		}
		req.Header.Set("User-Agent", "sidecrawl/"+version.Number)

		var asked time.Duration
		resp, err := c.HTTP.Do(req)
		switch {
		case err != nil:
			broken++
		case resp.StatusCode/100 == 2 || resp.StatusCode == http.StatusRequestedRangeNotSatisfiable:
			return resp, nil
		default:
			_ = resp.Body.Close()
			err = fmt.Errorf("%s: the server answered %d %s", req.URL.Redacted(), resp.StatusCode, http.StatusText(resp.StatusCode))
			switch status := resp.StatusCode; {
			case status == http.StatusForbidden:
				return nil, fmt.Errorf("%s: %w", req.URL.Redacted(), ErrForbidden)
			case status == http.StatusNotFound || status == http.StatusGone:
				return nil, fmt.Errorf("%s: %w", req.URL.Redacted(), fs.ErrNotExist)
			case status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests:
				broken = 0
				asked = retryAfter(resp.Header.Get("Retry-After"))
			case status >= 500:
				broken++
			default:
				return nil, err
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if broken > brokenRetries || tries >= busyRetries {
			return nil, err
		}
		if err := c.wait(ctx, tries, asked, err); err != nil {
			return nil, err
		}
	}
}

// retryAfter reads seconds or a date, and grants at most an hour.
func retryAfter(value string) time.Duration {
	if date, err := http.ParseTime(value); err == nil {
		return min(time.Until(date), time.Hour)
	}
	seconds, _ := strconv.Atoi(value)
	return time.Duration(min(seconds, 3600)) * time.Second
}

// Notify tells the user something, on a line of its own.
func (c *Client) Notify(format string, args ...any) {
	if c.Progress != nil {
		fmt.Fprintf(c.Progress, format+"\n", args...)
	}
}

func (c *Client) wait(ctx context.Context, tries int, atLeast time.Duration, cause error) error {
	pause := c.Pause * time.Duration(min(1<<min(tries, 6), 60))
	pause = max(pause+rand.N(pause/4+1), atLeast)
	c.Notify("%v; trying again in %s", cause, pause.Round(100*time.Millisecond))
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
