package corpus

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const startLimit = 3 * time.Minute

// workshop is the folder in which one site is set up.
type workshop struct {
	tb  testing.TB
	dir string
	env []string
}

func newWorkshop(tb testing.TB) *workshop {
	tb.Helper()
	dir := tb.TempDir()
	return &workshop{tb: tb, dir: dir, env: []string{"HOME=" + dir, "LANG=C.UTF-8", "PATH=/usr/bin:/usr/sbin:/bin"}}
}

func (w *workshop) must(err error) {
	w.tb.Helper()
	if err != nil {
		w.tb.Fatal(err)
	}
}

func (w *workshop) path(name string) string { return filepath.Join(w.dir, name) }

func (w *workshop) mkdir(name string) { w.must(os.MkdirAll(w.path(name), 0o777)) }

// write makes a file and its folders, and returns its path. The text's $DIR is the workshop's.
func (w *workshop) write(name, text string) string {
	w.mkdir(filepath.Dir(name))
	w.must(os.WriteFile(w.path(name), []byte(strings.ReplaceAll(text, "$DIR", w.dir)), 0o777))
	return w.path(name)
}

func (w *workshop) command(program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(w.tb.Context(), program, args...)
	cmd.Dir = w.dir
	cmd.Env = w.env
	return cmd
}

// run runs a program to its end, and returns what it printed.
func (w *workshop) run(input, program string, args ...string) string {
	w.tb.Helper()
	cmd := w.command(program, args)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.tb.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// start runs a server until the test ends, and returns once it listens. In its arguments,
// $PORT is a free port on loopback.
func (w *workshop) start(program string, args ...string) (address string) {
	w.tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	address = listener.Addr().String()
	w.must(listener.Close())
	_, port, _ := strings.Cut(address, ":")
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "$PORT", port)
	}
	log, err := os.Create(w.path(port + ".log"))
	w.must(err)
	defer log.Close()
	cmd := w.command(program, args)
	cmd.Stdout = log
	cmd.Stderr = log
	w.must(cmd.Start())
	running, end := context.WithCancel(context.Background())
	go func() {
		defer end()
		_ = cmd.Wait() // the test's context kills it
	}()
	w.tb.Cleanup(func() { <-running.Done() })
	for began := time.Now(); running.Err() == nil && time.Since(began) < startLimit; time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			w.must(conn.Close())
			return address
		}
	}
	said, _ := os.ReadFile(log.Name())
	w.tb.Fatalf("%s does not listen:\n%s", cmd, said)
	return ""
}

// serve is [workshop.start] for a web server. It keeps no connection open, since one that
// waits on a real socket would stop a virtual clock.
func (w *workshop) serve(program string, args ...string) http.Handler {
	w.tb.Helper()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: w.start(program, args...)})
	proxy.Transport = &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	return proxy
}

// servePHP serves a folder with PHP's own server. prelude runs before each request.
func (w *workshop) servePHP(root, prelude string) http.Handler {
	w.tb.Helper()
	php := testkit.Program(w.tb, "php", "php-cli")
	return w.serve(php, "-d", "auto_prepend_file="+w.write("prelude.php", "<?php "+prelude), "-S", "127.0.0.1:$PORT", "-t", root)
}

// script serves one CGI program under a path, and nothing else.
func (w *workshop) script(root, program string, env ...string) http.Handler {
	handler := &cgi.Handler{Path: program, Root: root, Env: append(env, w.env...), Stderr: io.Discard}
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, root) {
			handler.ServeHTTP(out, r)
		} else {
			http.NotFound(out, r)
		}
	})
}
