package download_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
)

func noise(seed byte, length int) []byte {
	content := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return content
}

// read opens a file through the cache and reads at most limit bytes.
func read(ctx context.Context, c *download.Client, url string, limit int64) ([]byte, error) {
	file, err := c.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, limit))
	return content, errors.Join(err, file.Close())
}

func mustRead(t *testing.T, c *download.Client, url string, limit int64, want []byte) {
	t.Helper()
	if got, err := read(t.Context(), c, url, limit); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("read %d bytes, want %d; equal: %t; error: %v", len(got), len(want), bytes.Equal(got, want), err)
	}
}

const all = 1 << 30

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

const fileURL = "http://mirror.invalid/file"

// inMemory returns a client that has no network: a handler answers all it asks.
func inMemory(t *testing.T, handler http.HandlerFunc) *download.Client {
	return &download.Client{CacheDir: t.TempDir(), Pause: time.Second, HTTP: &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler(recorder, r)
		return recorder.Result(), nil
	})}}
}

func TestEachByteIsDownloadedOnce(t *testing.T) {
	content := noise(1, 100_000)
	var ranges []string
	c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
		ranges = append(ranges, r.Header.Get("Range"))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	})
	for _, limit := range []int64{1000, 500, 1000, 30_000, all, all} {
		mustRead(t, c, fileURL, limit, content[:min(limit, int64(len(content)))])
	}
	if size, err := c.Size(t.Context(), fileURL); size != int64(len(content)) || err != nil {
		t.Errorf("Size = %d, %v", size, err)
	}
	if want := []string{"", "bytes=1000-", "bytes=30000-"}; !slices.Equal(ranges, want) {
		t.Errorf("asked for %q, want %q", ranges, want)
	}
}

func TestRefusalsAndDroppedConnectionsAreSurvived(t *testing.T) {
	m, content := mirrortest.New(t), noise(1, 200_000)
	m.Put("file", content)
	m.Flaky.Store(true)
	mustRead(t, m.Client(), m.URL+"/file", all, content)
	for offset := int64(0); offset < 3000; offset += 1000 {
		if got, err := m.Client().Section(t.Context(), m.URL+"/file", 200_000, offset, 5000); err != nil || !bytes.Equal(got, content[offset:offset+5000]) {
			t.Errorf("the section at %d is wrong: %v", offset, err)
		}
	}
	if m.Refused.Load() < 4 || m.Dropped.Load() < 4 || m.Sent.Load() >= 215_000 {
		t.Errorf("%d refusals, %d drops, and %d bytes sent after them", m.Refused.Load(), m.Dropped.Load(), m.Sent.Load())
	}
}

func TestServerThatIgnoresRange(t *testing.T) {
	content := noise(1, 100_000)
	c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
	mustRead(t, c, fileURL, 70_000, content[:70_000])
	mustRead(t, c, fileURL, all, content)
	if got, err := c.Section(t.Context(), fileURL, 100_000, 90_000, 10); err != nil || !bytes.Equal(got, content[90_000:90_010]) {
		t.Errorf("Section = %x, %v", got, err)
	}
}

func TestChangedFileIsNeverSpliced(t *testing.T) {
	type version struct {
		length   int
		etag     string
		modified int64
	}
	for name, versions := range map[string][2]version{
		"by ETag":           {{9000, `"a"`, 0}, {9000, `"b"`, 0}},
		"by Last-Modified":  {{9000, "", 1e9}, {9000, "", 2e9}},
		"longer":            {{9000, "", 0}, {9001, "", 0}},
		"shorter than read": {{9000, "", 0}, {10, "", 0}},
	} {
		t.Run(name, func(t *testing.T) {
			var current byte
			c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
				v := versions[current]
				w.Header().Set("ETag", v.etag)
				http.ServeContent(w, r, "", time.Unix(v.modified, 0), bytes.NewReader(noise(current, v.length)))
			})
			mustRead(t, c, fileURL, 1000, noise(0, 1000))
			current = 1
			if _, err := read(t.Context(), c, fileURL, all); !errors.Is(err, download.ErrChanged) {
				t.Fatalf("error = %v", err)
			}
			mustRead(t, c, fileURL, all, noise(1, versions[1].length))
		})
	}
}

func TestPatience(t *testing.T) {
	for _, test := range []struct {
		name             string
		status, failures int
		retryAfter       string
		requests         int
		least, most      time.Duration // of each wait
		err              string
	}{
		{"503 is waited out", 503, 50, "", 51, time.Second, 75 * time.Second, ""},
		{"503 for ever", 503, all, "", 201, time.Second, 75 * time.Second, "503 Service Unavailable"},
		{"Retry-After in seconds", 429, 2, "300", 3, 300 * time.Second, 300 * time.Second, ""},
		{"Retry-After as a date", 503, 1, "Sat, 01 Jan 2000 00:10:00 GMT", 2, 10 * time.Minute, 10 * time.Minute, ""},
		{"502 is waited out", 502, 20, "", 21, time.Second, 75 * time.Second, ""},
		{"500 for ever", 500, all, "", 36, time.Second, 75 * time.Second, "500 Internal"},
		{"403 stops at once", 403, all, "", 1, 0, 0, "403 Forbidden; it may be limiting"},
		{"404", 404, all, "", 1, 0, 0, fs.ErrNotExist.Error()},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var times []time.Time
				c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
					times = append(times, time.Now())
					if len(times) <= test.failures {
						w.Header().Set("Retry-After", test.retryAfter)
						w.WriteHeader(test.status)
					}
				})
				_, err := read(t.Context(), c, fileURL, all)
				if (err == nil) != (test.err == "") || err != nil && (!strings.Contains(err.Error(), test.err) || !strings.Contains(err.Error(), fileURL)) {
					t.Errorf("error = %v, want %q", err, test.err)
				}
				if len(times) != test.requests {
					t.Errorf("%d requests, want %d", len(times), test.requests)
				}
				for i := 1; i < len(times); i++ {
					if wait := times[i].Sub(times[i-1]); wait < test.least || wait > test.most {
						t.Errorf("wait %d took %s", i, wait)
					}
				}
			})
		})
	}
}

