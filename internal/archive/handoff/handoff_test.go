package handoff

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

func TestParseCommand(t *testing.T) {
	testkit.Program(t, "sh", "a POSIX system")
	for line, want := range map[string]Command{
		"sh":                   {"sh", "{}"},
		`sh 'a b' {} "$HOME;"`: {"sh", "a b", "{}", "$HOME;"},
		"sh up.sh":             {"sh", "up.sh", "{}"},
		"sh -c 'cat {}'":       nil,
		"sh a | gzip":          nil,
		"sh a > b":             nil,
		"sh 'a":                nil,
		"no-such-program {}":   nil,
		" ":                    nil,
	} {
		if got, err := ParseCommand(line); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func TestEachSealedFileIsHandedOnUntilThatSucceeds(t *testing.T) {
	testkit.Program(t, "sh", "a POSIX system")
	dir := folder.Dir(filepath.Join(t.TempDir(), "a crawl; $(true)"))
	write := func(path, text string) {
		testkit.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		testkit.Must(0, os.WriteFile(path, []byte(text), 0o666))
	}
	write(filepath.Join(dir.WARC(), "0.warc.gz"), "refused")
	write(filepath.Join(dir.WARC(), "1.warc.gz"), "")
	write(filepath.Join(dir.WARC(), "2.warc.gz.open"), "")
	write(recordPath(dir), `{"time":"2026-03-01T12:00:00Z","file":"1.warc.gz`) // torn by a kill
	command := Command{"sh", "-c", `if [ -s "$1" ]; then echo "no room" >&2; exit 3; fi; echo "${1##*/}" >> "$0"`, dir.State("ran"), "{}"}
	status := func() Status { return *testkit.Must(ReadStatus(dir)) }

	synctest.Test(t, func(t *testing.T) {
		var notices []string
		runner := testkit.Must(Start(t.Context(), dir, command, func(text string) { notices = append(notices, text) }))
		time.Sleep(10 * time.Second)
		if s := status(); s.Done != 1 || s.Waiting != 1 || s.Failure == nil || s.Failure.Error != "exit status 3: no room" {
			t.Errorf("while one file fails: %+v", s)
		}
		if err := runner.Finish(); err == nil || !strings.Contains(err.Error(), "0.warc.gz: exit status 3") || len(notices) != 3 {
			t.Errorf("the end gave %v, after %q", err, notices)
		}

		write(filepath.Join(dir.WARC(), "0.warc.gz"), "")
		runner = testkit.Must(Start(t.Context(), dir, command, func(string) {}))
		testkit.Must(0, os.Rename(filepath.Join(dir.WARC(), "2.warc.gz.open"), filepath.Join(dir.WARC(), "2.warc.gz")))
		if err := runner.Finish(); err != nil || status() != (Status{Done: 3}) {
			t.Errorf("the next run gave %v, and %+v", err, status())
		}
	})
	if ran := string(testkit.Must(os.ReadFile(dir.State("ran")))); ran != "1.warc.gz\n0.warc.gz\n2.warc.gz\n" {
		t.Errorf("it succeeded on %q", ran)
	}
}
