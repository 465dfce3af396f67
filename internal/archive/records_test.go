package archive_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nlnwa/gowarc/v3"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	"github.com/sidecrawl/sidecrawl/internal/state/folder"
	"github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

const (
	site    = "https://odd.example"
	maxBody = 4096
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// answer is what a server sends, and what should be made of it.
type answer struct {
	sent      string
	body      string
	truncated string
	isSloppy  bool // beyond what warcio promises to read
}

func noise(seed byte, n int) string {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return string(b)
}

// gzipOfSize returns a gzip stream of exactly size bytes, and its content.
func gzipOfSize(size int) (stream, content string) {
	for n := size - 64; len(stream) != size; n++ {
		var out bytes.Buffer
		w := must(gzip.NewWriterLevel(&out, gzip.NoCompression))
		content = noise(byte(size), n)
		fmt.Fprint(w, content)
		must(0, w.Close())
		stream = out.String()
	}
	return stream, content
}

func answers() map[string]answer {
	const ok, chunked = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n", "Transfer-Encoding: chunked\r\n\r\n"
	sized := func(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }
	binary, record := "\r\n\r\n\x00\xff\x1f\x8b\r\n", "\r\n\r\nWARC/1.1\r\nWARC-Type: request\r\nContent-Length: 0\r\n\r\n\r\n\r\n"
	full, over := noise(1, maxBody), noise(2, maxBody+1)
	fullGzip, fullContent := gzipOfSize(maxBody)
	overGzip, overContent := gzipOfSize(maxBody + 1)
	return map[string]answer{
		"/chunks-2-4":      {sent: ok + chunked + "2\r\nab\r\n4\r\ncdef\r\n0\r\n\r\n", body: "abcdef"},
		"/chunks-3-3":      {sent: ok + chunked + "3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n", body: "abcdef"},
		"/binary":          {sent: ok + sized(binary), body: binary},
		"/holds-a-record":  {sent: ok + sized(record), body: record},
		"/until-close":     {sent: "HTTP/1.0 200 OK\r\nServer: old\r\n\r\nno length", body: "no length"},
		"/no-fields":       {sent: "HTTP/1.0 200 OK\r\n\r\nno fields", body: "no fields", isSloppy: true},
		"/empty":           {sent: "HTTP/1.1 204 No Content\r\n\r\n"},
		"/gone?a=%zz|[]{}": {sent: "HTTP/1.1 410 Gone\r\n" + sized("gone"), body: "gone"},
		"/full":            {sent: ok + sized(full), body: full},
		"/full-unframed":   {sent: ok + "\r\n" + noise(3, maxBody), body: noise(3, maxBody)},
		"/full-chunked":    {sent: ok + chunked + "1000\r\n" + noise(4, maxBody) + "\r\n0\r\n\r\n", body: noise(4, maxBody)},
		"/full-gzip":       {sent: ok + "Content-Encoding: gzip\r\n" + sized(fullGzip), body: fullContent},
		"/over":            {sent: ok + sized(over), body: over[:maxBody], truncated: "length"},
		"/over-unframed":   {sent: ok + "\r\n" + over, body: over[:maxBody], truncated: "length"},
		"/over-chunked":    {sent: ok + chunked + "1001\r\n" + over + "\r\n0\r\n\r\n", body: over[:maxBody], truncated: "length"},
		"/over-gzip":       {sent: ok + "Content-Encoding: gzip\r\n" + sized(overGzip), body: overContent, truncated: "length"},
		"/dropped":         {sent: ok + "Content-Length: 100\r\n\r\nhalf", body: "half", truncated: "disconnect"},
		"/trailer":         {sent: ok + chunked + "3;x=y\r\nxyz\r\n0\r\nExpires: 0\r\n\r\n", body: "xyz", isSloppy: true},
		"/bare-newlines":   {sent: "HTTP/1.1 200\nContent-Length: 4\n\nbare", body: "bare", isSloppy: true},
		"/odd-header":      {sent: ok + "no colon\r\nX-A : \xff\r\n folded\r\n" + sized("odd"), body: "odd", isSloppy: true},
		"/not-chunked":     {sent: ok + chunked + "plain text\n", body: "plain text\n", isSloppy: true},
	}
}

// crawlAnswers crawls them in order of path, and one URL that gives no answer, into many small files.
func crawlAnswers(t *testing.T) folder.Dir {
	t.Helper()
	dir, all := filepath.Join(t.TempDir(), "out"), answers()
	synctest.Test(t, func(t *testing.T) {
		c := crawltest.New(t)
		for _, path := range append(slices.Sorted(maps.Keys(all)), "/silent") {
			c.Config.Seeds.URLs = append(c.Config.Seeds.URLs, site+path)
		}
		c.Web.Handle("odd.example", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/robots.txt" {
				http.NotFound(w, r)
			} else {
				simweb.Raw(all[r.RequestURI].sent)(w, r)
			}
		})
		c.Config.Output, c.Config.Network.MaxBody, c.Config.Network.Retries, c.Config.Archive.FileSize = dir, maxBody, 0, fileSize
		c.Run()
	})
	return folder.Dir(dir)
}

const fileSize = 20_000

func warcPaths(dir folder.Dir) []string { return must(filepath.Glob(filepath.Join(dir.WARC(), "*"))) }

