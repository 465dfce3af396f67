package dataset_test

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/dataset"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/hosts"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/testing/mirrortest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

const (
	id    = "cc-main-2026-mar-apr-may"
	crawl = "CC-MAIN-2026-17"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// publish serves a release with hosts for every shard but q, and returns their names.
func publish(t *testing.T) (m *mirrortest.Mirror, names []string) {
	var reversed []string
	for i, first := range "abcdefghijklmnoprstuvwxyz059_" {
		for _, name := range []string{"%c%d.org", "%c%d.site.co.uk", "www.%c%d.com"} {
			names = append(names, fmt.Sprintf(name, first, i))
			reversed = append(reversed, release.Reverse(names[len(names)-1]))
		}
	}
	m = mirrortest.New(t)
	m.List(id, crawl)
	m.Publish(id, "host", mirrortest.NewGraph(reversed...))
	return m, names
}

func jobOf(t *testing.T, m *mirrortest.Mirror) dataset.Job {
	source := hosts.Source{Release: release.Servers{Client: m.Client(), Mirror: m.URL}.ByID(id), Level: release.Host, Degrees: true, Workers: 2}
	return dataset.Job{Source: source, Asked: "latest", WorkDir: t.TempDir(), OutDir: t.TempDir(), Log: io.Discard}
}

func run(ctx context.Context, j dataset.Job) error {
	return j.Run(ctx, func(dataset.Shard) error { return nil })
}

// digests returns those of all the files in a folder, hidden ones too.
func digests(t *testing.T, dir string) map[string][32]byte {
	entries, err := os.ReadDir(dir)
	check(t, err)
	sums := map[string][32]byte{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		check(t, err)
		sums[entry.Name()] = sha256.Sum256(content)
	}
	return sums
}

func TestDuckDBFindsEveryHostInItsShard(t *testing.T) {
	m, names := publish(t)
	m.PublishIndex(mirrortest.Index{Crawl: crawl, Parts: 2}, names)
	m.Flaky.Store(true)
	j := jobOf(t, m)
	j.Source.Crawls = []string{crawl}
	check(t, run(t.Context(), j))
	if files := digests(t, j.OutDir); len(files) != 28+1 {
		t.Errorf("there are %d files", len(files))
	}
	shards := "read_parquet('" + j.OutDir + "/hosts-*.parquet', filename = true)"
	mirrortest.SameRows(t, "SELECT host, "+mirrortest.Tallied+" FROM "+shards+" WHERE url_count > 0", "FROM "+m.Expected("url_host_name"))
	mirrortest.SameRows(t, `SELECT host, harmonic_pos, regexp_extract(filename, '-(\w+)\.parquet', 1), out_degree FROM `+shards, fmt.Sprintf(
		`SELECT h, i, CASE WHEN h[1] = '_' THEN 'misc' WHEN h[1] <= '9' THEN '0' ELSE h[1] END, least(i - 1, 2) FROM unnest(['%s']) WITH ORDINALITY t(h, i)`, strings.Join(names, "', '")))

	card, err := os.ReadFile(filepath.Join(j.OutDir, "README.md"))
	check(t, err)
	for column := range strings.Lines(mirrortest.DuckDB(t, "SELECT column_name FROM (DESCRIBE FROM '"+j.OutDir+"/hosts-q.parquet');")) {
		if !strings.Contains(string(card), "`"+strings.TrimSpace(column)+"`") {
			t.Errorf("the card does not explain %s", column)
		}
	}
}

func TestKilledAgainAndAgainItGivesTheSameShards(t *testing.T) {
	m, names := publish(t)
	m.PublishIndex(mirrortest.Index{Crawl: crawl, Parts: 2}, names)
	binary := testkit.Binary(t)
	command := func(dir string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), binary, "host", "dataset", "--work-dir", "work", "--out-dir", "out", "--mirror", m.URL)
		command.Dir, command.Env = dir, append(os.Environ(), "SIDECRAWL_CACHE=cache")
		return command
	}
	unbroken, broken := t.TempDir(), t.TempDir()
	if log, err := command(unbroken).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}

	// Each run is killed after one more line of its log, so the kills move through every stage.
	kills := 0
	for ; ; kills++ {
		killed := command(broken)
		log, err := killed.StderrPipe()
		check(t, errors.Join(err, killed.Start()))
		lines := bufio.NewScanner(log)
		for range kills + 1 {
			lines.Scan()
		}
		if lines.Text() == "" {
			check(t, killed.Wait())
			break
		}
		_, _ = killed.Process.Kill(), killed.Wait()
		// Meanwhile a new release becomes the latest.
		m.Put("graphinfo.json", fmt.Appendf(nil, `[{"id": "cc-main-2026-apr-may-jun"}, {"id": %q, "crawls": [%q]}]`, id, crawl))
		listings, _ := filepath.Glob(filepath.Join(broken, "cache", "*graphinfo.json"))
		for _, path := range listings {
			check(t, os.Remove(path))
		}
	}
	if got, want := digests(t, filepath.Join(broken, "out")), digests(t, filepath.Join(unbroken, "out")); kills == 0 || !maps.Equal(got, want) {
		t.Errorf("after %d kills: %v", kills, slices.Sorted(maps.Keys(got)))
	}
}

func TestTheHookGetsEachShardOnce(t *testing.T) {
	testkit.Program(t, "sh", "a Unix system")
	m, _ := publish(t)
	j, uploads := jobOf(t, m), t.TempDir()
	j.OutDir, j.Prefixes = filepath.Join(j.OutDir, "it's $(exit 1); odd"), []string{"a", "b", "misc"}
	t.Setenv("UPLOADS", uploads)
	j.OnShard = `[ $SIDECRAWL_PREFIX != "$FAIL" ] && echo $SIDECRAWL_PREFIX $SIDECRAWL_ROWS >> "$UPLOADS/log" && mv "$1" "$UPLOADS"`
	t.Setenv("FAIL", "b")
	if err := run(t.Context(), j); err == nil || !strings.Contains(err.Error(), "hosts-b.parquet") {
		t.Fatalf("got %v", err)
	}
	t.Setenv("FAIL", "")
	m.Requests.Store(0)
	check(t, errors.Join(run(t.Context(), j), run(t.Context(), j)))
	log, err := os.ReadFile(filepath.Join(uploads, "log"))
	if string(log) != "a 2\nb 2\nmisc 2\n" || len(digests(t, uploads)) != 4 || len(digests(t, j.OutDir)) != 1 || m.Requests.Load() > 0 {
		t.Errorf("%q, %v, after %d more requests", log, err, m.Requests.Load())
	}
}

func TestFoldersOfOtherWorkAreRefused(t *testing.T) {
	m, _ := publish(t)
	done := jobOf(t, m)
	done.Prefixes = []string{"a"}
	check(t, run(t.Context(), done))
	before := digests(t, done.OutDir)
	for want, change := range map[string]func(*dataset.Job){
		"was started for another dataset": func(j *dataset.Job) { j.Source.Degrees = false },
		"is not the card of this dataset": func(j *dataset.Job) { j.Source.Degrees, j.WorkDir = false, t.TempDir() },
		"would be uploaded":               func(j *dataset.Job) { j.WorkDir = filepath.Join(j.OutDir, "work") },
		"listing the index of CC-MAIN-1":  func(j *dataset.Job) { j.Source.Crawls, j.WorkDir = []string{"CC-MAIN-1"}, t.TempDir() },
	} {
		j := done
		change(&j)
		if err := run(t.Context(), j); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(digests(t, done.OutDir), before) {
			t.Errorf("got %v, want %q and no change", err, want)
		}
	}
}