func TestDownloadThatKeepsBreakingIsAnError(t *testing.T) {
	c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "5000")
		_, _ = w.Write(noise(1, 1234))
	})
	c.Pause = 0
	for range 2 { // nor does the cache take it for whole
		if _, err := read(t.Context(), c, fileURL, all); err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), fileURL+": the download broke off at byte 1234") {
			t.Errorf("error = %v", err)
		}
	}
}

type silence struct{ done <-chan struct{} }

func (s silence) Read([]byte) (int, error) {
	<-s.done
	return 0, context.Canceled
}

func TestStalledBodyIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		content := noise(1, 5000)
		c := inMemory(t, func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
		})
		healthy := c.HTTP.Transport
		c.HTTP.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
			resp, err := healthy.RoundTrip(r)
			if r.Header.Get("Range") == "" {
				resp.Body = io.NopCloser(io.MultiReader(bytes.NewReader(content[:100]), silence{r.Context().Done()}))
			}
			return resp, err
		})
		mustRead(t, c, fileURL, all, content)
	})
}

func TestTwoReadersOfOneFile(t *testing.T) {
	m, content := mirrortest.New(t), noise(1, 50_000)
	m.Put("file", content)
	c := m.Client()
	first, err := c.Open(t.Context(), m.URL+"/file")
	if err != nil {
		t.Fatal(err)
	}
	mustRead(t, c, m.URL+"/file", all, content)
	got, err := io.ReadAll(first)
	err = errors.Join(err, first.Close())
	if err != nil || !bytes.Equal(got, content) {
		t.Fatalf("the first reader got %d bytes: %v", len(got), err)
	}
	mustRead(t, c, m.URL+"/file", all, content)
	if m.Requests.Load() != 2 {
		t.Errorf("%d requests, want one for each of the two readers", m.Requests.Load())
	}
}

func TestStreamKeepsNothing(t *testing.T) {
	c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "edges") })
	file, err := c.Stream(t.Context(), fileURL)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	got, err := io.ReadAll(file)
	if kept := c.Cached(fileURL); string(got) != "edges" || err != nil || kept > 0 {
		t.Errorf("read %q, %v, and kept %v", got, err, kept)
	}
}

func TestRecentKeepsTheLastGoodCopy(t *testing.T) {
	var answer string
	requests := 0
	c := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
		requests++
		if answer == "down" {
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = io.WriteString(w, answer)
	})
	c.Pause = 0
	const fresh, stale = time.Hour, -time.Hour
	for i, step := range []struct {
		answer   string
		maxAge   time.Duration
		want     string
		requests int
	}{{"", fresh, "", 1}, {"old", fresh, "old", 2}, {"new", fresh, "old", 2}, {"down", stale, "old", 3}, {"", stale, "old", 4}, {"new", stale, "new", 5}} {
		answer = step.answer
		var got string
		err := c.Recent(t.Context(), fileURL, step.maxAge, func(content []byte) error {
			got = string(content)
			if got == "" {
				return errors.New("empty")
			}
			return nil
		})
		if got != step.want || (err == nil) != (got != "") || requests != step.requests {
			t.Errorf("step %d: %q after %d requests, %v", i, got, requests, err)
		}
	}
}

func TestTail(t *testing.T) {
	m, content := mirrortest.New(t), noise(1, 5000)
	m.Put("file", content)
	ignoresRange := inMemory(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "5000")
		_, _ = w.Write(content)
	})
	check := func(c *download.Client, location string) {
		for _, length := range []int64{8, 1000, 9000} {
			if got, size, err := c.Tail(t.Context(), location, length); size != 5000 || !bytes.Equal(got, content[max(5000-length, 0):]) {
				t.Errorf("the last %d bytes of %s: got %d of %d, %v", length, location, len(got), size, err)
			}
		}
	}
	check(m.Client(), m.URL+"/file")
	if m.Requests.Load() != 3 {
		t.Errorf("three tails took %d requests", m.Requests.Load())
	}
	m.Flaky.Store(true)
	check(m.Client(), m.URL+"/file")
	check(m.Client(), filepath.Join(m.Dir, "file"))
	check(ignoresRange, fileURL)
}

func TestLocalFiles(t *testing.T) {
	c, path := &download.Client{}, filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("0123456789"), 0o666); err != nil {
		t.Fatal(err)
	}
	mustRead(t, c, path, all, []byte("0123456789"))
	if got, err := c.Section(t.Context(), path, 10, 7, 3); string(got) != "789" || err != nil {
		t.Errorf("Section = %q, %v", got, err)
	}
	if _, err := c.Section(t.Context(), path, 20, 7, 5); !errors.Is(err, download.ErrChanged) {
		t.Errorf("a section of a file that shrank: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := read(ctx, c, path, all); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted read: %v", err)
	}
}
