package download

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/base/progress"
)

// Client downloads files. It is safe for concurrent use.
type Client struct {
	HTTP     *http.Client
	CacheDir string
	Progress io.Writer // for notices and progress; nil for none
	// Pace is the least time between two requests to a server, by all clients of CacheDir together.
	Pace time.Duration
	// Pause is the first wait before a retry; each next one doubles, up to 60 times this.
	Pause time.Duration
	// OnRetry, if not nil, is told of each failure that is waited out, in place of Progress.
	OnRetry func(cause error)

	bar *progress.Bar // shared by all files, if not nil
}

const (
	connectTimeout = 30 * time.Second
	stallTimeout   = 2 * time.Minute
)

// New returns a client that caches in the user's cache folder, or in $SIDECRAWL_CACHE,
// and takes its proxy from the environment.
func New(progress io.Writer) *Client {
	return newClient(progress, http.ProxyFromEnvironment, nil)
}

// NewThrough is [New] with the proxy and the certificates of a config.
func NewThrough(network config.Network, progress io.Writer) (*Client, error) {
	roots, err := network.RootCAs()
	if err != nil {
		return nil, &config.Error{Err: err}
	}
	through, err := network.ProxyURL()
	if err != nil {
		return nil, &config.Error{Err: fmt.Errorf("network.proxy %w", err)}
	}
	proxy := http.ProxyFromEnvironment
	if through != nil {
		proxy = http.ProxyURL(through)
	}
	return newClient(progress, proxy, &tls.Config{RootCAs: roots}), nil
}

func newClient(progress io.Writer, proxy func(*http.Request) (*url.URL, error), trust *tls.Config) *Client {
	transport := &http.Transport{
		Proxy:                 proxy,
		DialContext:           (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig:       trust,
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: stallTimeout,
		IdleConnTimeout:       30 * time.Second,
		MaxIdleConnsPerHost:   16,
		DisableCompression:    true,
		ForceAttemptHTTP2:     true,
		// Without pings, every retry would be sent down the connection that died.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 20 * time.Second, PingTimeout: 15 * time.Second},
	}
	return &Client{HTTP: &http.Client{Transport: transport}, CacheDir: cacheDir(), Progress: progress, Pace: dataPace, Pause: time.Second}
}

func cacheDir() string {
	if dir := os.Getenv("SIDECRAWL_CACHE"); dir != "" {
		return dir
	}
	base, err := os.UserCacheDir()
	if err != nil {
		base = os.TempDir()
	}
	return filepath.Join(base, "sidecrawl")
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
	resp, err := c.do(ctx, request{method: http.MethodHead, url: location})
	if err != nil {
		return 0, err
	}
	return resp.ContentLength, resp.Body.Close()
}

// Notify tells the user something, on a line of its own.
func (c *Client) Notify(format string, args ...any) {
	if c.Progress != nil {
		fmt.Fprintf(c.Progress, format+"\n", args...)
	}
}
