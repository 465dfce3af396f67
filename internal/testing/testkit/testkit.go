// Package testkit finds what tests need from outside the module, and skips them,
// saying so, when it is absent.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the module's folder.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	tb.Fatal("the test does not run inside the module")
	return ""
}

// Shared returns a path among the third-party data, which is kept beside the checkout
// in ../shared/data because it is not ours to distribute.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	return Need(tb, filepath.Join(Root(tb), "..", "shared", "data", name), "the third-party data beside the checkout")
}

// Need returns path, which an optional package installs. In CI nothing is optional.
func Need(tb testing.TB, path, installedBy string) string {
	tb.Helper()
	if _, err := os.Stat(path); err != nil {
		missing(tb, path, installedBy)
	}
	return path
}

// Program is [Need] for a program on the PATH.
func Program(tb testing.TB, name, installedBy string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, name, installedBy)
	}
	return path
}

// NodeModule is [Need] for a package of testdata/node, and returns that folder.
func NodeModule(tb testing.TB, name string) string {
	tb.Helper()
	Program(tb, "node", "Node.js")
	dir := filepath.Join(Root(tb), "testdata", "node")
	Need(tb, filepath.Join(dir, "node_modules", name), "npm ci in testdata/node")
	return dir
}

func missing(tb testing.TB, what, installedBy string) {
	tb.Helper()
	if os.Getenv("SIDECRAWL_NEED_ALL") != "" {
		tb.Fatalf("needs %s, from %s", what, installedBy)
	}
	tb.Skipf("needs %s, from %s", what, installedBy)
}

// Binary returns the real program: the one that make has built, or else a new build.
func Binary(tb testing.TB) string {
	tb.Helper()
	if built := os.Getenv("SIDECRAWL_BINARY"); built != "" {
		return built
	}
	path := filepath.Join(tb.TempDir(), "sidecrawl")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	build := exec.CommandContext(tb.Context(), "go", "build", "-o", path, "./cmd/sidecrawl")
	build.Dir = Root(tb)
	if output, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, output)
	}
	return path
}
