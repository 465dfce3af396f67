package export

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/inspect/api"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	english = "The ferry left the harbour at dawn, and the gulls followed it far out to the open sea."
	german  = "Die Fähre verließ den Hafen im Morgengrauen, und die Möwen folgten ihr weit auf das offene Meer hinaus."
	notes   = "These are the notes of the voyage, which were written down by the captain every evening."
)

func article(head, text string) string {
	return "<meta charset=utf-8><title>Ferry</title>" + head + "<nav><a href=/>Home</a></nav><p>" + text + "</p><footer>Imprint</footer>"
}

// crawlSites returns a crawl in which the German page is first met on a site that is then blocked.
func crawlSites(t *testing.T) folder.Dir {
	t.Helper()
	dir := folder.Dir(filepath.Join(t.TempDir(), "out"))
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t, "https://blocked.example/", "https://a.example/", "https://signal.example/")
		c.Config.Output = string(dir)
		c.Config.Scope.Assets = true
		c.Config.Archive.FileSize = 4000
		c.Add("blocked.example", crawltest.Site{"/": crawltest.Body("text/html", article("", german))})
		c.Add("signal.example", crawltest.Site{
			"/robots.txt": crawltest.Text("User-agent: *\nContent-Signal: ai-train=no"),
			"/":           crawltest.Body("text/html", article("", "Signalled.")),
		})
		c.Add("a.example", crawltest.Site{
			"/":          crawltest.Body("text/html", article("", english)+"<nav><a href=de></a><a href=de2></a><a href=again></a><a href=noai></a><a href=tdm></a><a href=notes.txt></a><a href=app></a><a href=a.pdf></a><a href=gone></a><img src=a.png></nav>"),
			"/de":        crawltest.Body("text/html", article("", german)),
			"/de2":       crawltest.Body("text/html", article("", german)),
			"/noai":      crawltest.Body("text/html", article("<meta name=robots content=noai>", "Not for AI.")),
			"/notes.txt": crawltest.Text(notes),
			"/again":     crawltest.Text(notes),
			"/tdm":       crawltest.WithHeader(crawltest.Text(notes), "TDM-Reservation", "1"),
			"/app":       crawltest.Body("text/html", "<div id=root></div><script>start()</script>"),
			"/a.pdf":     crawltest.Body("application/pdf", "%PDF"),
			"/a.png":     crawltest.Body("image/png", "png"),
		})
		c.Run()
		testkit.Must(api.NewClient(dir).Control(t.Context(), api.Command{Action: "block", Targets: []string{"blocked.example"}}))
	})
	return dir
}

func exportTo(t *testing.T, dir folder.Dir, name string, options Options) Summary {
	t.Helper()
	options.Format = FormatOf(name)
	summary, err := ToFile(t.Context(), dir, filepath.Join(t.TempDir(), name), options)
	if err != nil {
		t.Fatal(err)
	}
	if size := testkit.Must(os.Stat(summary.Path)).Size(); size != summary.Bytes {
		t.Errorf("%s has %d bytes, not %d", name, size, summary.Bytes)
	}
	return summary
}

// texts returns each document's language and text, by its URL's path.
func texts(t *testing.T, jsonl []byte) map[string]string {
	t.Helper()
	all := map[string]string{}
	for line := range bytes.Lines(jsonl) {
		var d Document
		testkit.Must(0, json.Unmarshal(line, &d))
		if !strings.HasPrefix(d.ID, "<urn:uuid:") || d.Date.IsZero() {
			t.Errorf("no id or no date in %s", line)
		}
		all[strings.TrimPrefix(string(d.URL), "https://a.example")] = d.Language + " " + d.Text
	}
	return all
}

func TestTextLeavesOutWhatIsBlockedOrReserved(t *testing.T) {
	dir := crawlSites(t)
	s := exportTo(t, dir, "pages.jsonl", Options{})
	plain := testkit.Must(os.ReadFile(s.Path))
	want := map[string]string{"/": "en " + english, "/de": "de " + german, "/de2": "de " + german, "/notes.txt": "en " + notes, "/again": "en " + notes}
	if diff := cmp.Diff(want, texts(t, plain)); diff != "" {
		t.Error(diff)
	}
	wantSummary := Summary{
		Path: s.Path, Format: JSONL, Pages: 5, Bytes: s.Bytes, Languages: map[string]int64{"en": 3, "de": 2},
		Blocked: 1, Reserved: 3, ReservedBy: map[string]int64{"noai": 1, "tdmrep": 1, "content-signal": 1}, NotText: 1, Empty: 1,
	}
	if diff := cmp.Diff(wantSummary, s); diff != "" {
		t.Error(diff)
	}
	if s := exportTo(t, dir, "pages.jsonl", Options{IncludeReserved: true}); s.Pages != 8 || s.Blocked != 1 {
		t.Errorf("with the reserved pages: %+v", s)
	}
	if s := exportTo(t, dir, "pages.jsonl", Options{Languages: []string{"de"}}); s.Pages != 2 || s.OtherLanguage != 3 {
		t.Errorf("in German: %+v", s)
	}

	gzipped := testkit.Must(os.ReadFile(exportTo(t, dir, "pages.jsonl.gz", Options{}).Path))
	zstded := testkit.Must(os.ReadFile(exportTo(t, dir, "pages.jsonl.zst", Options{}).Path))
	if !bytes.Equal(gunzip(gzipped), plain) || !bytes.Equal(testkit.Must(zstd.DecodeTo(nil, zstded)), plain) {
		t.Error("a compressed file differs from the plain one")
	}
}

