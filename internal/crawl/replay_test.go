package crawl_test

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/archive"
	"github.com/sidecrawl/sidecrawl/internal/crawl"
	"github.com/sidecrawl/sidecrawl/internal/simweb"
	ct "github.com/sidecrawl/sidecrawl/internal/testing/crawltest"
	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
	"github.com/sidecrawl/sidecrawl/parser"
)

// replay serves a URL's latest capture from the index and the WARC files, by pywb's steps: a revisit
// has its own header, if any, put before the stored bytes of the response that has its digest.
func replay(t *testing.T, c *ct.Crawl, u string) (status int, body string) {
	t.Helper()
	latest := func(u string, fits func(archive.IndexEntry) bool) (archive.IndexEntry, archive.Record) {
		for _, line := range slices.Backward(slices.Collect(strings.Lines(string(testkit.Must(os.ReadFile(c.Dir().Index())))))) {
			_, _, e, err := archive.ParseIndexLine(line)
			if err == nil && string(e.URL) == u && fits(e) {
				for record, err := range archive.Records(c.Dir().WARC(), e.Filename, e.Offset) {
					return e, testkit.Must(record, err)
				}
			}
		}
		t.Fatalf("the index has no capture for %s", u)
		return archive.IndexEntry{}, archive.Record{}
	}
	entry, record := latest(u, func(archive.IndexEntry) bool { return true })
	message := record.Block
	if entry.IsRevisit() {
		_, original := latest(record.Header.Get("WARC-Refers-To-Target-URI"), func(e archive.IndexEntry) bool { return !e.IsRevisit() && e.Digest == entry.Digest })
		_, stored, _ := bytes.Cut(original.Block, []byte("\r\n\r\n"))
		message = slices.Concat(record.Block, stored)
		if len(record.Block) == 0 {
			message = original.Block
		}
	}
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(message)), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != entry.Status {
		t.Errorf("%s is indexed with status %d, and replays with %d", u, entry.Status, response.StatusCode)
	}
	return response.StatusCode, string(testkit.Must(io.ReadAll(response.Body)))
}

// wantReplays requires that each URL replays as a page, with the payload that was stored.
func wantReplays(t *testing.T, c *ct.Crawl, urls ...string) {
	t.Helper()
	for _, u := range urls {
		want := testkit.Must(archive.Load(c.Dir(), parser.URL(u), time.Time{})).Payload
		if status, body := replay(t, c, u); status != http.StatusOK || body == "" || body != string(want) {
			t.Errorf("%s replays with status %d as %q", u, status, body)
		}
	}
}

func repair(t *testing.T, c *ct.Crawl) {
	t.Helper()
	if err := crawl.Repair(c.Dir(), io.Discard); err != nil {
		t.Fatal(err)
	}
}

func TestRevisitsReplay(t *testing.T) {
	ct.Case(t, "of 304s", func(t *testing.T) {
		c := ct.New(t, refreshed+"/")
		c.Add("a.example", ct.Site{"/": ct.InTurn(ct.WithHeader(ct.Page(), "ETag", `"1"`), ct.Status(http.StatusNotModified, "X-Note", "\"é\""))})
		c.Run()
		c.Options.Refresh = &crawl.Refresh{All: true}
		time.Sleep(time.Hour)
		c.Run()
		wantReplays(t, c, refreshed+"/")
		c.WantSound()

		index := c.Files("index.cdxj")["index.cdxj"]
		testkit.Must(0, os.RemoveAll(c.Dir().State()))
		repair(t, c)
		if strings.Count(index, "warc/revisit") != 1 || strings.Count(c.Files("index.cdxj")["index.cdxj"], `"warc/revisit","status":"200"`) != 1 {
			t.Errorf("the revisit is not indexed:\n%s", index)
		}
		page := testkit.Must(archive.Load(c.Dir(), refreshed+"/", time.Time{}))
		if page.Status != http.StatusNotModified || page.Header.Get("X-Note") != "\"é\"" || !bytes.HasPrefix(page.RawHeader, []byte("HTTP/1.1 304")) {
			t.Errorf("what the server sent is lost: %+v", page)
		}
	})
	ct.Case(t, "of a payload that first came in chunks", func(t *testing.T) {
		urls := ct.URLs(refreshed, "/1 /2 /3")
		c := ct.New(t, urls...)
		c.Add("a.example", ct.Site{
			"/1": simweb.Raw("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nsame\r\n0\r\n\r\n"),
			"/2": ct.Text("same"),
			"/3": ct.Text("same"),
		})
		c.Run()
		wantReplays(t, c, urls...)
		if revisits := c.Records("revisit"); len(revisits) != 1 {
			t.Errorf("%d revisits, want that of /3", len(revisits))
		}
	})
}
