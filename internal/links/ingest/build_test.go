package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/archive/warcscan"
	"github.com/sidecrawl/sidecrawl/internal/base/atomicfile"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/download"
	"github.com/sidecrawl/sidecrawl/internal/commoncrawl/release"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/state/journal"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/warctest"
)

type fixture struct {
	*testing.T
	root    string // for inputs, and the mirror
	out     folder.Dir
	options Options
	log     bytes.Buffer
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, root: t.TempDir(), out: folder.Dir(filepath.Join(t.TempDir(), "out"))}
	client := &download.Client{HTTP: new(http.Client), CacheDir: t.TempDir()}
	f.options = Options{Log: &f.log, NoGraphs: true, Workers: 3, Servers: release.Servers{Client: client, Mirror: f.root}}
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) file(name string, content []byte) string {
	path := filepath.Join(f.root, name)
	f.must(atomicfile.WriteBytes(path, content))
	return path
}

func (f *fixture) build(names ...string) Result {
	f.Helper()
	result, err := Build(f.Context(), f.out, names, f.options)
	f.must(err)
	return result
}

func (f *fixture) visits() (visits []*journal.Visit) {
	file, err := journal.Open(f.out.Journal())
	f.must(err)
	defer file.Close()
	for e, err := range file.From(0) {
		f.must(err)
		visits = append(visits, e.Visit)
	}
	return visits
}

// pages returns the records of a host's pages, each with one link.
func pages(host string, count int) (records []string) {
	for i := range count {
		records = append(records, warctest.Page(fmt.Sprintf("http://%s/%d", host, i), `<a href="//b.org">`))
	}
	return records
}

func (f *fixture) wantDistinctVisits(result Result, want int) {
	f.Helper()
	all := f.briefs()
	if distinct := slices.Compact(slices.Sorted(slices.Values(all))); len(all) != want || len(distinct) != want || result.Visits != int64(want) {
		f.Errorf("%d visits, %d distinct, want %d: %+v", len(all), len(distinct), want, result)
	}
}

// onWrite is a log that calls a function.
type onWrite func()

func (do onWrite) Write(p []byte) (int, error) { do(); return len(p), nil }

func TestResumesWithinAFileAfterAnInterruptionAndAKill(t *testing.T) {
	f := newFixture(t)
	for _, host := range []string{"a", "b", "c", "d"} {
		f.file(host+".warc.gz", warctest.Gzip(slices.Insert(pages(host, 40), 20, "damage")...))
	}
	ctx, cancel := context.WithCancel(t.Context())
	interrupted := f.options
	interrupted.Log = onWrite(cancel)
	if r, err := Build(ctx, f.out, []string{f.root}, interrupted); !errors.Is(err, context.Canceled) || r.Visits < 20 || r.Visits > 60 {
		t.Fatalf("%+v, %v", r, err)
	}
	// A kill leaves visits that no checkpoint knows, the last of them torn.
	file, err := journal.OpenAppend(f.out.Journal())
	f.must(err)
	for range 2 {
		_, err = file.Append(&journal.Entry{Visit: f.visits()[0]})
		f.must(err)
	}
	f.must(errors.Join(file.Truncate(file.Size()-5), file.Close()))

	f.wantDistinctVisits(f.build(f.root), 160)
	result := f.build(f.root, filepath.Join(f.root, ".", "a.warc.gz"), f.file("e.warc.gz", warctest.Gzip(pages("e", 1)...)))
	f.wantDistinctVisits(result, 161)
	if result.Skipped != 4 || result.Damaged != 4 || result.Inputs != 5 {
		t.Errorf("%+v", result)
	}
}

func TestAFileThatChangedIsReadAgain(t *testing.T) {
	f, whole := newFixture(t), warctest.Gzip(pages("a", 3)...)
	cut := f.build(f.file("a.warc.gz", whole[:len(whole)-30]))
	if mended := f.build(f.file("a.warc.gz", whole)); cut.Visits != 2 || cut.Damaged != 1 || mended.Visits != 3 || mended.Damaged != 0 {
		t.Errorf("%+v, then %+v", cut, mended)
	}
}

func TestABadInputStopsNoOther(t *testing.T) {
	f := newFixture(t)
	good := f.file("good.warc", []byte(pages("a", 1)[0]))
	if _, err := Build(t.Context(), f.out, []string{good, "missing.warc"}, f.options); !errors.Is(err, fs.ErrNotExist) || f.out.Exists() {
		t.Errorf("a missing file: %v", err)
	}
	result, err := Build(t.Context(), f.out, []string{f.file("page.warc", []byte("<html>")), good}, f.options)
	if !errors.Is(err, warcscan.ErrNotWARC) || !strings.Contains(err.Error(), "page.warc") || result.Visits != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}

