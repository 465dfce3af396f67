package download_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/config"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
)

func TestClientsOfOneCacheShareThePace(t *testing.T) {
	t.Setenv("SIDECRAWL_CACHE", t.TempDir())
	for host, pace := range map[string]time.Duration{"data.commoncrawl.org": 550 * time.Millisecond, "index.commoncrawl.org": time.Second} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var times []time.Time
			const refused = 5
			server := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
				mu.Lock()
				defer mu.Unlock()
				times = append(times, time.Now())
				if len(times) == refused {
					w.Header().Set("Retry-After", "90")
					w.WriteHeader(http.StatusServiceUnavailable)
				} else if r.URL.RawQuery == "" {
					http.Redirect(w, r, "?moved", http.StatusFound)
				}
			})
			var commands sync.WaitGroup
			for i := range 6 {
				c := download.New(nil)
				c.HTTP = server.HTTP
				commands.Go(func() {
					location := fmt.Sprintf("https://%s/%d", host, i)
					_, headErr := c.Size(t.Context(), location)
					if _, err := read(t.Context(), c, location, all); err != nil || headErr != nil {
						t.Error(err, headErr)
					}
				})
			}
			commands.Wait()
			for i := 1; i < len(times); i++ {
				if gap := times[i].Sub(times[i-1]); gap < pace || i == refused && gap < 90*time.Second {
					t.Errorf("%s: request %d came after %s", host, i+1, gap)
				}
			}
			if took := times[len(times)-1].Sub(times[0]); len(times) < 25 || took > 91*time.Second+30*pace {
				t.Errorf("%s: %d requests took %s", host, len(times), took)
			}
		})
	}
}

var errNoRoute = errors.New("no route to host")

func TestOutageIsWaitedOut(t *testing.T) {
	for outage, survives := range map[time.Duration]bool{11 * time.Minute: true, 2 * time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			content := noise(1, 5000)
			var ranges []string
			c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
				ranges = append(ranges, r.Header.Get("Range"))
				http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
			})
			healthy, end := c.HTTP.Transport, time.Now().Add(outage)
			c.HTTP.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
				if len(ranges) > 0 && time.Now().Before(end) {
					return nil, errNoRoute
				}
				resp, err := healthy.RoundTrip(r)
				if len(ranges) == 1 {
					resp.Body = io.NopCloser(io.MultiReader(bytes.NewReader(content[:1234]), iotest.ErrReader(errNoRoute)))
				}
				return resp, err
			})
			if !survives {
				if _, err := read(t.Context(), c, fileURL, all); !errors.Is(err, errNoRoute) {
					t.Errorf("error = %v", err)
				}
				time.Sleep(outage)
			}
			mustRead(t, c, fileURL, all, content)
			if !slices.Equal(ranges, []string{"", "bytes=1234-"}) {
				t.Errorf("asked for %q", ranges)
			}
		})
	}
}

func TestServerThatNeverAnsweredIsGivenUpSoon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := inMemory(t, nil), time.Now()
		c.HTTP.Transport = roundTripper(func(*http.Request) (*http.Response, error) { return nil, errNoRoute })
		if _, err := c.Size(t.Context(), fileURL); !errors.Is(err, errNoRoute) || time.Since(start) > 20*time.Second {
			t.Errorf("after %s: %v", time.Since(start), err)
		}
	})
}

func TestProxyAndCertificatesOfAConfig(t *testing.T) {
	t.Setenv("SIDECRAWL_CACHE", t.TempDir())
	web := simweb.New()
	defer web.Close()
	web.Add("mirror.test", simweb.Site{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ranks") })})
	var network config.Network
	if err := web.Listen(t.Context(), t.TempDir(), &network); err != nil {
		t.Fatal(err)
	}
	get := func(network config.Network) (string, error) {
		c, err := download.NewThrough(network, nil)
		if err != nil {
			return "", err
		}
		defer c.HTTP.CloseIdleConnections()
		c.Pace = 0
		content, err := read(t.Context(), c, "https://mirror.test/file", all)
		return string(content), err
	}
	if _, err := get(config.Network{Proxy: network.Proxy}); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without ca_file: %v", err)
	}
	if got, err := get(network); got != "ranks" {
		t.Errorf("read %q: %v", got, err)
	}
}