func gunzip(packed []byte) []byte {
	return testkit.Must(io.ReadAll(testkit.Must(gzip.NewReader(bytes.NewReader(packed)))))
}

func TestDuckDBReadsTheSameRowsFromBothFormats(t *testing.T) {
	duckdb := testkit.Program(t, "duckdb", "DuckDB")
	dir := crawlSites(t)
	query := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c",
		"select count(*), typeof(any_value(p.date)) from 'pages.parquet' p join 'pages.jsonl' j using (id, url, title, language, text) where epoch_us(p.date) = epoch_us(j.date)")
	query.Dir = t.TempDir()
	for _, format := range []Format{JSONL, Parquet} {
		testkit.Must(ToFile(t.Context(), dir, filepath.Join(query.Dir, "pages."+string(format)), Options{Format: format}))
	}
	if got, err := query.CombinedOutput(); strings.TrimSpace(string(got)) != "5,TIMESTAMP WITH TIME ZONE" {
		t.Errorf("got %s (%v)", got, err)
	}
}

// records reads a file strictly.
func records(t *testing.T, path string) (all []archive.Record) {
	t.Helper()
	for record, err := range archive.Records(filepath.Dir(path), filepath.Base(path), 0) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, record)
	}
	return all
}

func TestWETHasTheFieldsOfCommonCrawls(t *testing.T) {
	dir := crawlSites(t)
	path := exportTo(t, dir, "pages.warc.wet.gz", Options{}).Path
	ours := records(t, path)
	home := ours[slices.IndexFunc(ours, func(r archive.Record) bool { return r.URL() == "https://a.example/" })]
	if want := "Ferry\nHome\n\n" + english + "\nImprint\n"; len(ours) != 6 || string(home.Block) != want || home.Header.Get("WARC-Identified-Content-Language") != "eng" {
		t.Errorf("of %d records, one is %s%q", len(ours), home.Header, home.Block)
	}
	plain := testkit.Must(os.ReadFile(exportTo(t, dir, "pages.warc.wet", Options{}).Path))
	if got := bytes.Count(plain, []byte("WARC/1.0\r\n")); got != len(ours) {
		t.Errorf("the plain file has %d records of WARC 1.0", got)
	}

	theirs := records(t, testkit.Shared(t, "cc/index/whirlwind.warc.wet.gz"))
	names := func(r archive.Record) (names []string) {
		for _, field := range *r.Header {
			names = append(names, field.Name)
		}
		return slices.Sorted(slices.Values(names))
	}
	if diff := cmp.Diff([][]string{names(theirs[0]), names(theirs[1])}, [][]string{names(ours[0]), names(home)}); diff != "" {
		t.Error(diff)
	}
}

func TestWARCHoldsEveryRevisitsOriginal(t *testing.T) {
	s := exportTo(t, crawlSites(t), "pages.warc.gz", Options{})
	payloads, byID, revisits := map[parser.URL]string{}, map[string]string{}, 0
	for _, r := range records(t, s.Path) {
		switch r.Type() {
		case "response":
			byID[r.ID()] = string(testkit.Must(r.Answer("")).Response.Payload)
			payloads[r.URL()] = byID[r.ID()]
		case "revisit":
			payloads[r.URL()] = byID[r.RefersTo()]
			revisits++
		}
		if strings.Contains(r.Header.String(), "blocked.example") {
			t.Errorf("a record names the blocked site:\n%s", r.Header)
		}
	}
	for path, want := range map[parser.URL]string{"de": article("", german), "de2": article("", german), "tdm": notes, "a.png": "png", "gone": ""} {
		if got := payloads["https://a.example/"+path]; got != want {
			t.Errorf("/%s holds %q", path, got)
		}
	}
	if s.Pages != 11 || len(payloads) != 11 || s.Blocked != 1 || revisits != 3 {
		t.Errorf("%+v, with %d revisits, holds %s", s, revisits, slices.Sorted(maps.Keys(payloads)))
	}
}

func TestAFailureLeavesTheOldFile(t *testing.T) {
	dir := crawlSites(t)
	s := exportTo(t, dir, "pages.jsonl", Options{})
	moved := testkit.Must(archive.Files(dir.WARC()))[1]
	testkit.Must(0, os.Remove(filepath.Join(dir.WARC(), moved)))
	for _, format := range []Format{JSONL, WARC} {
		if _, err := ToFile(t.Context(), dir, s.Path, Options{Format: format}); err == nil || !strings.Contains(err.Error(), moved) {
			t.Errorf("%s without a WARC file: %v", format, err)
		}
	}
	if size := testkit.Must(os.Stat(s.Path)).Size(); size != s.Bytes {
		t.Errorf("the old file has %d bytes, and had %d", size, s.Bytes)
	}
	if _, err := ToFile(t.Context(), dir, dir.Journal(), Options{Format: JSONL}); err == nil || !strings.Contains(err.Error(), "own files") {
		t.Errorf("over the journal: %v", err)
	}
}