func TestCommonCrawlArchive(t *testing.T) {
	f, list := newFixture(t), ""
	for segment := range 4 {
		for file := range 3 {
			path := fmt.Sprintf("crawl-data/CC-MAIN-2026-04/segments/170.%d/wat/%d.warc.wat.gz", segment, file)
			f.file(path, warctest.Gzip(warctest.WAT(fmt.Sprintf("http://a.org/%d/%d", segment, file), 200, "{}", "{}")))
			list += path + "\n"
		}
	}
	f.file("crawl-data/CC-MAIN-2026-04/wat.paths.gz", warctest.Gzip(list))
	requests := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		http.FileServer(http.Dir(f.root)).ServeHTTP(w, r)
	}))
	defer server.Close()
	f.options.Servers.Mirror, f.options.Selection.Files = server.URL, 3
	f.must(f.options.Selection.Segments.Set("1-2"))

	f.build("cc-main-2026-04")
	want := []string{"http://a.org/1/0 200", "http://a.org/1/1 200", "http://a.org/2/0 200"}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(f.briefs()))); diff != "" {
		t.Error(diff)
	}
	f.options.Selection.Files = 100
	f.wantDistinctVisits(f.build("CC-MAIN-2026-04"), 6)
	if len(requests) != 2+6 {
		t.Errorf("%d requests for two lists and six files", len(requests))
	}
	f.must(f.options.Selection.Segments.Set("4"))
	if _, err := Build(t.Context(), f.out, []string{"CC-MAIN-2026-04"}, f.options); err == nil || !strings.Contains(err.Error(), "the segments are 0-3") {
		t.Errorf("got %v", err)
	}
}

// crawlOf returns a crawl of three pages, two of them alike, that has done the first.
func crawlOf(t *testing.T, host string) *crawltest.Crawl {
	c := crawltest.New(t, "https://"+host+"/")
	c.Web.Handle(host, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := `<html><a href="next">` + strings.Repeat(host+" ", 500)
		if r.URL.Path == "/" {
			body = `<html><a href="/1/">1</a><a href="/2/">2</a>`
		}
		_, _ = io.WriteString(w, body)
	}))
	c.Config.Scope.MaxHops = 0
	c.Run()
	return c
}

func TestMergesCrawlFolders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, a, b := newFixture(t), crawlOf(t, "a.org"), crawlOf(t, "b.org")
		f.build(string(a.Dir()), filepath.Dir(string(b.Dir())))
		a.Config.Scope.MaxHops = 1
		a.Run()
		// Another file has taken the name of the one that the crawl has gained.
		names, err := archive.Files(a.Dir().WARC())
		f.must(err)
		taken := filepath.Join(f.out.WARC(), names[1])
		f.must(os.WriteFile(taken, nil, 0o666))
		result := f.build(string(a.Dir()), string(b.Dir()))
		f.must(os.Remove(taken))

		f.wantDistinctVisits(result, len(a.Visits())+len(b.Visits()))
		if result.Skipped != 1 {
			t.Errorf("%+v", result)
		}
		v, err := archive.Verify(f.out.WARC(), f.out.Index(), nil)
		if err != nil || v.Faults > 0 || v.Files != 3 || v.Captures != result.Visits {
			t.Errorf("%+v, %v", v, err)
		}
	})
}

func TestRefusesToWriteIntoACrawl(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, c := newFixture(t), crawlOf(t, "a.org")
		input, visits := f.file("a.warc", []byte(pages("a", 1)[0])), len(c.Visits())
		refused := func(dir folder.Dir) {
			t.Helper()
			if _, err := Build(t.Context(), dir, []string{input}, f.options); err == nil || !strings.Contains(err.Error(), "holds a crawl") {
				t.Errorf("got %v", err)
			}
		}
		refused(c.Dir())
		if len(c.Visits()) != visits {
			t.Error("the journal has changed")
		}
		f.must(os.RemoveAll(c.Dir().State()))
		refused(c.Dir())
		if c.Dir().Exists() {
			t.Error("a crawl that was handed on without its state has been given one")
		}

		f.build(input)
		file, err := journal.OpenAppend(f.out.Journal())
		f.must(err)
		_, err = file.Append(&journal.Entry{Start: &journal.Start{}})
		f.must(errors.Join(err, file.Close()))
		refused(f.out)
	})
}