func TestRecordsHoldWhatWasSent(t *testing.T) {
	dir, captures := crawlAnswers(t), map[string]archive.Record{}
	for _, name := range must(archive.Files(dir.WARC())) {
		for r, err := range archive.Records(dir.WARC(), name, 0) {
			must(0, err)
			if r.IsCapture() {
				captures[r.URL().Target()] = r
			}
		}
	}
	for path, want := range answers() {
		r := captures[path]
		block, isWhole := string(r.Block), want.truncated != "length" && r.Type() == "response"
		if !strings.HasPrefix(want.sent, block) || isWhole && block != want.sent {
			t.Errorf("%s: the block is %.200q", path, block)
		}
		if got := r.Header.Get(gowarc.WarcTruncated); got != want.truncated {
			t.Errorf("%s: truncated is %q, want %q", path, got, want.truncated)
		}
		if got, _ := must(archive.Load(dir, parser.URL(site+path), time.Time{})).Body(); string(got) != want.body {
			t.Errorf("%s: the body is %.200q", path, got)
		}
	}

	const abcdef = "sha1:D6FMCDZDYW23YELHXWUEXAZ6LQCXU56S"
	first, second := captures["/chunks-2-4"].Header, captures["/chunks-3-3"].Header
	if first.Get(gowarc.WarcPayloadDigest) != abcdef || second.Get(gowarc.WarcPayloadDigest) != abcdef {
		t.Errorf("the payload digests depend on chunk framing:\n%s\n%s", first, second)
	}
	for field, original := range map[string]string{
		gowarc.WarcRefersTo: gowarc.WarcRecordID, gowarc.WarcRefersToDate: gowarc.WarcDate, gowarc.WarcRefersToTargetURI: gowarc.WarcTargetURI,
	} {
		if second.Get(field) != first.Get(original) {
			t.Errorf("%s is %q, want %q", field, second.Get(field), first.Get(original))
		}
	}
	if result := must(crawl.Verify(dir)); result.Faults > 0 || result.Captures != int64(len(answers())+1) {
		t.Errorf("verify says %+v", result)
	}
}

func TestFilesRotateBetweenVisits(t *testing.T) {
	dir := crawlAnswers(t)
	names := must(archive.Files(dir.WARC()))
	if len(names) < 3 {
		t.Fatalf("the files are %v", names)
	}
	for i, name := range names {
		var kinds strings.Builder
		var lastVisit, end int64
		for r, err := range archive.Records(dir.WARC(), name, 0) {
			must(0, err)
			if r.Type() == "request" {
				lastVisit = r.Offset
			}
			if r.Type() == "warcinfo" && r.Header.Get(gowarc.WarcFilename) != name {
				t.Errorf("%s calls itself %s", name, r.Header.Get(gowarc.WarcFilename))
			}
			kinds.WriteString(r.Type() + " ")
			end = r.Offset + r.Length
		}
		if !regexp.MustCompile(`^warcinfo (request (response |revisit )?metadata )+$`).MatchString(kinds.String()) {
			t.Errorf("%s holds: %s", name, &kinds)
		}
		if lastVisit >= fileSize || end < fileSize && i < len(names)-1 {
			t.Errorf("%s has its last visit from %d to %d", name, lastVisit, end)
		}
	}
}

func TestWarcioReadsAndIndexesAlike(t *testing.T) {
	modules, dir := testkit.NodeModule(t, "warcio"), crawlAnswers(t)
	command := exec.CommandContext(t.Context(), "node", append([]string{"warcio.js"}, warcPaths(dir)...)...)
	command.Dir, command.Stderr = modules, os.Stderr

	type entry struct {
		URL, Timestamp, Digest, Filename string
		Status                           int
		Length, Offset                   int64
		IsRevisit                        bool
	}
	ours, theirs, keys := map[string]entry{}, map[string]entry{}, map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(dir.Index())))) {
		key, date, e, err := archive.ParseIndexLine(line)
		must(0, err)
		keys[string(e.URL)] = key
		ours[string(e.URL)] = entry{string(e.URL), date.Format("20060102150405"), e.Digest, e.Filename, e.Status, e.Length, e.Offset, e.IsRevisit()}
	}
	all := answers()
	for line := range bytes.Lines(must(command.Output())) {
		var got struct {
			entry
			Mime, URLKey string
			Body         []byte
		}
		must(0, json.Unmarshal(line, &got))
		if got.Mime == "application/warc-fields" {
			continue // warcio indexes metadata records too
		}
		got.Timestamp, got.IsRevisit = got.Timestamp[:14], got.Mime == "warc/revisit"
		theirs[got.URL] = got.entry
		want, ok := all[strings.TrimPrefix(got.URL, site)]
		if ok && !want.isSloppy && want.truncated == "" && !got.IsRevisit && string(got.Body) != want.body {
			t.Errorf("%s: warcio reads %.200q", got.URL, got.Body)
		}
		if !strings.Contains(got.URL, "%") && got.URLKey != keys[got.URL] { // warcio leaves escapes as they are
			t.Errorf("warcio's key is %s, ours %s", got.URLKey, keys[got.URL])
		}
	}
	if diff := cmp.Diff(ours, theirs); diff != "" {
		t.Errorf("(-ours +warcio's):\n%s", diff)
	}
}
