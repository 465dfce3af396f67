package mirrortest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
)

// Mirror is a folder and a loopback server of it.
type Mirror struct {
	Dir, URL string
	// Flaky makes the requests for each file take turns: one gets a 503, the next loses
	// its connection halfway through a body of some size, and the third is served.
	Flaky atomic.Bool
	// Requests, Sent, Refused and Dropped count requests, bytes of body and the two faults.
	Requests, Sent, Refused, Dropped atomic.Int64

	tb    testing.TB
	mu    sync.Mutex
	turns map[string]int
}

// New returns an empty mirror, which lasts as long as the test.
func New(tb testing.TB) *Mirror {
	m := &Mirror{Dir: tb.TempDir(), tb: tb, turns: map[string]int{}}
	server := httptest.NewServer(m)
	tb.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

// Client returns a client that has an empty cache, hardly waits, and can reach only m.
func (m *Mirror) Client() *download.Client {
	transport := &http.Transport{DisableCompression: true, Proxy: func(r *http.Request) (*url.URL, error) {
		if "http://"+r.URL.Host != m.URL {
			m.tb.Errorf("a request left the mirror: %s", r.URL)
			return nil, errors.New("not the mirror")
		}
		return nil, nil
	}}
	m.tb.Cleanup(transport.CloseIdleConnections)
	return &download.Client{HTTP: &http.Client{Transport: transport}, CacheDir: m.tb.TempDir(), Pause: time.Microsecond}
}

func (m *Mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Requests.Add(1)
	m.mu.Lock()
	turn := m.turns[r.Method+r.URL.Path] % 3 // or a HEAD would take the turn of a body
	m.turns[r.Method+r.URL.Path]++
	m.mu.Unlock()
	if m.Flaky.Load() && turn == 0 {
		m.Refused.Add(1)
		http.Error(w, "SlowDown", http.StatusServiceUnavailable)
		return
	}
	http.FileServer(http.Dir(m.Dir)).ServeHTTP(&body{w, m, m.Flaky.Load() && turn == 1}, r)
}

type body struct {
	http.ResponseWriter
	mirror *Mirror
	drops  bool
}

func (b *body) Write(p []byte) (int, error) {
	if b.drops && len(p) > 64 {
		b.mirror.Dropped.Add(1)
		_, _ = b.ResponseWriter.Write(p[:len(p)/2]) // the connection is about to go anyway
		_ = http.NewResponseController(b.ResponseWriter).Flush()
		panic(http.ErrAbortHandler)
	}
	b.mirror.Sent.Add(int64(len(p)))
	return b.ResponseWriter.Write(p)
}

// Put writes a file as it is.
func (m *Mirror) Put(path string, content []byte) {
	m.tb.Helper()
	path = filepath.Join(m.Dir, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
		m.tb.Fatal(err)
	}
}

// PutAll writes files under their own paths.
func (m *Mirror) PutAll(files fstest.MapFS) {
	m.tb.Helper()
	for path, file := range files {
		m.Put(path, file.Data)
	}
}

// Gzip compresses lines.
func Gzip(lines ...string) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // to memory, at a valid level: nothing can fail
	_, _ = io.WriteString(w, strings.Join(append(slices.Clip(lines), ""), "\n"))
	_ = w.Close()
	return out.Bytes()
}

// Lines returns the lines of a gzip file.
func Lines(tb testing.TB, path string) []string {
	tb.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		content, err = io.ReadAll(text)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(content), "\n"), "\n")
}
